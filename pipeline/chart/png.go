package chart

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"

	"github.com/klauspost/compress/zlib"
)

// encodePNG writes an opaque image, with the resolution that a journal's software looks for.
// The standard encoder states none, and tries five filters on every row, which
// takes twice as long as drawing. A figure's rows mostly repeat the one above, so one filter does.
func encodePNG(picture *image.RGBA) ([]byte, error) {
	const (
		filterUp     = 2
		dotsPerMetre = dpi * 10000 / 254
	)
	size := picture.Rect.Size()
	var pixels bytes.Buffer
	compressor := zlib.NewWriter(&pixels)
	line, above := make([]byte, 1+3*size.X), make([]byte, 4*size.X)
	line[0] = filterUp
	for y := range size.Y {
		row := picture.Pix[y*picture.Stride:][:4*size.X]
		for x := range size.X {
			for channel := range 3 {
				line[1+3*x+channel] = row[4*x+channel] - above[4*x+channel]
			}
		}
		_, _ = compressor.Write(line) // Close returns the first error
		above = row
	}
	err := compressor.Close()

	number := binary.BigEndian.AppendUint32
	out := []byte("\x89PNG\r\n\x1a\n")
	chunk := func(kind string, data []byte) {
		body := append([]byte(kind), data...)
		out = number(append(number(out, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
	}
	chunk("IHDR", append(number(number(nil, uint32(size.X)), uint32(size.Y)), 8, 2, 0, 0, 0)) // 8 bits each of red, green and blue
	chunk("pHYs", append(number(number(nil, dotsPerMetre), dotsPerMetre), 1))                 // the unit is the metre
	chunk("IDAT", pixels.Bytes())
	chunk("IEND", nil)
	return out, err
}
