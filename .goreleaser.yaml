# The release archives, which `make dist` builds in bin/dist.
version: 2
project_name: trolley
dist: bin/dist

builds:
  - targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "946684800" # 2000-01-01, the time of every other file in the archives
    hooks:
      post:
        # Each system links other modules, and so has its own list of licences.
        - cmd: go run ./internal/dev/dist {{ .Os }} {{ .Arch }} bin/dist/licences-{{ .Os }}-{{ .Arch }}.txt
          output: true

archives:
  - name_template: trolley-{{ .Os }}-{{ .Arch }}
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    # Owners, modes and times are fixed, so that one commit always gives the same archives.
    builds_info: {owner: root, group: root, mode: 0755}
    files:
      - src: LICENSE
        info: &text {owner: root, group: root, mode: 0644, mtime: "2000-01-01T00:00:00Z"}
      - src: README.md
        info: *text
      - src: docs
        info: *text
      - src: bin/dist/licences-{{ .Os }}-{{ .Arch }}.txt
        dst: THIRD-PARTY-LICENSES.txt
        info: *text

checksum:
  name_template: SHA256SUMS
