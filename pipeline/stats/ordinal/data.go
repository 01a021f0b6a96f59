package ordinal

import (
	"slices"

	"trolley/pipeline/stats"
)

// A category is a level of the response, with the thresholds on either side of
// it. At the ends of the scale one of them is −1.
type category struct {
	lower, upper int
	weight       float64
}

// A count says how many rows of a cell fall in a category.
type count struct {
	category int32
	weight   float64
}

// An entry is a non-zero of the intercept, which is column 0, or a fixed column.
type entry struct {
	column int32
	value  float64
}

// data is a design in the form that the likelihood reads.
//
// The natural parameters are the thresholds, an intercept, and a coefficient for
// each fixed column. The working parameters, which the optimiser sees, are the
// thresholds and the coefficients of whitened columns; basis maps them to the
// natural ones. The intercept is thus not free: it keeps the mean predictor at
// zero, and so the thresholds small.
type data struct {
	n          float64
	thresholds []string
	categories []category
	counts     [][]count // by cell
	entries    [][]entry // by cell; numeric columns have their mean taken off
	shift      []float64 // that mean, by column

	columns whitening // of the intercept, and then the fixed columns
	basis   [][]float64
}

func newData(d *Design, strata *Variable) *data {
	x := new(data)
	x.tally(d, strata)
	x.readColumns(d)

	moments := square(len(d.Fixed) + 1)
	for i, entries := range x.entries {
		share := d.Weight(d.Cells[i]) / x.n
		for _, a := range entries {
			for _, b := range entries {
				moments[a.column][b.column] += share * a.value * b.value
			}
		}
	}
	x.columns = whiten(moments)

	k := len(x.thresholds)
	x.basis = square(k + len(moments))[:k]
	for i := range k {
		x.basis[i][i] = 1
	}
	for _, weights := range x.columns.basis[1:] {
		x.basis = append(x.basis, append(make([]float64, k), weights...))
	}
	return x
}

// tally counts responses by cell. Each stratum gets thresholds of its own,
// between the levels that occur in it.
func (x *data) tally(d *Design, strata *Variable) {
	y, levels := d.Response.Codes, d.Response.Levels
	prefixes, offset := []string{""}, func(Cell) int32 { return 0 }
	if strata != nil {
		prefixes, offset = nil, func(c Cell) int32 { return strata.Codes[c[0]] * int32(len(levels)) }
		for _, level := range strata.Levels {
			prefixes = append(prefixes, level+":")
		}
	}
	x.categories = slices.Repeat([]category{{lower: -1, upper: -1}}, len(prefixes)*len(levels))
	x.counts = make([][]count, len(d.Cells))
	all := make([]count, 0, min(len(y), len(d.Cells)*len(levels)))
	for i, cell := range d.Cells {
		first := len(all)
		for j, row := range cell {
			c := offset(cell) + y[row]
			if len(all) == first || all[len(all)-1].category != c {
				all = append(all, count{category: c})
			}
			weight := d.Weight(cell[j : j+1])
			all[len(all)-1].weight += weight
			x.categories[c].weight += weight
			x.n += weight
		}
		x.counts[i] = all[first:]
	}
	for s, prefix := range prefixes {
		below, stratum := -1, x.categories[s*len(levels):][:len(levels)]
		for level := range stratum {
			if stratum[level].weight == 0 {
				continue
			}
			if below >= 0 {
				stratum[below].upper, stratum[level].lower = len(x.thresholds), len(x.thresholds)
				x.thresholds = append(x.thresholds, prefix+levels[below]+"|"+levels[level])
			}
			below = level
		}
	}
}

func (x *data) readColumns(d *Design) {
	x.shift = make([]float64, len(d.Fixed))
	for j, column := range d.Fixed {
		if column.IsIndicator() {
			continue // left as it is, so that it stays sparse
		}
		// Counted from the first value, so that a constant becomes exactly zero.
		first, sum := column.At(d.Cells[0]), 0.0
		for _, cell := range d.Cells {
			sum += d.Weight(cell) * (column.At(cell) - first)
		}
		x.shift[j] = first + sum/x.n
	}
	all, ends := make([]entry, 0, 2*len(d.Cells)), make([]int, len(d.Cells)+1)
	for i, cell := range d.Cells {
		all = append(all, entry{0, 1})
		for j, column := range d.Fixed {
			if value := column.At(cell) - x.shift[j]; value != 0 {
				all = append(all, entry{int32(j + 1), value})
			}
		}
		ends[i+1] = len(all)
	}
	x.entries = make([][]entry, len(d.Cells))
	for i := range x.entries {
		x.entries[i] = all[ends[i]:ends[i+1]]
	}
}

// gap returns the linear function of the natural parameters that is a threshold
// less the predictor, where the fixed columns have the given values.
func (x *data) gap(threshold int, row []float64) []float64 {
	function := append(make([]float64, len(x.thresholds)), -1)
	function[threshold] = 1
	return append(function, difference(x.shift, row)...)
}

// natural maps working parameters to natural ones.
func (x *data) natural(working []float64) []float64 {
	natural := make([]float64, len(x.basis[0]))
	for i, direction := range x.basis {
		addScaled(natural, working[i], direction)
	}
	return natural
}

// pullBack maps a gradient, or any linear function of the natural parameters,
// to the working ones.
func (x *data) pullBack(working, natural []float64) {
	for i, direction := range x.basis {
		working[i] = stats.Dot(direction, natural)
	}
}

// predictor returns the fixed part of a cell's linear predictor.
func (x *data) predictor(cell int, natural []float64) float64 {
	eta, beta := 0.0, natural[len(x.thresholds):]
	for _, e := range x.entries[cell] {
		eta += e.value * beta[e.column]
	}
	return eta
}
