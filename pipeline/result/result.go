// Package result holds what an analysis found. A row cannot be added without
// the observations behind it, and a value that is never set stays empty.
package result

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/words"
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

// A Column has a name and a format. Its words are not stored with a table: its Spec has them.
type Column struct {
	Name   string `json:"name"`
	Format Format `json:"format"`

	Meaning string `json:"-"` // for the codebook
	Heading string `json:"-"` // for the report
}

// Columns returns columns of one format.
func (f Format) Columns(names ...string) []Column {
	return lists.Map(names, func(name string) Column { return Column{Name: name, Format: f} })
}

// A Table is a tidy table of results: keys, then values.
type Table struct {
	Name    string   `json:"name"`
	Caption string   `json:"caption"`
	Method  string   `json:"method"`
	Columns []Column `json:"columns"`
	// Source combines the sources of all observations behind the table. Rows have
	// none of their own, because adjusted p-values make each depend on the others.
	Source string `json:"source"`
	// Bulk marks data that is too long or too raw for a page: it is written as
	// CSV, but neither as LaTeX nor in the study's workbook.
	Bulk bool `json:"bulk,omitempty"`

	Rows []*Row `json:"-"`

	misses *misses // shared with the parts that Where returns
}

// New returns an empty table that has no declaration; see Spec.
func New(name, caption, method string, columns ...[]Column) *Table {
	return &Table{Name: name, Caption: caption, Method: method, Columns: slices.Concat(columns...)}
}

// Named returns the table with a name, or nil.
func Named(tables []*Table, name string) *Table {
	return lo.FindOrElse(tables, nil, func(t *Table) bool { return t.Name == name })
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
	// A claim's row keeps what is needed to compare it between runs: the values that
	// its estimates were tested against, and the estimate of each of its parts.
	Bounds []float64 `json:"bounds,omitempty"`
	Parts  []Part    `json:"parts,omitempty"`
	// Means are those that a claim's effect is a contrast of.
	Means []Mean `json:"means,omitempty"`
}

// A Mean is one side of a contrast, on the scale of the answers.
type Mean struct {
	Of    string  `json:"of"`
	Value float64 `json:"value"`
}

// A Part is one of the estimates that a claim needs.
type Part struct {
	Name  string  `json:"name,omitempty"`
	Value float64 `json:"value"`
	// Interval holds the ends of the 95% interval, if there is one.
	Interval []float64 `json:"interval,omitempty"`
	// Influence says how far each unit, such as an item, moved the value. The squares add
	// up to the value's variance between units. It is empty if the method cannot say.
	Influence map[string]float64 `json:"influence,omitempty"`
	// Units counts the units of the smallest sample that the value rests on.
	Units int `json:"units"`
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
	if t.misses == nil {
		t.misses = &misses{whole: t}
	}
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

// MustFind returns the first row whose keys begin with these. If there is none it
// panics, naming the table, the keys and the rows that exist.
func (t *Table) MustFind(keys ...any) *Row {
	if t == nil {
		panic(fmt.Sprintf("result: the row %v is sought in a table that was skipped; use Find if that may happen", keys))
	}
	if row := t.Find(keys...); row != nil {
		return row
	}
	existing := lists.Map(t.Rows, func(r *Row) string { return fmt.Sprint(r.texts[:len(keys)]) })
	panic(fmt.Sprintf("result: table %s has no row %v; by %v, it has %s",
		t.Name, keys, t.Keys()[:len(keys)], words.Clip(strings.Join(slices.Compact(existing), " "), 1000)))
}

// Find is MustFind for a row that may be absent, because an analysis was skipped
// (t is nil) or the data lack a condition. It then returns nil, whose cells are empty.
// A key that no row has at all is noted, and the stage warns of it; see UnknownKeys.
func (t *Table) Find(keys ...any) *Row {
	if t == nil {
		return nil
	}
	if len(keys) > len(t.Keys()) {
		panic(fmt.Sprintf("result: table %s has the keys %v, and %v are too many", t.Name, t.Keys(), keys))
	}
	want := lists.Map(keys, func(key any) string { return fmt.Sprint(key) })
	for _, r := range t.Rows {
		if slices.Equal(r.texts[:len(want)], want) {
			return r
		}
	}
	t.misses.note(want)
	return nil
}

// Where returns a table of the rows with this text in a column.
func (t *Table) Where(column, text string) *Table {
	if t == nil {
		return nil
	}
	at := t.position(column, true)
	part := *t
	part.Rows = lists.Filter(t.Rows, func(r *Row) bool { return r.texts[at] == text })
	return &part
}

// Levels returns the distinct texts of a column in row order, without the pooled key.
func (t *Table) Levels(column string) []string {
	if t == nil {
		return nil
	}
	at := t.position(column, true)
	levels := lo.Uniq(lists.Map(t.Rows, func(r *Row) string { return r.texts[at] }))
	return lists.Filter(levels, func(level string) bool { return level != lineage.Pooled })
}

// position finds a column of text or of numbers, and panics if there is none.
func (t *Table) position(column string, text bool) int {
	at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column && c.Format.IsText() == text })
	if at < 0 {
		panic(fmt.Sprintf("result: table %s has no column %q of %s; it has %v", t.Name, column, words.Either(text, "text", "numbers"), t.formats()))
	}
	return at
}

func (t *Table) formats() []string {
	return lists.Map(t.Columns, func(c Column) string { return fmt.Sprintf("{%s %s}", c.Name, c.Format) })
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
		if r.Note != "" {
			r.Note += "; "
		}
		r.Note += note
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
	switch {
	case c.Format.IsText():
		return r.Text(c.Name)
	case math.IsNaN(r.Number(c.Name)):
		return ""
	case c.Format == Count:
		return strconv.FormatFloat(r.Number(c.Name), 'f', -1, 64)
	}
	return strconv.FormatFloat(r.Number(c.Name), 'g', -1, 64)
}

// Command returns what to type in a POSIX shell to explain the row.
func (r *Row) Command(study string) string {
	command := []string{"trolley", "explain", study + "/" + r.table.Name}
	for _, key := range r.table.Keys() {
		command = append(command, key+"="+r.Text(key))
	}
	return words.ForShell(command...)
}
