package manuscript

import (
	"archive/zip"
	"bytes"
	"embed"
	"maps"
	"slices"
)

//go:embed word
var wordFiles embed.FS

// wordParts gives each part of a Word file its source in wordFiles.
var wordParts = map[string]string{
	"[Content_Types].xml":          "word/types.xml",
	"_rels/.rels":                  "word/package.rels",
	"word/_rels/document.xml.rels": "word/document.rels",
	"word/document.xml":            "word/document.xml",
	"word/styles.xml":              "word/styles.xml",
}

// addWordStyles adds the empty document whose styles the Word file takes. In Pandoc's own, the numbers of a wide table break across lines.
func (d *draft) addWordStyles() error {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(wordParts)) {
		data, err := wordFiles.ReadFile(wordParts[name])
		if err != nil {
			return err
		}
		part, err := archive.Create(name)
		if err != nil {
			return err
		}
		if _, err := part.Write(data); err != nil {
			return err
		}
	}
	err := archive.Close()
	d.files["styles.docx"] = out.Bytes()
	return err
}
