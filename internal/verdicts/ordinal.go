package verdicts

import (
	"math"

	"trolley/pipeline/stats"
)

// OrdinalValues returns each answer's value under a lean, for a model of whole ratings. A rating cannot
// move part of the way, so where a fifth of each is in doubt, every fifth one moves to the end of its scale.
// The value is NaN where it is missing, or its cell lacks a term.
func (c Contrast) OrdinalValues(lean Lean) []float64 {
	complete, doubts := c.completeCells(lean), c.doubts()
	values, owed := make([]float64, len(c.Answers)), make([]float64, len(c.Terms))
	for i, answer := range c.Answers {
		values[i] = answer.Value
		owed[answer.Term] += doubts[answer.Term].Share(answer.Failure)
		if lean != AsObserved && owed[answer.Term] >= 0.5 {
			owed[answer.Term]--
			values[i] = lean.Times(c.Terms[answer.Term].Weight).End(answer.Scale)
		}
		if !complete[answer.Cell] {
			values[i] = math.NaN()
		}
	}
	return values
}

// ByModel returns an Estimator whose value and standard error come from fitting the OrdinalValues.
// Its counts and degrees of freedom are those of OverUnits, and so are the units' relative influences.
func (c Contrast) ByModel(fit func(values []float64) (found stats.Estimate, unitSD float64)) Estimator {
	return Cached(func(lean Lean) Estimate {
		e := c.OverUnits(lean)
		found, unitSD := fit(c.OrdinalValues(lean))
		e.Value, e.Failure, e.UnitSD = found.Value, found.Note, unitSD
		// Maximum likelihood divides the variance between units by n, and a t-test by n − 1.
		e.SE = found.SE * math.Sqrt((e.DF+1)/e.DF)
		e.Scale = Scale{}
		e.Influence = e.Influence.WithSE(e.SE)
		return e
	})
}

// WithSE returns the influences in proportion, so that they add up to a standard error. It is nil if they cannot.
func (in Influence) WithSE(se float64) Influence {
	factor := se / in.SE()
	if !isFinite(factor) {
		return nil
	}
	scaled := Influence{}
	for unit, x := range in {
		scaled[unit] = x * factor
	}
	return scaled
}
