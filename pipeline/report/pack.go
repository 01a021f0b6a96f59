package report

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"trolley/pipeline/frame"
	"trolley/pipeline/journal"
	"trolley/pipeline/result"
	"trolley/pipeline/trace"
)

// Rows in a piece.
const (
	observationsInPiece = 2000
	callsInPiece        = 400
)

const mostWorkers = 4

// A packer writes the report's data in pieces. Each is compressed JSON inside a
// script, because a page that is opened from a file can load nothing else.
type packer struct {
	Part
	write func(string, []byte)
}

func (k packer) file(name string) string { return k.Outputs.Path(Folder, k.Study, name+".js") }

// stream writes a piece. The compressor keeps the first error, so writeJSON need not check for one.
func (k packer) stream(name string, writeJSON func(io.Writer) error) error {
	script := bytes.NewBuffer(fmt.Appendf(nil, `piece(%q,"`, path.Join(k.Study, name)))
	encoder := base64.NewEncoder(base64.StdEncoding, script)
	z, _ := gzip.NewWriterLevel(encoder, 4) // it fails only for an unknown level
	if err := errors.Join(writeJSON(z), z.Close(), encoder.Close()); err != nil {
		return err
	}
	script.WriteString("\")\n")
	k.write(k.file(name), script.Bytes())
	return nil
}

func (k packer) put(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return k.stream(name, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// A piece is some rows of a table.
type piece struct {
	name       string
	first, end int
}

// stale divides n rows into pieces, and returns those that must be written; see Part.Keep.
func (k packer) stale(prefix, table string, n, size int) (pieces []piece) {
	for first := 0; first < n; first += size {
		name := fmt.Sprint(prefix, first/size)
		if k.Keep == nil || !k.Keep(k.file(name), table) {
			pieces = append(pieces, piece{name, first, min(n, first+size)})
		}
	}
	return pieces
}

// putRows writes each piece as a JSON array. Each worker holds a piece in memory, so they are few.
func (k packer) putRows(pieces []piece, rowJSON func(row int) ([]byte, error)) error {
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), mostWorkers))
	for _, p := range pieces {
		workers.Go(func() error {
			return k.stream(p.name, func(w io.Writer) error {
				separator := "["
				for row := p.first; row < p.end; row++ {
					text, err := rowJSON(row)
					if err != nil {
						return err
					}
					fmt.Fprint(w, separator)
					_, _ = w.Write(text)
					separator = ","
				}
				fmt.Fprint(w, "]")
				return nil
			})
		})
	}
	return workers.Wait()
}

// contents tell trace.js how to find the pieces.
type contents struct {
	Title               string              `json:"title"`
	Sources             []trace.File        `json:"sources"`
	Columns             map[string][]string `json:"columns"`
	ObservationsInPiece int                 `json:"observationsInPiece"`
	CallsInPiece        int                 `json:"callsInPiece"`
}

func (p Part) pack(write func(string, []byte)) error {
	k := packer{p, write}
	index := contents{p.Title, p.Sources, map[string][]string{}, observationsInPiece, callsInPiece}
	for _, t := range p.Tables {
		for _, row := range t.Rows {
			for _, s := range row.Lineage.Observations {
				index.Columns[s.Table] = nil
			}
		}
		if err := k.putResult(t); err != nil {
			return err
		}
	}
	places, err := k.putCalls(p.Calls, p.Journals)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(index.Columns)) {
		table := p.Calls
		if name != "calls" {
			table, err = p.Observations(name)
		}
		if err == nil && table != nil {
			index.Columns[name], err = k.putObservations(name, table, places)
		}
		if err != nil {
			return err
		}
	}
	return k.put("contents", index)
}

func (k packer) putResult(t *result.Table) error {
	type row struct {
		Cells   []string `json:"cells"`
		Note    string   `json:"note"`
		Command string   `json:"command"`
		result.Lineage
	}
	rows := make([]row, len(t.Rows))
	for i, r := range t.Rows {
		rows[i] = row{Note: r.Note, Command: r.Command(k.Outputs.Of(k.Study).Address()), Lineage: r.Lineage}
		for _, c := range t.Columns {
			rows[i].Cells = append(rows[i].Cells, r.Cell(c))
		}
	}
	return k.put("results/"+t.Name, struct {
		*result.Table
		Rows []row `json:"rows"`
	}{t, rows})
}

// putCalls writes the journal's records as they are, in the order of the table
// calls, and returns each key's place. That order keeps a conversation together.
func (k packer) putCalls(calls *frame.Table, journals []string) (map[string]int, error) {
	if calls == nil {
		return nil, nil
	}
	keys := calls.Column("call").Texts
	places := make(map[string]int, len(keys))
	for i, key := range keys {
		places[key] = i
	}
	pieces := k.stale("calls/", "", len(keys), callsInPiece)
	if len(pieces) == 0 {
		return places, nil
	}
	wanted := map[string]bool{}
	for _, p := range pieces {
		for _, key := range keys[p.first:p.end] {
			wanted[key] = true
		}
	}
	found, err := journal.Select(func(key string) bool { return wanted[key] }, journals...)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	return places, k.putRows(pieces, func(row int) ([]byte, error) {
		line, err := found.Line(keys[row])
		if line == nil {
			line = []byte("null")
		}
		return line, err
	})
}

// putObservations writes each row's cells as texts. The keys of calls are replaced by their places.
func (k packer) putObservations(name string, table *frame.Table, places map[string]int) (columns []string, err error) {
	// A call's key is in its record, and would not compress.
	kept := slices.DeleteFunc(slices.Clone(table.Columns), func(c *frame.Column) bool { return name == "calls" && c.Name == "call" })
	for _, c := range kept {
		columns = append(columns, c.Name)
	}
	pieces := k.stale("observations/"+name+"-", name, table.Len(), observationsInPiece)
	return columns, k.putRows(pieces, func(row int) ([]byte, error) {
		cells := make([]any, len(kept))
		for j, c := range kept {
			if c.Name == "calls" {
				cells[j] = placesOf(c.Cell(row), places)
			} else {
				cells[j] = c.Cell(row)
			}
		}
		return json.Marshal(cells)
	})
}

func placesOf(keys string, places map[string]int) []int {
	found := []int{}
	for key := range strings.FieldsSeq(keys) {
		if at, ok := places[key]; ok && !slices.Contains(found, at) {
			found = append(found, at)
		}
	}
	return found
}
