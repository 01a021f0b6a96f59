package claims

import (
	"fmt"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// A Declaration is all that a study says about one claim. The verdicts, the warnings
// of `trolley plan` and the effects of `trolley power` derive from a list of them.
// Design and Data are the study's own types, for what will be asked and what was answered.
type Declaration[Design, Data any] struct {
	Definition
	// Needs lists what a design must have, to decide the claim.
	Needs func(Design) []Need
	// Calls selects those that the claim needs, its controls and its family of tests included. By default it needs all.
	Calls Selection
	// Planted says which parameter gives simulated models this effect. It may be unset.
	Planted Planting
	// TrueUnderNull marks a claim of an effect that holds even where no effect is planted.
	TrueUnderNull bool
	Measure       func(Data) Evidence
	// Adapt, if set, changes the definition where it depends on the data, as a level of chance may.
	Adapt func(*Definition, Data)
}

// Case measures the claim in the data of one model, or with "" of all.
func (d Declaration[Design, Data]) Case(model string, data Data) Case {
	if d.Adapt != nil {
		d.Adapt(&d.Definition, data)
	}
	return Case{Definition: d.Definition, Evidence: d.Measure(data), Model: model}
}

// Cases is Case for each of some claims.
func Cases[Design, Data any](declared []Declaration[Design, Data], model string, data Data) []Case {
	return lists.Map(declared, func(d Declaration[Design, Data]) Case { return d.Case(model, data) })
}

// HoldsUnderNull reports whether the claim is true where no effect is planted, as one of no difference is.
func (d Declaration[Design, Data]) HoldsUnderNull() bool {
	return d.TrueUnderNull || !d.Hypothesis.claimsEffect()
}

// Undecidable says in a sentence why a design cannot decide the claim. It is "" if the design can.
func (d Declaration[Design, Data]) Undecidable(design Design) string {
	if d.Needs == nil {
		return ""
	}
	needs := d.Needs(design)
	if at := slices.IndexFunc(needs, func(n Need) bool { return !n.Met }); at >= 0 {
		return fmt.Sprintf("The design cannot decide the claim %s: it needs %s.", d.ID, needs[at].Text)
	}
	return ""
}

// A Need is something that a claim needs of a design, whatever the models answer.
type Need struct {
	Met  bool
	Text string // completes "it needs …"
}

// AtLeast needs a number of things, of which the design has so many.
func AtLeast(need int, noun string, have int) Need {
	return Need{have >= need, fmt.Sprintf("at least %s, and the design has %d", words.Count(need, noun), have)}
}

// A Planting ties a claim's estimate to the parameter that plants it in simulated models.
type Planting struct {
	Parameter string // a key of the study's section, such as sim.boost
	// Slope is how much the estimate rises, roughly, when the parameter rises by 1.
	// It is 0 if the parameter is the estimate itself.
	Slope float64
	// PointsSlope is the same for the column points, where the estimate is in log odds.
	PointsSlope float64
	// Start is the first value tried, and Low and High are the parameter's limits.
	// They matter only with a slope.
	Start, Low, High float64
	// SD, if set, is the parameter for the effect's SD between units.
	SD string
}
