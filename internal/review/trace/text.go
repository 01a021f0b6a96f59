package trace

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

// A page is text for a terminal.
type page struct{ strings.Builder }

func (p *page) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// field writes a labelled paragraph, unless it is empty.
func (p *page) field(label, text string) {
	const indent, width = 10, 100
	if text == "" {
		return
	}
	for _, line := range words.Wrap(text, width-indent) {
		p.linef("%-*s %s", indent-1, label, line)
		label = ""
	}
}

func (p *page) columns(rows [][]string) {
	w := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
	_ = w.Flush() // a Builder cannot fail
}

// Text lays the explanation out for a terminal. One row is explained in full,
// with up to limit observations of each kind; of several it gives a list.
func (e *Explanation) Text(limit int) string {
	p := new(page)
	if e.Variant != "" {
		p.linef("In the variant %s\n", e.Variant)
	}
	if f := e.Figure; f != nil {
		p.linef("%s%s/%s: %s", words.Either(f.Rows == nil, "The figure ", ""), e.Study, f.Name, f.Title)
		p.field("Note", f.Note)
		p.field("From", strings.Join(f.Tables, ", "))
		p.linef("")
	}
	for i, r := range e.Results {
		if i == 0 || e.Results[i-1].Table != r.Table {
			p.linef("%s/%s: %s", e.Study, r.Table, r.Caption)
			p.field("Source", words.Either(r.Source == lineage.Simulated, lineage.SimulatedMark, r.Source))
			p.field("Method", r.Method)
			p.linef("")
		}
		if len(e.Results) == 1 {
			r.writeInFull(p, limit)
		} else {
			r.writeBriefly(p)
		}
	}
	p.linef("Files, with SHA-256")
	for _, f := range e.Files {
		p.linef("  %s  %s%s", f.SHA256, f.Path, words.Either(f.Changed, "  (has changed since)", ""))
	}
	for _, warning := range e.Warnings {
		p.linef("\nWarning: %s", warning)
	}
	return words.Printable(p.String())
}

// cells returns the row's keys, or else its values, as NAME=TEXT.
func (r Result) cells(keys bool) (cells []string) {
	for _, c := range r.table.Columns {
		if text := r.row.Cell(c); (c.Format == result.Key) == keys && text != "" {
			cells = append(cells, c.Name+"="+text)
		}
	}
	return cells
}

func (r Result) writeBriefly(p *page) {
	used, excluded := 0, 0
	for _, s := range r.Observations {
		used += len(s.Used.Rows)
		for _, rows := range s.Excluded {
			excluded += len(rows.Rows)
		}
	}
	p.linef("%s", r.Command)
	p.field("", strings.Join(r.cells(false), " "))
	p.field("", fmt.Sprintf("%s used, %d excluded. %s", words.Count(used, "observation"), excluded, r.Note))
	p.linef("")
}

func (r Result) writeInFull(p *page, limit int) {
	p.field("Row", strings.Join(r.cells(true), " "))
	var values [][]string
	for _, c := range r.table.Columns {
		if c.Format != result.Key {
			values = append(values, []string{c.Name, r.row.Cell(c)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Settings)) {
		values = append(values, []string{name, r.Settings[name]})
	}
	p.columns(values)
	p.field("Note", r.Note)
	var truncated, hasCalls bool
	for _, s := range r.Observations {
		p.linef("\nFrom the table %s", s.Table)
		p.field("Where", strings.Join(s.Scope, "; "))
		for i, rows := range append([]Rows{s.Used}, s.Excluded...) {
			rows.trace(s.data)
			text := words.Count(len(rows.Rows), "row")
			if len(rows.Calls) > 0 {
				text += ", from " + words.Count(len(rows.Calls), "call")
				hasCalls = true
			}
			if len(rows.Lines) > 0 {
				text += ", from " + words.Count(len(rows.Lines), "imported line")
			}
			if i == 0 {
				p.field("Used", text)
			} else {
				p.field("Excluded", text+": "+rows.Reason)
			}
			s.writeRows(p, rows.Rows[:min(limit, len(rows.Rows))])
			truncated = truncated || len(rows.Rows) > limit
		}
	}
	p.linef("")
	if hasCalls {
		p.linef("`trolley show CALL` prints a call in its conversation.")
	}
	if truncated {
		p.linef("Only the first %d rows of each kind are listed; --rows N, --json and --export DIR give more.\n", limit)
	}
}

// writeRows leaves out the columns that are empty in all of the rows.
func (s Selection) writeRows(p *page, rows []int) {
	if len(rows) == 0 {
		return
	}
	grid := make([][]string, len(rows)+1)
	for _, c := range s.data.Columns {
		column := []string{c.Name}
		for _, row := range rows {
			text := strings.Join(strings.Fields(c.Cell(row-1)), " ")
			if keys := strings.Fields(text); c.Name == "calls" && len(keys) > 1 {
				text = fmt.Sprintf("%s (the last of %d)", keys[len(keys)-1], len(keys))
			} else if c.Name != "calls" && c.Name != "origin" {
				text = words.Clip(text, 32)
			}
			column = append(column, text)
		}
		if c.Name != "source" && strings.Join(column[1:], "") != "" {
			for i, text := range column {
				grid[i] = append(grid[i], text)
			}
		}
	}
	p.columns(grid)
}
