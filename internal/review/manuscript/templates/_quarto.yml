project:
  render: [manuscript.qmd]
metadata-files: [about.yml]
bibliography: [references.bib, own.bib]
citeproc: true
number-sections: true
format:
  docx:
    reference-doc: styles.docx
  typst: # PDF, with no need of LaTeX
    papersize: a4
    tbl-colwidths: false # so that a table's columns are as wide as their contents
    section-numbering: 1.1.1
    margin: {x: 2cm, y: 2.2cm}
    include-in-header:
      text: |
        #show table: set table(inset: 3.5pt)
        #show table: set text(size: 8pt, hyphenate: true)
        #show table: set par(justify: false)
        #show quote: set text(size: 9pt)
        #show quote: set par(justify: false)
