package verdicts

import "math"

// OrdinalValues returns each answer's value under a lean, for a model of whole ratings. A rating cannot
// move part of the way, so where a fifth of each is in doubt, every fifth one moves to the end of its scale.
// The value is NaN where it is missing, or its cell lacks a term.
func (c Contrast) OrdinalValues(lean Lean) []float64 {
	complete := c.completeCells(lean)
	var subtracted, added []Failure
	for _, answer := range c.Answers {
		if c.Terms[answer.Term].Weight < 0 {
			subtracted = append(subtracted, answer.Failure)
		} else {
			added = append(added, answer.Failure)
		}
	}
	ofSubtracted, ofAdded := Doubts(subtracted, added)
	values, owed := make([]float64, len(c.Answers)), make([]float64, len(c.Terms))
	for i, answer := range c.Answers {
		weight, doubt := c.Terms[answer.Term].Weight, ofAdded
		if weight < 0 {
			doubt = ofSubtracted
		}
		values[i] = answer.Value
		owed[answer.Term] += doubt.Share(answer.Failure)
		if lean != AsObserved && owed[answer.Term] >= 0.5 {
			owed[answer.Term]--
			values[i] = lean.Times(weight).End(answer.Scale)
		}
		if !complete[answer.Cell] {
			values[i] = math.NaN()
		}
	}
	return values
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
