package claims

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// A Cell is where answers are compared with each other. Whatever is the same
// within a cell, such as a model's or a judge's level, cancels there.
type Cell struct {
	Model, Unit string
	// Name and Rep tell the cells of one model and unit apart.
	Name string
	Rep  int
}

// An Answer is one value of a term in a cell.
type Answer struct {
	Cell    Cell
	Item    string // the stimulus, if the cell's unit has several
	Term    int
	Value   float64 // NaN if it is missing
	Scale   Scale   // what it could have been
	Failure Failure
}

// A Term is one of the means that a contrast adds up.
type Term struct {
	// Name, if set, completes "the mean for …". Terms with the same name are reported as one mean.
	Name   string
	Weight float64
	// Sample, from 0, tells independent samples apart. The terms of one sample share their cells.
	Sample int
}

// Difference returns the terms of b − a, which are numbered 0 for a and 1 for b.
func Difference() []Term { return []Term{{Weight: -1}, {Weight: 1}} }

// Level returns the one term of a plain mean.
func Level() []Term { return []Term{{Weight: 1}} }

// A Contrast is a weighted sum of means. Only the cells that have all terms of their
// sample count. Its methods OverUnits, OverUnitsAndModels and Share are Estimators.
type Contrast struct {
	Terms   []Term
	Answers []Answer
	Scale   Scale // of the result
	// Sampled lists the factors that OverUnits generalises over, besides the units.
	Sampled []SampledFactor
	// UnlikeSides says that the sides ask in different ways, so that even without an effect their answers have other ranges.
	UnlikeSides bool
}

// A CellValue is the weighted sum of the terms' means in one cell.
type CellValue struct {
	Cell
	Value float64
}

// Samples returns the complete cells of each sample, in the order of their first answers.
func (c Contrast) Samples(lean Lean) (samples [][]CellValue) {
	answers, count := c.leaning(lean), 0
	for _, term := range c.Terms {
		count = max(count, term.Sample+1)
	}
	for sample := range count {
		samples = append(samples, c.completeCells(answers, sample))
	}
	return samples
}

func (c Contrast) completeCells(answers []Answer, sample int) (complete []CellValue) {
	type tally struct{ sum, n float64 }
	var cells []Cell
	tallies := map[Cell][]tally{}
	for _, answer := range answers {
		if c.Terms[answer.Term].Sample != sample || math.IsNaN(answer.Value) {
			continue
		}
		terms := tallies[answer.Cell]
		if terms == nil {
			terms = make([]tally, len(c.Terms))
			tallies[answer.Cell] = terms
			cells = append(cells, answer.Cell)
		}
		terms[answer.Term].sum += answer.Value
		terms[answer.Term].n++
	}
	for _, cell := range cells {
		var gains, losses float64
		for i, t := range tallies[cell] {
			if term := c.Terms[i]; term.Sample == sample {
				gains += max(term.Weight, 0) * t.sum / t.n
				losses -= min(term.Weight, 0) * t.sum / t.n
			}
		}
		if value := stats.Difference(losses, gains); !math.IsNaN(value) {
			complete = append(complete, CellValue{cell, value})
		}
	}
	return complete
}

// Failed counts the answers that are missing, took more than one attempt, or were restated on a side with an excess of those.
func (c Contrast) Failed() int {
	ofSubtracted, ofAdded := c.restatedInDoubt(c.Answers)
	return lo.CountBy(c.Answers, func(a Answer) bool {
		hasExcess := ofAdded > 0
		if c.Terms[a.Term].Weight < 0 {
			hasExcess = ofSubtracted > 0
		}
		return a.Failure.Any() || math.IsNaN(a.Value) || hasExcess && a.Failure.Restated > 0
	})
}

// Compared sets aside the rows of the cells that the contrast cannot use.
func Compared[T lineage.Observation](c Contrast, rows lineage.Set[T], cellOf func(T) Cell) lineage.Set[T] {
	complete := lists.Set(slices.Concat(c.Samples(AsObserved)...), func(cell CellValue) Cell { return cell.Cell })
	return rows.Exclude("a side of the comparison has no value here", func(row T) bool { return !complete[cellOf(row)] })
}
