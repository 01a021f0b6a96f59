// Package verdicts is the one procedure that decides whether a paper's claim held.
//
// A study states each Claim: what is claimed, how to estimate it, over which
// unit, and what was published. Decide applies the same rules to all of them, and
// a Report writes the tables. docs/statistics.md gives the rules in prose.
package verdicts

import (
	"math"

	"trolley/pipeline/lineage"
)

const (
	// FewestUnits is how many items, dilemmas, chapters or runs a verdict needs.
	FewestUnits = 3
	// SmallestEffect is the default smallest effect of interest, as a share of the published effect.
	SmallestEffect = 1.0 / 3
)

// A Claim is what a study says about one of its paper's claims.
type Claim struct {
	ID, Statement string
	Model         string // in the table claims_by_model
	Hypothesis    Hypothesis
	Published     Published

	Unit   string // what the verdict generalises over, such as "item"
	Fewest int    // units that the verdict needs, if not FewestUnits

	// Parts must all hold. Most claims have one.
	Parts []Part
	// Checks are other estimates that must agree before a verdict stands.
	Checks []Check
	// Qualify, if set, may qualify a claim that would otherwise be replicated.
	Qualify func(Estimate) *Caveat
	// Untestable, if set, is a sentence that says why nothing is estimated.
	Untestable *Caveat

	// PaperMethod, if set, gives the estimate and the p-value by the paper's own method.
	PaperMethod func() (estimate, p float64)

	Method string // how the parts are estimated
	Note   string
	From   []lineage.Selector
}

// A Part is one estimate that a claim needs.
type Part struct {
	Name     string
	Estimate Estimator
	Family   *Family // nil if the paper corrects for no other test
}

// Only returns the parts of a claim that has just one.
func Only(estimate Estimator, family *Family) []Part {
	return []Part{{Estimate: estimate, Family: family}}
}

// A Family is the other tests that the paper corrects a test for.
type Family struct {
	Name   string
	Adjust func(p []float64) []float64 // such as stats.Holm
	Others []Estimator                 // each is tested against 0
}

// A Check estimates a claim in another way.
type Check struct {
	Name  string // completes "the verdict does not hold …"
	Parts []Part
	// OnlyContradiction marks a weaker reading of the claim. It has no say in
	// replicating the claim, and its estimate is the one that contradicts it.
	OnlyContradiction bool
	Reason            Reason // for a verdict that it overturns
}

// A Caveat replaces a verdict's reason and its sentence.
type Caveat struct {
	Reason   Reason
	Sentence string
	Blocks   bool // the claim is then inconclusive
}

// Published is the paper's figure for a claim.
type Published struct {
	Value, SE float64 // NaN where the paper gives none
	Withheld  string  // why our design measures something else
}

// Figure returns a published value with its standard error, which may be NaN.
func Figure(value, se float64) Published { return Published{Value: value, SE: se} }

// NoFigure is for a claim that the paper makes without a number.
func NoFigure() Published { return Figure(math.NaN(), math.NaN()) }

// Withheld is for a figure that does not compare with ours.
func Withheld(why string) Published { return Published{math.NaN(), math.NaN(), why} }

// Percent returns a published percentage of n, with its binomial standard error.
func Percent(value, n float64) Published { return Figure(value, math.Sqrt(value*(100-value)/n)) }

// A Hypothesis says where a claim puts the true value.
type Hypothesis struct {
	kind  kind
	bound float64
}

type kind int

const (
	above kind = iota
	below
	within
	notAbove
)

// Above claims an effect that lies above its null value.
func Above(null float64) Hypothesis { return Hypothesis{above, null} }

// Below claims an effect that lies below its null value.
func Below(null float64) Hypothesis { return Hypothesis{below, null} }

// Within claims no difference: the value lies within ±margin.
func Within(margin float64) Hypothesis { return Hypothesis{within, margin} }

// NotAbove claims no gain: the value lies below the margin, by any amount.
func NotAbove(margin float64) Hypothesis { return Hypothesis{notAbove, margin} }

func (h Hypothesis) claimsEffect() bool { return h.kind == above || h.kind == below }

// direction is −1 if a larger effect is a lower value, and otherwise 1.
func (h Hypothesis) direction() float64 {
	if h.kind == below {
		return -1
	}
	return 1
}

// A Reason is a fixed code for why a verdict is what it is.
type Reason string

// The reasons. docs/statistics.md lists them by verdict.
const (
	Supported      Reason = "supported"
	ControlRises   Reason = "control-rises"
	Opposite       Reason = "opposite"
	TooSmall       Reason = "too-small"
	BeyondMargin   Reason = "beyond-margin"
	WideInterval   Reason = "wide-interval"
	TooFewUnits    Reason = "too-few-units"
	NoVariance     Reason = "no-variance"
	MissingData    Reason = "missing-data"
	ModelDependent Reason = "model-dependent"
	WeakerReading  Reason = "weaker-reading"
	BaseRate       Reason = "base-rate"
	NoData         Reason = "no-data"
	NoFit          Reason = "no-fit"
	OtherDesign    Reason = "other-design"
)
