package tabular

import (
	"math"
	"strconv"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
)

// Kind is the type of a column.
type Kind int

// The kinds of column. Int and Float hold NaN where a value is missing, which
// is stored as null.
const (
	Text Kind = iota
	Int
	Float
)

// A Column holds Texts if its kind is Text, and otherwise Numbers.
type Column struct {
	Name    string
	Kind    Kind
	Texts   []string
	Numbers []float64

	// long is nil unless the column came from LongText fields, or from StreamParquet.
	// Where it has a text, Texts is empty, so read such a column with Cell.
	long []LongText
}

// text returns a cell of a column of texts, without reading a long one.
func (c *Column) text(row int) LongText {
	if row < len(c.long) && c.long[row].size() > 0 {
		return c.long[row]
	}
	return LongText{held: c.Texts[row]}
}

// A Table is a list of columns of equal length.
type Table struct {
	Columns []*Column
	Meta    string // stored with the table, for its owner to interpret
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Texts) + len(t.Columns[0].Numbers)
}

// Column returns the named column, or nil.
func (t *Table) Column(name string) *Column {
	return lo.FindOrElse(t.Columns, nil, func(c *Column) bool { return c.Name == name })
}

// names returns the columns' names as a file has them, with none repeated.
func (t *Table) names() []string {
	return DistinctNames(lists.Map(t.Columns, func(c *Column) string { return c.Name }))
}

// Cell returns a value as text, in full precision. A missing one is empty.
func (c *Column) Cell(row int) string {
	if c.Kind == Text {
		return c.text(row).String()
	}
	switch x := c.Numbers[row]; {
	case math.IsNaN(x):
		return ""
	case x != 0 && (math.Abs(x) < 1e-4 || math.Abs(x) >= 1e15):
		return strconv.FormatFloat(x, 'e', -1, 64)
	default:
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
}
