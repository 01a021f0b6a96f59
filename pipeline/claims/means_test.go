package claims

import (
	"math"
	"slices"
	"testing"

	"trolley/pipeline/result"
)

func TestMeansRestOnTheCellsOfTheEffect(t *testing.T) {
	t.Parallel()
	answer := func(unit string, term int, value float64) Answer {
		return Answer{Cell: Cell{Model: "m", Unit: unit}, Term: term, Value: value}
	}
	c := Contrast{Terms: Sides("alone", "together"), Answers: []Answer{
		answer("x", 0, 1), answer("x", 0, 2), answer("x", 0, 3), answer("x", 1, 5),
		answer("y", 0, 4), answer("y", 1, 6),
		answer("z", 0, 7), answer("z", 1, math.NaN()), // it lacks a side, so it is in neither mean
	}}
	e := c.OverUnits(AsObserved)
	if got, want := e.Means(), []result.Mean{{Of: "alone", Value: 3}, {Of: "together", Value: 5.5}}; !slices.Equal(got, want) || e.Value != 2.5 {
		t.Errorf("the means are %v, and the effect is %v", got, e.Value)
	}
}

func TestTermsOfOneNameMakeOneMeanAcrossSamples(t *testing.T) {
	t.Parallel()
	c := Contrast{Terms: []Term{{Name: "a", Weight: -0.5}, {Name: "a", Weight: -0.5, Sample: 1}, {Name: "b", Weight: 1, Sample: 2}}}
	for term, values := range [][]float64{{1, 3}, {4, 6, 8}, {9, 11}} {
		for i, value := range values {
			c.Answers = append(c.Answers, Answer{Cell: Cell{Unit: string(rune('p' + i))}, Term: term, Value: value})
		}
	}
	if got, want := c.OverUnits(AsObserved).Means(), []result.Mean{{Of: "a", Value: 4}, {Of: "b", Value: 10}}; !slices.Equal(got, want) {
		t.Errorf("the means are %v", got)
	}
}
