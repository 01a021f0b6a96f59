package paper

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

// A Pivot crosses rows with columns. Together, a row and a column name a result
// table, the keys of one of its rows, and how to show that row. Where both say, the column decides.
type Pivot struct {
	Stub          []string // heads the rows' labels
	Rows, Columns Lines
}

// Lines are some rows, or some columns, of a Pivot.
type Lines []line

type line struct {
	labels  []string // from the outermost to the innermost
	heading string   // of the section that a row is in
	keys    map[string]string
	from    *result.Table
	show    Show

	replaced, replacement *result.Table
	boldHighest           bool
}

// At returns one line. The keys come in pairs of a column and its text.
func At(label string, keys ...string) Lines { return Lines{{labels: []string{label}}}.Where(keys...) }

// Each returns a line for each level of a key column. Name gives its label.
func Each(column string, levels []string, name func(level string) string) (lines Lines) {
	for _, level := range levels {
		lines = append(lines, At(name(level), column, level)...)
	}
	return lines
}

// Value returns one line that shows its result in some way.
func Value(label string, show Show) Lines { return At(label).Showing(show) }

// Join puts lines one after another.
func Join(lines ...Lines) Lines { return slices.Concat(lines...) }

func (lines Lines) with(change func(*line)) Lines {
	changed := slices.Clone(lines)
	for i := range changed {
		changed[i].keys = maps.Collect(maps.All(changed[i].keys))
		change(&changed[i])
	}
	return changed
}

// Where adds keys, in pairs of a column and its text.
func (lines Lines) Where(keys ...string) Lines {
	return lines.with(func(l *line) {
		for pair := range slices.Chunk(keys, 2) {
			l.keys[pair[0]] = pair[1]
		}
	})
}

// From names the result table, which may be nil.
func (lines Lines) From(t *result.Table) Lines { return lines.with(func(l *line) { l.from = t }) }

// Showing says how to show the results.
func (lines Lines) Showing(show Show) Lines { return lines.with(func(l *line) { l.show = show }) }

// Under puts rows in a section with a heading.
func (lines Lines) Under(heading string) Lines {
	return lines.with(func(l *line) { l.heading = heading })
}

// Replacing makes rows read from one table where a column names another, as a row of totals may.
func (lines Lines) Replacing(named, read *result.Table) Lines {
	return lines.with(func(l *line) { l.replaced, l.replacement = named, read })
}

// BoldHighest sets each row's highest value in bold, passing over those in italics.
func (lines Lines) BoldHighest() Lines { return lines.with(func(l *line) { l.boldHighest = true }) }

// Times repeats the inner lines within each of these.
func (lines Lines) Times(inner Lines) (product Lines) {
	for _, outer := range lines {
		for _, in := range inner {
			product = append(product, outer.and(in))
		}
	}
	return product
}

func (l line) and(other line) line {
	l.labels = slices.Concat(l.labels, other.labels)
	l.keys = maps.Collect(maps.All(l.keys))
	maps.Copy(l.keys, other.keys)
	l.from = cmp.Or(other.from, l.from)
	if other.show != nil {
		l.show = other.show
	}
	return l
}

// cell finds and shows the result that the line names. It ignores keys that the table lacks.
func (l line) cell() Cell {
	t := l.from
	if t != nil && t == l.replaced {
		t = l.replacement
	}
	if t == nil {
		return missing
	}
	keys := t.Keys()
	for _, key := range keys {
		if _, given := l.keys[key]; !given {
			panic(fmt.Sprintf("paper: the cell %q does not say which %s of the table %s it shows", l.labels, key, t.Name))
		}
	}
	for _, row := range t.Rows {
		if lo.EveryBy(keys, func(key string) bool { return row.Text(key) == l.keys[key] }) {
			c := l.show(row)
			c.table, c.row = t, row
			return c
		}
	}
	return missing
}

// A block is a pivot, filled in.
type block struct {
	stub    []string
	columns [][]string // each one's labels; all have equally many
	rows    []blockRow
}

type blockRow struct {
	heading string
	labels  []string // as many as the stub has
	cells   []Cell
}

// fill leaves out the rows and columns that have no result, as when a design lacks a condition.
func (p Pivot) fill() block {
	b := block{stub: p.Stub}
	used := make([]bool, len(p.Columns))
	for _, r := range p.Rows {
		row := blockRow{heading: r.heading, labels: make([]string, len(p.Stub))}
		copy(row.labels, r.labels)
		for j, column := range p.Columns {
			c := r.and(column).cell()
			row.cells = append(row.cells, c)
			used[j] = used[j] || c.isFound()
		}
		if r.boldHighest {
			boldHighest(row.cells)
		}
		if slices.ContainsFunc(row.cells, Cell.isFound) {
			b.rows = append(b.rows, row)
		}
	}
	depth := 0
	for _, column := range p.Columns {
		depth = max(depth, len(column.labels))
	}
	var kept []int
	for j, column := range p.Columns {
		b.columns = append(b.columns, append(make([]string, depth-len(column.labels)), column.labels...))
		if used[j] {
			kept = append(kept, j)
		}
	}
	return b.withColumns(kept)
}

func boldHighest(cells []Cell) {
	highest := math.Inf(-1)
	for _, c := range cells {
		if !c.italic && c.value > highest {
			highest = c.value
		}
	}
	for j, c := range cells {
		cells[j].bold = !c.italic && c.value == highest
	}
}

func (b block) withColumns(kept []int) block {
	b.columns = pick(b.columns, kept)
	b.rows = slices.Clone(b.rows)
	for i, row := range b.rows {
		b.rows[i].cells = pick(row.cells, kept)
	}
	return b
}

func pick[T any](all []T, positions []int) []T {
	return lists.Map(positions, func(at int) T { return all[at] })
}

// opensSection reports whether a row is the first under its heading.
func (b block) opensSection(i int) bool {
	return b.rows[i].heading != "" && (i == 0 || b.rows[i-1].heading != b.rows[i].heading)
}

// shownLabels leaves out the outer labels that a row shares with the one above.
func (b block) shownLabels(i int) []string {
	labels := slices.Clone(b.rows[i].labels)
	for j := 0; i > 0 && !b.opensSection(i) && j < len(labels)-1 && labels[j] == b.rows[i-1].labels[j]; j++ {
		labels[j] = ""
	}
	return labels
}

// A span is a label over some columns.
type span struct {
	label        string
	first, width int
}

// header returns the lines of the columns' labels, from the outermost to the innermost.
func (b block) header() [][]span {
	lines := make([][]span, len(b.columns[0]))
	for level := range lines {
		for j, labels := range b.columns {
			if j > 0 && level < len(lines)-1 && slices.Equal(labels[:level+1], b.columns[j-1][:level+1]) {
				lines[level][len(lines[level])-1].width++
			} else {
				lines[level] = append(lines[level], span{labels[level], j, 1})
			}
		}
	}
	return lines
}
