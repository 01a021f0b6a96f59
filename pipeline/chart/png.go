package chart

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// withResolution adds the chunk that tells a journal's software the image's
// dots per inch. The standard encoder writes none, which is read as 72.
func withResolution(png []byte) []byte {
	const afterHeader, dotsPerMetre = 33, dpi * 10000 / 254
	if len(png) < afterHeader {
		return png
	}
	chunk := []byte("\x00\x00\x00\x09pHYs")                    // the length of the data, and the type
	chunk = binary.BigEndian.AppendUint32(chunk, dotsPerMetre) // across
	chunk = binary.BigEndian.AppendUint32(chunk, dotsPerMetre) // down
	chunk = append(chunk, 1)                                   // the unit is the metre
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	return slices.Insert(png, afterHeader, chunk...)
}
