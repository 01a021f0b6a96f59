version: "2"
run:
  build-tags: [live, browser]
linters:
  enable: [bodyclose, errorlint, forbidigo, misspell, unconvert]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [analyze, color]
    forbidigo:
      forbid:
        - pattern: ^floats\.(Sum|Dot)$
          msg: its result depends on memory alignment; use stats.Sum or stats.Dot
  exclusions:
    presets: [std-error-handling]
