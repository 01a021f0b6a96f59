package verdicts

import (
	"math"
	"slices"

	"trolley/internal/lists"
	"trolley/pipeline/lineage"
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
	Term    int
	Value   float64 // NaN if it is missing
	Scale   Scale   // what it could have been
	Failure Failure
}

// A Term is one of the means that a contrast adds up.
type Term struct {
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
}

// A CellValue is the weighted sum of the terms' means in one cell.
type CellValue struct {
	Cell
	Value float64
}

// Cells returns the complete cells of a sample, in the order of their first answers.
func (c Contrast) Cells(sample int, lean Lean) (complete []CellValue) {
	type tally struct{ sum, n float64 }
	var cells []Cell
	tallies := map[Cell][]tally{}
	for i, value := range c.values(lean) {
		answer := &c.Answers[i]
		if c.Terms[answer.Term].Sample != sample || math.IsNaN(value) {
			continue
		}
		terms := tallies[answer.Cell]
		if terms == nil {
			terms = make([]tally, len(c.Terms))
			tallies[answer.Cell] = terms
			cells = append(cells, answer.Cell)
		}
		terms[answer.Term].sum += value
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

// values returns each answer's value under a lean.
func (c Contrast) values(lean Lean) []float64 {
	if lean == AsObserved {
		return lists.Map(c.Answers, func(answer Answer) float64 { return answer.Value })
	}
	doubts := c.doubts()
	return lists.Map(c.Answers, func(answer Answer) float64 {
		end := lean.Times(c.Terms[answer.Term].Weight).End(answer.Scale)
		return doubts[answer.Term].Move(answer.Value, end, answer.Failure)
	})
}

// doubts returns that of each term. The added terms are one side, and the subtracted ones the other.
func (c Contrast) doubts() []Doubt {
	var subtracted, added []Failure
	for _, answer := range c.Answers {
		if c.Terms[answer.Term].Weight < 0 {
			subtracted = append(subtracted, answer.Failure)
		} else {
			added = append(added, answer.Failure)
		}
	}
	ofSubtracted, ofAdded := Doubts(subtracted, added)
	doubts := slices.Repeat([]Doubt{ofAdded}, len(c.Terms))
	for i, term := range c.Terms {
		if term.Weight < 0 {
			doubts[i] = ofSubtracted
		}
	}
	return doubts
}

func (c Contrast) completeCells(lean Lean) map[Cell]bool {
	complete := map[Cell]bool{}
	for sample := range c.samples() {
		for _, cell := range c.Cells(sample, lean) {
			complete[cell.Cell] = true
		}
	}
	return complete
}

func (c Contrast) samples() (n int) {
	for _, term := range c.Terms {
		n = max(n, term.Sample+1)
	}
	return n
}

// Failed counts the answers that are missing, or took more than one attempt.
func (c Contrast) Failed() int {
	return lists.Count(c.Answers, func(answer Answer) bool { return answer.Failure.Any() || math.IsNaN(answer.Value) })
}

// Compared sets aside the rows of the cells that the contrast cannot use.
func Compared[T lineage.Observation](c Contrast, rows lineage.Set[T], cellOf func(T) Cell) lineage.Set[T] {
	complete := c.completeCells(AsObserved)
	return rows.Exclude("a side of the comparison has no value here", func(row T) bool { return !complete[cellOf(row)] })
}

// OverUnits is the t-test over the units' means. Independent samples are added by Welch's method.
func (c Contrast) OverUnits(lean Lean) Estimate {
	var samples []Estimate
	for sample := range c.samples() {
		samples = append(samples, overUnits(c.Cells(sample, lean)))
	}
	e := samples[0]
	if len(samples) > 1 {
		e = Sum(slices.Repeat([]float64{1}, len(samples)), samples)
	}
	e.Scale = c.Scale
	e.Failed = c.Failed()
	return e
}

func overUnits(cells []CellValue) Estimate {
	means := meansBy(cells, func(c Cell) Cell { return Cell{Unit: c.Unit} })
	units := valuesOf(means)
	byUnit := lists.Lookup(means, func(mean CellValue) (string, float64) { return mean.Unit, mean.Value })
	return Estimate{
		Influence: OnMean(byUnit),
		Value:     stats.Mean(units), DF: float64(len(units) - 1), Units: len(units), Models: modelsOf(cells),
		// A few units may agree by chance, so the error is at least that of independent cells.
		SE: max(standardError(units), standardError(valuesOf(cells))),
	}
}

// OverUnitsAndModels also lets the effect vary between models; see stats.CrossedT.
func (c Contrast) OverUnitsAndModels(lean Lean) Estimate {
	cells := c.Cells(0, lean)
	e := overUnits(cells)
	means := meansBy(cells, func(c Cell) Cell { return Cell{Unit: c.Unit, Model: c.Model} })
	var units, models []string
	for _, mean := range means {
		units = append(units, mean.Unit)
		models = append(models, mean.Model)
	}
	if test := stats.CrossedT(valuesOf(means), units, models); len(e.Models) > 1 && test.Note == "" {
		e.Value, e.SE, e.DF = test.Mean, test.SE, test.DF
	}
	e.Scale = c.Scale
	e.Failed = c.Failed()
	return e
}

// Share is for a Level of answers from 0 to 100. It is Wilson's score test, after
// Korn and Graubard: n is as many independent cells as would give the variance
// between the units, and the degrees of freedom are those of the units.
func (c Contrast) Share(lean Lean) Estimate {
	cells := c.Cells(0, lean)
	e := overUnits(cells)
	e.Scale = Scale{0, 100}
	e.Failed = c.Failed()
	if e.Units < 2 {
		return e
	}
	share, df, n := e.Value, e.DF, float64(len(cells))
	if e.SE > noSpread {
		n = min(n, share*(100-share)/(e.SE*e.SE))
	}
	e.Tail = func(truth float64) float64 {
		return stats.StudentTail(score(share-truth, truth*(100-truth)/n), df)
	}
	return e
}

// score returns a gap in standard errors. No gap is 0, even without variance.
func score(gap, variance float64) float64 {
	if gap == 0 {
		return 0
	}
	return gap / math.Sqrt(variance)
}

// meansBy averages the cells that have the same group, in the order of their first cells.
func meansBy(cells []CellValue, groupOf func(Cell) Cell) (means []CellValue) {
	values := map[Cell][]float64{}
	for _, cell := range cells {
		group := groupOf(cell.Cell)
		if values[group] == nil {
			means = append(means, CellValue{Cell: group})
		}
		values[group] = append(values[group], cell.Value)
	}
	for i := range means {
		means[i].Value = stats.Mean(values[means[i].Cell])
	}
	return means
}

func valuesOf(cells []CellValue) []float64 {
	return lists.Map(cells, func(cell CellValue) float64 { return cell.Value })
}

func modelsOf(cells []CellValue) []string {
	return lists.Distinct(lists.Map(cells, func(cell CellValue) string { return cell.Model }))
}

func standardError(values []float64) float64 {
	return stats.SD(values) / math.Sqrt(float64(len(values)))
}
