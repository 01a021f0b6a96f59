// Package result holds what an analysis found. A row cannot be added without
// the observations behind it, and a value that is never set stays empty.
package result

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/lineage"
)

// A Format says what a column holds, and so how it is stored and shown.
type Format string

// The formats.
const (
	Key     Format = "key"
	Text    Format = "text"
	Count   Format = "count"
	Number  Format = "number"
	P       Format = "p"
	Percent Format = "percent"
)

// IsText reports whether the format is one of text.
func (f Format) IsText() bool { return f == Key || f == Text }

// A Column has a name and a format.
type Column struct {
	Name   string `json:"name"`
	Format Format `json:"format"`
}

// Columns returns columns of one format.
func (f Format) Columns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{name, f}
	}
	return columns
}

// A Table is a tidy table of results: keys, then values.
type Table struct {
	Name    string   `json:"name"`
	Caption string   `json:"caption"`
	Method  string   `json:"method"`
	Columns []Column `json:"columns"`
	// Source is that of all the observations behind the table. It is one for the
	// whole table because adjusted p-values tie its rows together.
	Source string `json:"source"`
	// Bulk marks data that is too long or too raw for a page: it is written as
	// CSV, but neither as LaTeX nor in the study's workbook.
	Bulk bool `json:"bulk,omitempty"`

	Rows []*Row `json:"-"`
}

// New returns an empty table.
func New(name, caption, method string, columns ...[]Column) *Table {
	return &Table{Name: name, Caption: caption, Method: method, Columns: slices.Concat(columns...)}
}

// Named returns the table with a name, or nil.
func Named(tables []*Table, name string) *Table {
	if at := slices.IndexFunc(tables, func(t *Table) bool { return t.Name == name }); at >= 0 {
		return tables[at]
	}
	return nil
}

// A Row is one result.
type Row struct {
	Note    string
	Lineage Lineage

	table   *Table
	texts   []string
	numbers []float64
}

// Lineage says how a row was computed, and from what.
type Lineage struct {
	Settings     map[string]string   `json:"settings,omitempty"` // formula, correction family, draws
	Observations []lineage.Selection `json:"observations"`
}

// Add appends a row with the given keys, computed from the given observations.
func (t *Table) Add(from lineage.Selector, keys ...any) *Row {
	if want := len(t.Keys()); len(keys) != want {
		panic(fmt.Sprintf("result: table %s has %d keys, not %d", t.Name, want, len(keys)))
	}
	r := t.newRow()
	for i, key := range keys {
		r.texts[i] = fmt.Sprint(key)
	}
	return r.Also(from)
}

func (t *Table) newRow() *Row {
	r := &Row{table: t, texts: make([]string, len(t.Columns)), numbers: slices.Repeat([]float64{math.NaN()}, len(t.Columns))}
	t.Rows = append(t.Rows, r)
	return r
}

// Keys returns the names of the key columns.
func (t *Table) Keys() []string {
	var keys []string
	for _, c := range t.Columns {
		if c.Format == Key {
			keys = append(keys, c.Name)
		}
	}
	return keys
}

// Find returns the row with these keys, or nil. A nil table has no rows.
func (t *Table) Find(keys ...any) *Row {
	if t == nil {
		return nil
	}
	want := make([]string, len(keys))
	for i, key := range keys {
		want[i] = fmt.Sprint(key)
	}
	for _, r := range t.Rows {
		if slices.Equal(r.texts[:len(want)], want) {
			return r
		}
	}
	return nil
}

// Where returns a table of the rows with this text in a column.
func (t *Table) Where(column, text string) *Table {
	if t == nil {
		return nil
	}
	part := *t
	part.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool { return r.Text(column) != text })
	return &part
}

// Levels returns the distinct texts of a column in row order, without the pooled key.
func (t *Table) Levels(column string) []string {
	if t == nil {
		return nil
	}
	var levels []string
	for _, r := range t.Rows {
		if text := r.Text(column); text != lineage.Pooled && !slices.Contains(levels, text) {
			levels = append(levels, text)
		}
	}
	return levels
}

func (t *Table) position(column string, text bool) int {
	at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column && c.Format.IsText() == text })
	if at < 0 {
		panic(fmt.Sprintf("result: table %s has no column %s of that type", t.Name, column))
	}
	return at
}

// Also records further observations that the row rests on.
func (r *Row) Also(from lineage.Selector) *Row {
	selection := from.Selection()
	r.Lineage.Observations = append(r.Lineage.Observations, selection)
	r.table.Source = lineage.Combine(r.table.Source, selection.Source)
	return r
}

// Set stores a number. NaN and infinities leave the cell empty.
func (r *Row) Set(column string, x float64) *Row {
	if math.IsInf(x, 0) {
		x = math.NaN()
	}
	r.numbers[r.table.position(column, false)] = x
	return r
}

// SetCount stores a whole number.
func (r *Row) SetCount(column string, n int) *Row { return r.Set(column, float64(n)) }

// SetText stores text.
func (r *Row) SetText(column, text string) *Row {
	r.texts[r.table.position(column, true)] = text
	return r
}

// Setting records a choice that the row's method depends on.
func (r *Row) Setting(name string, value any) *Row {
	if r.Lineage.Settings == nil {
		r.Lineage.Settings = map[string]string{}
	}
	r.Lineage.Settings[name] = fmt.Sprint(value)
	return r
}

// Notef adds to the row's note, which must say why any cell is empty.
func (r *Row) Notef(format string, args ...any) *Row {
	if note := fmt.Sprintf(format, args...); !strings.Contains(r.Note, note) {
		r.Note = strings.TrimPrefix(r.Note+"; "+note, "; ")
	}
	return r
}

// Number returns a value, or NaN if it is empty or the row is nil.
func (r *Row) Number(column string) float64 {
	if r == nil {
		return math.NaN()
	}
	return r.numbers[r.table.position(column, false)]
}

// Text returns a key or another text, or "" if the row is nil.
func (r *Row) Text(column string) string {
	if r == nil {
		return ""
	}
	return r.texts[r.table.position(column, true)]
}

// Cell returns a value as it is stored, or "" if it is empty.
func (r *Row) Cell(c Column) string {
	if c.Format.IsText() {
		return r.Text(c.Name)
	}
	x, style := r.Number(c.Name), byte('g')
	if c.Format == Count {
		style = 'f'
	}
	return strings.TrimPrefix(strconv.FormatFloat(x, style, -1, 64), "NaN")
}
