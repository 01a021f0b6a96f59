package trace

import (
	"slices"

	"trolley/internal/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

// FigureOf describes a figure that was drawn from some tables, any of which may be nil.
func FigureOf(name, title, note string, from []*result.Table) Figure {
	f := Figure{Name: name, Title: title, Note: note}
	for _, t := range from {
		if t != nil {
			lists.Include(&f.Tables, t.Name)
		}
	}
	return f
}

// Shows records that a paper's table or example shows one row of a result table.
func (f *Figure) Shows(t *result.Table, row *result.Row) {
	if f.Rows == nil {
		f.Rows = map[string][]string{}
	}
	lists.Include(&f.Tables, t.Name)
	if keys := keysOf(t, row); !slices.Contains(f.Rows[t.Name], keys) {
		f.Rows[t.Name] = append(f.Rows[t.Name], keys)
	}
}

func keysOf(t *result.Table, row *result.Row) string {
	keys := lists.Map(t.Keys(), func(key string) string { return key + "=" + row.Text(key) })
	return words.ForShell(keys...)
}

// narrow leaves in the tables only the rows that are shown. The figure may be nil.
func (f *Figure) narrow(tables []*result.Table) {
	if f == nil || f.Rows == nil {
		return
	}
	for _, t := range tables {
		t.Rows = slices.DeleteFunc(t.Rows, func(row *result.Row) bool { return !slices.Contains(f.Rows[t.Name], keysOf(t, row)) })
	}
}
