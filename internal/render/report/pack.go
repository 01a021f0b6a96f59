package report

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trolley/internal/render/report/pages"
	"trolley/internal/review/trace"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

const (
	observationsInPiece = 2000
	// longestExcerpt is how much is kept of a cell whose whole text is in a conversation.
	longestExcerpt = 100
	// longestCell is how much is kept of a cell in a bulk table. Its download has the rest.
	longestCell = 400
	// largestDownload is the size, in bytes, beyond which a CSV file is compressed.
	largestDownload = 256 << 10
)

// contents tell the scripts how to find the pieces.
type contents struct {
	Format              int                 `json:"format"`
	Title               string              `json:"title"`
	Tables              []string            `json:"tables"` // of results
	Sources             []trace.File        `json:"sources"`
	Columns             map[string][]column `json:"columns"` // of each observation table
	ObservationsInPiece int                 `json:"observationsInPiece"`
	CallsInPiece        int                 `json:"callsInPiece"`
	PiecesInIndex       int                 `json:"piecesInIndex"`
}

type column struct {
	Name    string        `json:"name"`
	Heading string        `json:"heading"`
	Format  result.Format `json:"format"`
}

func (k packer) pack() error {
	index := contents{
		Format: format, Title: k.Title, Tables: []string{}, Sources: k.Sources, Columns: map[string][]column{},
		ObservationsInPiece: observationsInPiece, CallsInPiece: callsInPiece, PiecesInIndex: piecesInIndex,
	}
	for _, t := range k.Tables {
		index.Tables = append(index.Tables, t.Name)
		for _, row := range t.Rows {
			for _, s := range row.Lineage.Observations {
				index.Columns[s.Table] = nil
			}
		}
	}
	if err := k.putConversations(); err != nil {
		return err
	}
	places := make(map[string]int, len(k.talks.calls))
	for i, call := range k.talks.calls {
		places[call.Call] = i
	}
	for _, name := range slices.Sorted(maps.Keys(index.Columns)) {
		var err error
		table := k.Calls
		if name != "calls" {
			table, err = k.Observations(name)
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

// A link leads to a file or a page of the report.
type link struct {
	Name    string `json:"name"`
	Address string `json:"address"`
}

// putTables writes each result table as a piece and as files, and returns the links to those by table.
func (k packer) putTables() (map[string][]link, error) {
	links := map[string][]link{}
	add := func(t *result.Table, name, extension string, data []byte) {
		pages.WriteDownload(k.write, k.Outputs.Path(Folder, k.Study, t.Name+extension), data)
		links[t.Name] = append(links[t.Name], link{name, k.Study + "/" + t.Name + extension})
	}
	for _, t := range k.Tables {
		csv, err := t.Frame().CSV()
		if err != nil {
			return nil, err
		}
		if len(csv) <= largestDownload {
			add(t, "CSV", ".csv", csv)
		} else {
			add(t, "CSV (gzip)", ".csv.gz", pages.Compress(csv))
		}
		if !t.Bulk {
			add(t, "LaTeX", ".tex", sheet.LaTeX(k.Study, t))
			links[t.Name] = append(links[t.Name], link{"Excel", k.Study + "/" + k.Study + ".xlsx"})
		}
		if err := k.putResult(t, links[t.Name]); err != nil {
			return nil, err
		}
	}
	return links, nil
}

func (k packer) putResult(t *result.Table, downloads []link) error {
	type row struct {
		ID           string              `json:"id"`
		Cells        []string            `json:"cells"`
		Note         string              `json:"note"`
		Command      string              `json:"command"`
		Settings     map[string]string   `json:"settings"`
		Observations []lineage.Selection `json:"observations"`
	}
	rows := make([]row, len(t.Rows))
	for i, r := range t.Rows {
		rows[i] = row{k.rowIDs[r], nil, words.Printable(r.Note), r.Command(k.Outputs.Of(k.Study).Address()), map[string]string{}, r.Lineage.Observations}
		for name, value := range r.Lineage.Settings {
			rows[i].Settings[k.settingName(t, name)] = rounded(value)
		}
		for _, c := range t.Columns {
			cell := k.shown(r, c)
			if t.Bulk {
				cell = words.Clip(cell, longestCell)
			}
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	columns := lists.Map(t.Columns, func(c result.Column) column { return column{c.Name, heading(k.spec(t), c.Name), c.Format} })
	return k.put("results/"+t.Name, map[string]any{
		"caption": t.Caption, "method": k.inWords(t, t.Method), "columns": columns, "rows": rows, "downloads": downloads,
		"simulated": t.Source == lineage.Simulated,
	})
}

// putObservations writes each row's cells as texts, and then its ID. The keys of calls are replaced by their places.
func (k packer) putObservations(name string, table *tabular.Table, places map[string]int) (columns []column, err error) {
	// The keys of a call and its job are in its conversation, and would not compress.
	kept := slices.DeleteFunc(slices.Clone(table.Columns), func(c *tabular.Column) bool {
		return table.Column("calls") != nil && (c.Name == "call" || name == "calls" && c.Name == "job")
	})
	for _, c := range kept {
		columns = append(columns, column{c.Name, nameInWords(c.Name), result.Number})
		if c.Kind == tabular.Text {
			columns[len(columns)-1].Format = result.Text
		}
	}
	prefix, origins := "observations/"+name+"-", table.Column("calls")
	stale := slices.DeleteFunc(divide(table.Len(), observationsInPiece), func(s span) bool { return k.keeps(fmt.Sprint(prefix, s.number), name) })
	return columns, eachSpan(stale, func(s span) error {
		var rows [][]any
		for row := s.first; row < s.end; row++ {
			calls := []int{}
			if origins != nil {
				calls = placesOf(origins.Cell(row), places)
			}
			cells, texts := make([]any, len(kept)), lists.Map(kept, func(c *tabular.Column) string { return c.Cell(row) })
			for j, c := range kept {
				switch {
				case c == origins:
					cells[j] = calls
				case c.Kind == tabular.Float:
					cells[j] = rounded(texts[j])
				case len(calls) > 0 && k.talks.calls[calls[0]].Source != lineage.Imported:
					cells[j] = words.Clip(texts[j], longestExcerpt)
				default:
					cells[j] = texts[j]
				}
			}
			id := observationID(kept, texts)
			if name == "calls" && len(calls) > 0 { // a call stays the same one when its price changes
				id = fmt.Sprintf("%.12s", k.talks.calls[calls[0]].Call)
			}
			rows = append(rows, append(cells, id))
		}
		return k.put(fmt.Sprint(prefix, s.number), rows)
	})
}

// observationID is a hash of a row's cells, so that a link opens that observation or none.
// It leaves out the line of an imported file, which moves when another is inserted.
func observationID(columns []*tabular.Column, texts []string) string {
	sum := sha256.New()
	for j, c := range columns {
		if c.Name != "origin" {
			fmt.Fprintf(sum, "%s\x00", texts[j])
		}
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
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
