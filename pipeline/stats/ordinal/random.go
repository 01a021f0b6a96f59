package ordinal

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/stats"
)

const (
	maxWidth = 20   // random effects that one observation takes part in
	maxWork  = 2e10 // operations for one factorisation
)

// A term is a random term with whitened columns. Its effects are Λu, where u is
// standard normal and Λ is lower triangular. Λ has no bounds: a variance of zero
// is then an ordinary smooth optimum, not the edge of the space.
type term struct {
	Block
	whitening
	firstSlot, firstParameter int
	levelsInData              int // before copies were merged
}

func (t *term) size() int { return len(t.kept) }

// parameter returns the position of Λ[row][column] among all terms' parameters.
func (t *term) parameter(row, column int) int { return t.firstParameter + row*(row+1)/2 + column }

// random is the structure of all random terms. Each cell has width slots, one
// for each effect that it takes part in.
type random struct {
	terms                      []term
	width, effects, parameters int
	effect                     []int32   // by cell and slot
	z                          []float64 // by cell and slot
	pattern                    *sparsePattern
	pairs                      []int32 // by cell, where each pair of its slots is in the pattern

	copies     []float64 // by cell, how many effects the one in copiedSlot stands for; nil if all stand for one
	copiedSlot int
}

// newRandom leaves out, with a warning, whatever the data cannot tell apart.
func newRandom(d *Design, merged copies, warn func(kind Kind, format string, args ...any)) (*random, error) {
	r := new(random)
	for i, block := range d.Random {
		switch {
		case block.Levels == 1:
			warn(SingleLevel, "%s has a single level, so its random term is left out", block.Group)
			continue
		case block.Levels == len(d.Response.Codes):
			warn(RankDeficient, "each level of %s has one observation, so its random term is left out", block.Group)
			continue
		case r.width+len(block.Columns) > maxWidth:
			return nil, fmt.Errorf("the random terms have over %d columns together; simplify them", maxWidth)
		case slices.ContainsFunc(r.terms, func(t term) bool { return sameTerm(t.Block, block) }):
			warn(RankDeficient, "%s groups the observations as an earlier random term does, and is left out", block.Group)
			continue
		}
		t := term{block, whiten(secondMoments(d, block.Columns)), r.width, r.parameters, block.Levels}
		for j, column := range block.Columns {
			if t.aliases[j] != nil {
				warn(RankDeficient, "the random slope %s of %s is a combination of the others, and is left out", column.Name, block.Group)
			}
		}
		if i == merged.block && merged.byCell != nil && t.size() > 0 {
			t.levelsInData = merged.levels
			r.copies, r.copiedSlot = merged.byCell, r.width
		}
		if t.size() > 0 {
			r.terms, r.width, r.parameters = append(r.terms, t), r.width+t.size(), t.parameter(t.size(), 0)
		}
	}
	if r.width == 0 {
		return r, nil
	}
	r.fillSlots(d)
	r.pattern = analysePattern(r.effects, r.effect, r.width)
	if r.pattern.Work() > maxWork {
		return nil, errors.New("the crossed random terms have too many levels; one of them must have fewer than about 3,000")
	}
	r.pairs = make([]int32, 0, len(r.effect)*(r.width+1)/2)
	for effects := range slices.Chunk(r.effect, r.width) {
		for a := range effects {
			for b := range a + 1 {
				r.pairs = append(r.pairs, r.pattern.At(effects[a], effects[b]))
			}
		}
	}
	return r, nil
}

func sameTerm(a, b Block) bool {
	if a.Levels != b.Levels || !slices.EqualFunc(a.Columns, b.Columns, func(x, y Column) bool { return x.Name == y.Name }) {
		return false
	}
	partner := slices.Repeat([]int32{-1}, a.Levels)
	for cell, level := range a.Level {
		if partner[level] >= 0 && partner[level] != b.Level[cell] {
			return false
		}
		partner[level] = b.Level[cell]
	}
	return true
}

func secondMoments(d *Design, columns []Column) [][]float64 {
	moments, row := square(len(columns)), make([]float64, len(columns))
	for _, cell := range d.Cells {
		for j, column := range columns {
			row[j] = column.At(cell)
		}
		for j := range row {
			addScaled(moments[j], row[j]*float64(len(cell))/float64(len(d.Response.Codes)), row)
		}
	}
	return moments
}

func (r *random) fillSlots(d *Design) {
	r.effect, r.z = make([]int32, len(d.Cells)*r.width), make([]float64, len(d.Cells)*r.width)
	for _, t := range r.terms {
		row := make([]float64, len(t.Columns))
		for i, cell := range d.Cells {
			for j, column := range t.Columns {
				row[j] = column.At(cell)
			}
			for j, weights := range t.basis {
				slot := i*r.width + t.firstSlot + j
				r.effect[slot] = int32(r.effects + int(t.Level[i])*t.size() + j)
				r.z[slot] = stats.Dot(weights, row)
			}
		}
		r.effects += t.Levels * t.size()
	}
	for cell, m := range r.copies {
		r.z[cell*r.width+r.copiedSlot] /= math.Sqrt(m)
	}
}

// start returns parameters at which intercepts have an SD of 1, and slopes less.
func (r *random) start() []float64 {
	lambda := make([]float64, r.parameters)
	for _, t := range r.terms {
		for j := range t.size() {
			lambda[t.parameter(j, j)] = 0.5
		}
		lambda[t.firstParameter] = 1
	}
	return lambda
}

// covariance returns the covariance of a term's effects, for its columns as they were given.
func (t *term) covariance(lambda []float64) [][]float64 {
	covariance := square(len(t.Columns))
	for column := range t.size() {
		loading := make([]float64, len(t.Columns))
		for row := column; row < t.size(); row++ {
			addScaled(loading, lambda[t.parameter(row, column)], t.basis[row])
		}
		for j := range loading {
			addScaled(covariance[j], loading[j], loading)
		}
	}
	return covariance
}
