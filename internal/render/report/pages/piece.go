// Package pages holds what the report shares with the page that compares variants:
// the addresses of results, and the form in which a page loads data and downloads.
package pages

import (
	"bytes"
	"encoding/ascii85"
	"fmt"
	"path"

	"github.com/klauspost/compress/gzip"
)

// PhoneFigure ends the name of a figure that is laid out for a phone.
const PhoneFigure = ".phone.svg"

const gzipLevel = 5

// Compress returns data as a gzip file.
func Compress(data []byte) []byte {
	var out bytes.Buffer
	z, _ := gzip.NewWriterLevel(&out, gzipLevel) // it fails only for an unknown level
	_, _ = z.Write(data)                         // writing to memory cannot fail
	_ = z.Close()
	return out.Bytes()
}

// Piece returns data as a script, because a page that is opened from a file can load nothing else.
// Ascii85 adds a quarter to the compressed size, where base64 would add a third.
func Piece(data []byte) []byte {
	packed := Compress(data)
	text := make([]byte, ascii85.MaxEncodedLen(len(packed)))
	text = text[:ascii85.Encode(text, packed)]
	for i, digit := range text { // two digits would need escapes, so they take letters that Ascii85 does not use
		switch digit {
		case '"':
			text[i] = 'v'
		case '\\':
			text[i] = 'w'
		}
	}
	return fmt.Appendf(nil, "piece(\"%s\")\n", text)
}

// WriteDownload writes a file that a page offers. From a folder, a browser opens any file that it
// can show, and does not save it. Such a file therefore also becomes a piece, which common.js saves.
func WriteDownload(write func(file string, data []byte), file string, data []byte) {
	write(file, data)
	if extension := path.Ext(file); extension != ".xlsx" && extension != ".gz" {
		write(file+".js", Piece(data))
	}
}
