package result

import (
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// A Figure says what a figure shows, and from which result tables.
type Figure struct {
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	Note   string   `json:"note,omitempty"`
	Tables []string `json:"tables"`
	// Bare says that the picture has neither the title nor the note.
	Bare bool `json:"bare,omitempty"`
	// Rows is set for a paper's table or example. It has, for each of the tables, the keys of the rows that are shown.
	Rows map[string][]string `json:"rows,omitempty"`
}

// FigureOf describes a figure that was drawn from some tables, any of which may be nil.
func FigureOf(name, title, note string, from []*Table) Figure {
	f := Figure{Name: name, Title: title, Note: note}
	for _, t := range from {
		if t != nil {
			lists.Include(&f.Tables, t.Name)
		}
	}
	return f
}

// Shows records that a paper's table or example shows one row of a result table.
func (f *Figure) Shows(t *Table, row *Row) {
	if f.Rows == nil {
		f.Rows = map[string][]string{}
	}
	lists.Include(&f.Tables, t.Name)
	if keys := keysOf(t, row); !slices.Contains(f.Rows[t.Name], keys) {
		f.Rows[t.Name] = append(f.Rows[t.Name], keys)
	}
}

func keysOf(t *Table, row *Row) string {
	keys := lists.Map(t.Keys(), func(key string) string { return key + "=" + row.Text(key) })
	return words.ForShell(keys...)
}

// Narrow leaves in the tables only the rows that are shown. The figure may be nil.
func (f *Figure) Narrow(tables []*Table) {
	if f == nil || f.Rows == nil {
		return
	}
	for _, t := range tables {
		t.Rows = slices.DeleteFunc(t.Rows, func(row *Row) bool { return !slices.Contains(f.Rows[t.Name], keysOf(t, row)) })
	}
}
