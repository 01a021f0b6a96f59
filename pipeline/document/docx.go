package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// largestPart bounds what is read, since a small archive can unpack to any size.
const largestPart = 256 << 20

// wordText reads a Word document's body, tables and notes, with tracked changes accepted.
func wordText(data []byte) (string, error) {
	const unreadable = "not a readable Word document (%w); save it again as .docx, without a password"
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", fmt.Errorf(unreadable, err)
	}
	var text strings.Builder
	for _, part := range []string{"document", "footnotes", "endnotes"} {
		err := readPart(archive, "word/"+part+".xml", &text)
		noNotes := part != "document" && errors.Is(err, fs.ErrNotExist)
		if err != nil && !noNotes {
			return "", fmt.Errorf(unreadable, err)
		}
	}
	return text.String(), nil
}

func readPart(archive *zip.Reader, name string, text *strings.Builder) error {
	part, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	decoder := xml.NewDecoder(io.LimitReader(part, largestPart))
	for {
		token, err := decoder.Token()
		switch element := token.(type) {
		case xml.StartElement:
			err = readElement(decoder, element, text)
		case xml.EndElement:
			if element.Name.Local == "p" {
				text.WriteString("\n\n")
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func readElement(decoder *xml.Decoder, element xml.StartElement, text *strings.Builder) (err error) {
	switch element.Name.Local {
	case "t":
		var run string
		err = decoder.DecodeElement(&run, &element)
		text.WriteString(run)
	case "tab", "br", "cr":
		text.WriteByte(' ')
	case "noBreakHyphen":
		text.WriteByte('-')
	case "del", "moveFrom", "pPr", "Fallback": // removed text, settings, and a text box's second copy
		err = decoder.Skip()
	}
	return err
}
