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
// without text is an error, since nothing could ever be retrieved from it.
func Text(name string, data []byte) (string, error) {
	text, err := extract(name, data)
	if err != nil && strings.HasPrefix(err.Error(), name+":") { // a table's reader names the file, with the row
		return "", err
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%s: the file holds no text; remove it", name)
	}
	return strings.TrimSpace(text), nil
}

func extract(name string, data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("%PDF-")) { // a saved web page may be a PDF file, whatever its name
		return pdfText(data)
	}
	switch strings.ToLower(path.Ext(name)) {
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
