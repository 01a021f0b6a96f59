// Package office writes small Word and PDF files for tests.
package office

import (
	"archive/zip"
	"bytes"
	"html"
	"io"
	"testing"

	"codeberg.org/go-pdf/fpdf"
)

// Word returns a .docx file with some paragraphs.
func Word(t *testing.T, paragraphs ...string) []byte {
	body := ""
	for _, p := range paragraphs {
		body += "<w:p><w:r><w:t>" + html.EscapeString(p) + "</w:t></w:r></w:p>"
	}
	return WordBody(t, body)
}

// WordBody returns a .docx file with the given markup as its body.
func WordBody(t *testing.T, body string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.Create("word/document.xml")
	if err == nil {
		_, err = io.WriteString(part,
			`<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>`+body+`</w:body></w:document>`)
	}
	if err != nil || archive.Close() != nil {
		t.Fatal("cannot write a Word file", err)
	}
	return file.Bytes()
}

// PDF returns a file with a page for each text. An empty text gives a page with only a drawing.
func PDF(t *testing.T, pages ...string) []byte {
	doc := fpdf.New("P", "mm", "A4", "")
	doc.SetFont("Helvetica", "", 11)
	for _, text := range pages {
		doc.AddPage()
		if text == "" {
			doc.Rect(20, 20, 50, 50, "F")
		} else {
			doc.MultiCell(0, 5, text, "", "L", false)
		}
	}
	var file bytes.Buffer
	if err := doc.Output(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
