package ordinal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxColumns = 1000

// A Design is a model's data, collapsed into cells: rows that agree on every
// predictor. Cells are in an order that does not depend on the order of the rows.
type Design struct {
	Response Variable
	Cells    []Cell
	// Weights, if set, say how many observations each row stands for.
	Weights []float64
	Fixed   []Column // without the intercept
	Random  []Block

	predictors map[string]*Variable
}

// A Cell lists rows that differ at most in the response, in ascending order of it.
type Cell []int32

// A Column is a product of numeric variables and of indicators of factor levels.
type Column struct {
	Name  string // as R would name it
	parts []part
}

type part struct {
	*Variable
	level int32
}

// A Block is a random term: one vector of effects for each level of a group.
type Block struct {
	Group   string
	Levels  int
	Level   []int32 // for each cell
	Columns []Column
}

// NewDesign returns the design of a formula. Rows that differ in one of the extra
// variables are kept in different cells.
func NewDesign(f Formula, data []Variable, extra ...string) (*Design, error) {
	d := &Design{predictors: map[string]*Variable{}}
	var sortKeys []*Variable
	for i, name := range Term(f.Variables()).with(extra) {
		column, asFactor := Unwrap(name)
		at := slices.IndexFunc(data, func(v Variable) bool { return v.Name == column })
		if at < 0 {
			return nil, fmt.Errorf("the data have no variable %s", column)
		}
		v := data[at]
		v.Name = name
		if asFactor {
			v = v.AsFactor()
		}
		switch {
		case len(v.Codes) == 0:
			return nil, errors.New("there are no observations")
		case i == 0:
			d.Response = v
		case len(v.Codes) != len(d.Response.Codes):
			return nil, fmt.Errorf("%s has %d values, and the response %d", name, len(v.Codes), len(d.Response.Codes))
		default:
			d.predictors[name], sortKeys = &v, append(sortKeys, &v)
		}
	}
	d.Cells = partition(sortedRows(append(slices.Clip(sortKeys), &d.Response)), sortKeys)

	var err error
	if d.Fixed, err = d.columns(f.Fixed, true); err != nil {
		return nil, err
	}
	for _, term := range f.Random {
		block, err := d.block(term)
		if err != nil {
			return nil, err
		}
		d.Random = append(d.Random, block)
	}
	return d, nil
}

// sortedRows orders all rows by the keys, in linear time.
func sortedRows(keys []*Variable) []int32 {
	rows := make([]int32, len(keys[0].Codes))
	for i := range rows {
		rows[i] = int32(i)
	}
	return sortRows(rows, keys)
}

func sortRows(rows []int32, keys []*Variable) []int32 {
	sorted := make([]int32, len(rows))
	for _, key := range slices.Backward(keys) {
		next := make([]int32, len(key.Levels)+1)
		for _, row := range rows {
			next[key.Codes[row]+1]++
		}
		for code := range key.Levels {
			next[code+1] += next[code]
		}
		for _, row := range rows {
			sorted[next[key.Codes[row]]] = row
			next[key.Codes[row]]++
		}
		rows, sorted = sorted, rows
	}
	return rows
}

// partition cuts sorted rows wherever a key changes.
func partition(rows []int32, keys []*Variable) (runs []Cell) {
	first := 0
	for i := 1; i <= len(rows); i++ {
		if i == len(rows) || slices.ContainsFunc(keys, func(v *Variable) bool { return v.Codes[rows[i]] != v.Codes[rows[first]] }) {
			runs, first = append(runs, rows[first:i]), i
		}
	}
	return runs
}

// columns codes terms as R does: a factor drops its first level, unless the
// rest of its term is missing from the model.
func (d *Design) columns(list []Term, intercept bool) ([]Column, error) {
	var all []Column
	for i, term := range list {
		columns := []Column{{}}
		for j, name := range term {
			v, rest := d.predictors[name], slices.Delete(slices.Clone(term), j, j+1)
			first, end := 0, len(v.Levels)
			switch {
			case !v.IsFactor():
				end = 1
			case len(rest) == 0 && !intercept:
				intercept = true // this factor's indicators take its place
			case len(rest) == 0, slices.ContainsFunc(list[:i], rest.within):
				first = 1
			}
			if len(all)+len(columns)*(end-first) > maxColumns {
				return nil, fmt.Errorf("with %s (%d levels) the model has over %d coefficients; use it as a random term, or correct the text in it if it should be numeric",
					name, len(v.Levels), maxColumns)
			}
			var product []Column
			for level := first; level < end; level++ {
				for _, c := range columns {
					product = append(product, c.times(part{v, int32(level)}))
				}
			}
			columns = product
		}
		all = append(all, columns...)
	}
	return all, nil
}

func (c Column) times(p part) Column {
	name := p.Name
	if p.IsFactor() {
		name += p.Levels[p.level]
	}
	return Column{strings.TrimPrefix(c.Name+":"+name, ":"), append(slices.Clip(c.parts), p)}
}

// At returns the column's value in a cell.
func (c Column) At(cell Cell) float64 {
	x := 1.0
	for _, p := range c.parts {
		if code := p.Codes[cell[0]]; !p.IsFactor() {
			x *= p.Values[code]
		} else if code != p.level {
			return 0
		}
	}
	return x
}

// IsIndicator reports whether the column holds only 0 and 1.
func (c Column) IsIndicator() bool {
	return !slices.ContainsFunc(c.parts, func(p part) bool { return !p.IsFactor() })
}

func (d *Design) block(term RandomTerm) (Block, error) {
	b := Block{Group: strings.Join(term.Group, ":")}
	slopes, err := d.columns(term.Slopes, term.Intercept)
	if err != nil {
		return b, err
	}
	if term.Intercept {
		b.Columns = []Column{{Name: "(Intercept)"}}
	}
	b.Columns = append(b.Columns, slopes...)

	var keys []*Variable
	for _, name := range term.Group {
		keys = append(keys, d.predictors[name])
	}
	leaders, levelOf := make([]int32, len(d.Cells)), make([]int32, len(d.Response.Codes))
	for i, cell := range d.Cells {
		leaders[i] = cell[0]
	}
	for level, rows := range partition(sortRows(leaders, keys), keys) {
		for _, row := range rows {
			levelOf[row] = int32(level)
		}
		b.Levels++
	}
	for _, cell := range d.Cells {
		b.Level = append(b.Level, levelOf[cell[0]])
	}
	return b, nil
}

// Predictor returns a variable of the design by name, or nil. A plain name also
// finds factor(name).
func (d *Design) Predictor(name string) *Variable {
	if v := d.predictors["factor("+name+")"]; v != nil {
		return v
	}
	return d.predictors[name]
}
