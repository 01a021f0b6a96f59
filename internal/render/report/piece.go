package report

import (
	"bytes"
	"encoding/ascii85"
	"encoding/json"
	"fmt"
	"path"
	"runtime"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

const (
	mostWorkers = 4
	gzipLevel   = 5
)

// A packer writes the report's data in pieces. Each is compressed JSON inside a
// script, because a page that is opened from a file can load nothing else.
type packer struct {
	Part
	write func(string, []byte)
	talks *conversations
}

func (k packer) file(name string) string { return k.Outputs.Path(Folder, k.Study, name+".js") }

func compress(data []byte) []byte {
	var out bytes.Buffer
	z, _ := gzip.NewWriterLevel(&out, gzipLevel) // it fails only for an unknown level
	_, _ = z.Write(data)                         // writing to memory cannot fail
	_ = z.Close()
	return out.Bytes()
}

// put writes a piece. Ascii85 adds a quarter to its size, where base64 would add a third.
func (k packer) put(name string, value any) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	packed := compress(plain.Bytes())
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
	k.write(k.file(name), fmt.Appendf(nil, "piece(%q,\"%s\")\n", path.Join(k.Study, name), text))
	return nil
}

// A span is the rows of one piece.
type span struct{ number, first, end int }

// stale divides n rows into pieces, and returns those that must be written; see Part.Keep.
// A piece has a file under each of the prefixes.
func (k packer) stale(table string, n, size int, prefixes ...string) (spans []span) {
	for first := 0; first < n; first += size {
		for _, prefix := range prefixes {
			if !k.keeps(fmt.Sprint(prefix, first/size), table) {
				spans = append(spans, span{first / size, first, min(n, first+size)})
				break
			}
		}
	}
	return spans
}

func (k packer) keeps(name, table string) bool { return k.Keep != nil && k.Keep(k.file(name), table) }

// eachSpan has few workers, because each holds a piece in memory.
func eachSpan(spans []span, put func(span) error) error {
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), mostWorkers))
	for _, s := range spans {
		workers.Go(func() error { return put(s) })
	}
	return workers.Wait()
}
