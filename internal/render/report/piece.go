package report

import (
	"bytes"
	"encoding/json"
	"runtime"

	"golang.org/x/sync/errgroup"

	"trolley/internal/render/report/pages"
)

const mostWorkers = 4

// A packer writes the report's data in pieces; see pages.Piece.
type packer struct {
	Part
	write func(string, []byte)
	talks *conversations
}

func (k packer) file(name string) string { return k.Outputs.Path(Folder, k.Study, name+".js") }

// put writes a value as a piece of JSON.
func (k packer) put(name string, value any) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	k.write(k.file(name), pages.Piece(plain.Bytes()))
	return nil
}

// A span is the rows of one piece.
type span struct{ number, first, end int }

// divide returns the pieces that n rows make.
func divide(n, size int) (spans []span) {
	for first := 0; first < n; first += size {
		spans = append(spans, span{first / size, first, min(n, first+size)})
	}
	return spans
}

// keeps reports whether a piece of the last report stands; see Part.Keep.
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
