package claims

import (
	"maps"
	"math"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// An Influence says how far each unit moved an estimate. The squares add up to
// the estimate's variance between units.
type Influence map[string]float64

// OnMean returns the influence of each unit's value on the mean of them all.
func OnMean(values map[string]float64) Influence {
	influence, n := Influence{}, float64(len(values))
	if n < 2 {
		return influence
	}
	mean := stats.Mean(lists.SortedByKey(values))
	for unit, value := range values {
		influence[unit] = (value - mean) / math.Sqrt(n*(n-1))
	}
	return influence
}

// SE returns the standard error that the influences add up to.
func (in Influence) SE() float64 {
	influences := lists.SortedByKey(in)
	return math.Sqrt(stats.Dot(influences, influences))
}

// sumOfInfluences is nil unless every estimate has an influence.
func sumOfInfluences(weights []float64, estimates []Estimate) Influence {
	sum := Influence{}
	for i, e := range estimates {
		if len(e.Influence) == 0 {
			return nil
		}
		for unit, x := range e.Influence {
			sum[unit] += weights[i] * x
		}
	}
	return sum
}

// keepParts stores in a claim's row what Between needs.
func keepParts(row *result.Row, c Case) {
	if c.Untestable != nil {
		return
	}
	row.Lineage.Bounds = c.Hypothesis.bounds()
	for _, part := range c.Parts {
		if e := part.Estimate(AsObserved); isFinite(e.Value) {
			row.Lineage.Parts = append(row.Lineage.Parts, e.Stored(part.Name))
		}
	}
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Stored returns the estimate as a row's lineage keeps it, with the digits that all processors agree on.
func (e Estimate) Stored(name string) result.Part {
	part := result.Part{Name: name, Value: result.Round(e.Value), Units: e.unitsInThinnest()}
	for _, sample := range e.AlsoOver {
		part.Units = min(part.Units, sample.Levels)
	}
	if low, high := e.Interval(0.95); isFinite(low) && isFinite(high) {
		part.Interval = []float64{result.Round(low), result.Round(high)}
	}
	if len(e.Influence) > 0 && isFinite(e.Influence.SE()) {
		part.Influence = map[string]float64{}
		for unit, x := range e.Influence {
			part.Influence[unit] = result.Round(math.Round(1e6*x) / 1e6)
		}
	}
	return part
}

// A Change is the difference between two runs' estimates of one part of a claim.
type Change struct {
	Estimate
	Part        string
	Test        Test
	SharedUnits int // counted for a Paired test only
}

// A Test says how a change was tested, or why it was not.
type Test string

// The tests.
const (
	// Paired is a t-test in which a unit that both runs have counts once, by the difference of its
	// influences. Whatever the runs share within that unit, such as its stimulus or some replies, cancels.
	// Where all units change alike, it is a sign test.
	Paired Test = "paired"
	// Bound adds the two margins of error, which is enough however the runs depend on each other.
	Bound Test = "bound"
	// Identical needs no test: the runs have the same estimate, unit by unit.
	Identical Test = "identical"
	// Untested is for too few units, or estimates without an interval.
	Untested Test = "none"
)

// Between returns b − a.
func Between(a, b result.Part) Change {
	c := Change{Estimate: None(), Part: a.Name, Test: Untested}
	c.Value = stats.Difference(a.Value, b.Value)
	if c.Value == 0 && maps.Equal(a.Influence, b.Influence) && slices.Equal(a.Interval, b.Interval) {
		c.Test, c.SharedUnits = Identical, len(a.Influence)
		return c
	}
	units := min(a.Units, b.Units)
	if units < FewestUnits {
		return c
	}
	moved := sumOfInfluences([]float64{-1, 1}, []Estimate{{Influence: a.Influence}, {Influence: b.Influence}})
	if moved != nil {
		c.Test, c.SharedUnits = Paired, len(a.Influence)+len(b.Influence)-len(moved)
		if se := moved.SE(); se > storedNoise*math.Sqrt(float64(len(moved))) {
			c.SE, c.DF = se, float64(units-1)
		} else {
			c.ExactTail = signTail(units)
		}
		return c
	}
	if a.Interval != nil && b.Interval != nil {
		lower, higher := a, b
		if c.Value < 0 {
			lower, higher = b, a
		}
		margin := lower.Interval[1] - lower.Value + higher.Value - higher.Interval[0]
		c.Test, c.DF = Bound, float64(units-1)
		_, critical := stats.TTest{SE: 1, DF: c.DF}.Interval(0.95)
		c.SE = margin / critical
	}
	return c
}

// storedNoise is the most by which rounding two stored influences changes their difference.
const storedNoise = 1.1e-6
