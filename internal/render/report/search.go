package report

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/bits"
	"strings"
)

// A search would have to load every piece of calls. An index lets search.js rule most of them out:
// it has a filter for each piece, which says what short runs of bytes the piece's lines may hold.
const (
	piecesInIndex = 100
	longestRun    = 5 // bytes
	// The sizes of a filter are powers of two, in bytes.
	smallestFilter, largestFilter = 1 << 12, 1 << 17
	// fullest is the share of set bits up to which a filter is made smaller.
	fullest = 1.0 / 3
)

// A filter is a Bloom filter with one hash, FNV-1a. The letters A to Z count as a to z.
type filter []byte

func indexName(first span) string { return fmt.Sprint("search/", first.number/piecesInIndex) }

func filterOf(lines []string) filter {
	f := make(filter, largestFilter)
	var text []byte
	for _, line := range lines {
		text = append(text[:0], line...)
		for i, b := range text {
			if 'A' <= b && b <= 'Z' {
				text[i] = b + 'a' - 'A'
			}
		}
		for start := range text {
			hash := uint32(2166136261)
			for _, b := range text[start:min(start+longestRun, len(text))] {
				hash = (hash ^ uint32(b)) * 16777619
				bit := (hash ^ hash>>15) % (8 * largestFilter)
				f[bit/8] |= 1 << (bit % 8)
			}
		}
	}
	for len(f) > smallestFilter {
		half, set := f.halved()
		if float64(set) > fullest*8*float64(len(half)) {
			break
		}
		f = half
	}
	return f
}

// halved returns the filter that half as many bits would have made, and how many of them are set.
func (f filter) halved() (half filter, set int) {
	half = make(filter, len(f)/2)
	for i := range half {
		half[i] = f[i] | f[len(half)+i]
		set += bits.OnesCount8(half[i])
	}
	return half, set
}

// encodeIndex writes each filter after its length.
func encodeIndex(filters []filter) (index []byte) {
	for _, f := range filters {
		index = append(binary.BigEndian.AppendUint32(index, uint32(len(f))), f...)
	}
	return index
}

// unescaped returns the texts in a reply that is a JSON object, if it has escapes. The page shows
// such a reply field by field, and a search must find what it shows. The object may be in a fence.
func unescaped(reply string) (texts []string) {
	object := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(reply), "```"), "json"))
	if !strings.HasPrefix(object, "{") || !strings.Contains(object, `\`) {
		return nil
	}
	for decoder := json.NewDecoder(strings.NewReader(object)); ; {
		token, err := decoder.Token()
		if err != nil { // the end of the reply, or of its JSON
			return texts
		}
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
	}
}
