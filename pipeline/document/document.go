// Package document takes the text out of users' documents and saved web pages.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"

	"trolley/pipeline/words"
)

// Text returns a file's text, with a blank line between paragraphs. A file
// without any is an error: it would silently never be retrieved.
func Text(name string, data []byte) (string, error) {
	text, err := extract(strings.ToLower(path.Ext(name)), name, data)
	text = strings.TrimSpace(text)
	if err == nil && text == "" {
		err = errors.New("the file holds no text; remove it")
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

func extract(extension, name string, data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("%PDF-")) { // a saved page may be one, whatever its name
		extension = ".pdf"
	}
	switch extension {
	case ".txt", ".md", ".markdown":
		return words.Decode(data)
	case ".csv", ".tsv":
		return tableText(name, data)
	case ".html", ".htm":
		return pageText(data)
	case ".docx":
		return wordText(data)
	case ".pdf":
		return pdfText(data)
	}
	return "", errors.New("this kind of file cannot be read; save it as .txt, .md, .csv, .docx, .pdf or .html, or move it away")
}
