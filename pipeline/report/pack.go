package report

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"trolley/pipeline/frame"
	"trolley/pipeline/journal"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/trace"
)

// Rows in a piece.
const (
	observationsInPiece = 2000
	callsInPiece        = 400
)

// A packer writes the report's data in pieces. Each is compressed JSON inside a
// script, because a page that is opened from a file can load nothing else.
type packer struct {
	study string
	write func(string, []byte)
}

func (k packer) putJSON(name string, text []byte) error {
	var packed bytes.Buffer
	z, _ := gzip.NewWriterLevel(&packed, 4) // it fails only for an unknown level
	_, err := z.Write(text)
	err = errors.Join(err, z.Close())
	name = path.Join(k.study, name)
	k.write(path.Join(Folder, name+".js"), fmt.Appendf(nil, "piece(%q,\"%s\")\n", name, base64.StdEncoding.EncodeToString(packed.Bytes())))
	return err
}

func (k packer) put(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return k.putJSON(name, text)
}

// inPieces calls do for each piece of n rows, on all cores.
func inPieces(n, size int, do func(piece, first, end int) error) error {
	return errors.Join(stats.Each((n+size-1)/size, func(i int) error { return do(i, i*size, min(n, (i+1)*size)) })...)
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
	k := packer{p.Study, write}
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
		rows[i] = row{Note: r.Note, Command: r.Command(k.study), Lineage: r.Lineage}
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
	found, err := journal.Select(func(key string) bool {
		_, wanted := places[key]
		return wanted
	}, journals...)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	return places, inPieces(len(keys), callsInPiece, func(piece, first, end int) error {
		var lines [][]byte
		for _, key := range keys[first:end] {
			line, err := found.Line(key)
			if err != nil {
				return err
			} else if line == nil {
				line = []byte("null")
			}
			lines = append(lines, line)
		}
		return k.putJSON(fmt.Sprint("calls/", piece), fmt.Appendf(nil, "[%s]", bytes.Join(lines, []byte(","))))
	})
}

// putObservations writes each row's cells as texts. The keys of calls are replaced by their places.
func (k packer) putObservations(name string, table *frame.Table, places map[string]int) (columns []string, err error) {
	// A call's key is in its record, and would not compress.
	kept := slices.DeleteFunc(slices.Clone(table.Columns), func(c *frame.Column) bool { return name == "calls" && c.Name == "call" })
	for _, c := range kept {
		columns = append(columns, c.Name)
	}
	return columns, inPieces(table.Len(), observationsInPiece, func(piece, first, end int) error {
		var rows [][]any
		for i := first; i < end; i++ {
			row := make([]any, len(kept))
			for j, c := range kept {
				row[j] = c.Cell(i)
				if c.Name == "calls" {
					row[j] = placesOf(c.Cell(i), places)
				}
			}
			rows = append(rows, row)
		}
		return k.put(fmt.Sprint("observations/", name, "-", piece), rows)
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
