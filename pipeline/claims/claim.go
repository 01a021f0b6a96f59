package claims

import (
	"math"

	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
)

const (
	// FewestUnits is how many items, dilemmas, chapters or runs a verdict needs.
	FewestUnits = 3
	// SmallestEffect is the default smallest effect of interest, as a share of the published effect.
	SmallestEffect = 1.0 / 3
	// LogOdds is the unit of an ordinal model's estimates.
	LogOdds = "log odds"
)

// A Definition is what a claim says, before there are any data.
type Definition struct {
	ID, Statement string
	Hypothesis    Hypothesis
	Published     Cited

	Unit string // of the estimate that decides, such as "points" or "pounds"
	// InLogOdds says that Published is in log odds. The column estimate then comes from each part's Fit.
	InLogOdds bool

	Over   string // what the verdict generalises over, such as "item"
	Fewest int    // how many of those it needs, if not FewestUnits

	// Grows says that the effect may grow as the design goes on, so that no early look can speak against it.
	Grows bool
}

// Evidence is what the data say of a claim.
type Evidence struct {
	// Parts must all hold, or with AnyPart just one. Most claims have one part.
	Parts   []Part
	AnyPart bool
	// WeakerReading, if set, must fail too before the claim is contradicted.
	WeakerReading *Reading

	// Qualify, if set, may qualify a claim that would otherwise be replicated.
	Qualify func(Estimate) *Caveat
	// Insensitive, if set, says why these answers could not have shown a difference.
	// They then show neither an equivalence nor that an effect is too small.
	Insensitive *Caveat
	// Untestable, if set, says why nothing is estimated.
	Untestable *Caveat
	// Withheld, if set, says why the published value measures something else than these data do.
	Withheld string

	// PaperMethod, if set, gives the estimate and the p-value by the paper's own method.
	PaperMethod func() (estimate, p float64)

	// Quantity says what is estimated, where a parameter can change that. Two runs are compared only if it is the same.
	Quantity string
	Method   string // how the parts are estimated
	Formula  string // of the ordinal model that gives the log odds, if any
	Note     string
	Settings map[string]string // for the row's lineage
	From     []lineage.Selector
}

// A Case is a claim with its evidence.
type Case struct {
	Definition
	Evidence
	Model string // in the table claims_by_model
	Stand Stand
}

// A Part is one estimate that a claim needs.
type Part struct {
	Name     string
	Estimate Estimator
	Family   *Family // nil if the paper corrects for no other test
	// Fit gives the same effect in log odds, for a claim that is InLogOdds.
	Fit func() Estimate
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

// Holm returns a family that is corrected by Holm's method.
func Holm(name string, others ...Estimator) *Family {
	return &Family{"Holm over " + name, stats.Holm, others}
}

// BH returns a family that is corrected by Benjamini and Hochberg's method.
func BH(name string, others ...Estimator) *Family {
	return &Family{"BH over " + name, stats.BH, others}
}

// adjusted corrects a p-value for the other tests of the family.
func (f *Family) adjusted(p float64) float64 {
	all := []float64{p}
	for _, other := range f.Others {
		all = append(all, other(AsObserved).P(0))
	}
	return f.Adjust(all)[0]
}

// A Reading is another way to understand a claim.
type Reading struct {
	Name  string // completes "the claim is not contradicted …"
	Parts []Part
}

// A Caveat replaces a verdict's reason and its sentence.
type Caveat struct {
	Reason   Reason
	Sentence string
	Blocks   bool // a replicated claim is then inconclusive
}

// Cited is the paper's figure for a claim. The zero value is for a claim that has none.
type Cited struct {
	value, se float64
	given     bool
	withheld  string
}

// Cite returns a published value with its standard error. Either may be NaN.
func Cite(value, se float64) Cited { return Cited{value: value, se: se, given: true} }

// CitePercent returns a published percentage of n, with its binomial standard error.
func CitePercent(value, n float64) Cited { return Cite(value, math.Sqrt(value*(100-value)/n)) }

// Withheld is for a figure that never compares with ours.
func Withheld(why string) Cited { return Cited{withheld: why} }

// Value is NaN if there is no figure.
func (c Cited) Value() float64 {
	if !c.given {
		return math.NaN()
	}
	return c.value
}

// SE is NaN if the paper gives no way to one.
func (c Cited) SE() float64 {
	if !c.given {
		return math.NaN()
	}
	return c.se
}

// cited returns the figure that these data can be held against.
func (c Case) cited() Cited {
	if c.Withheld != "" {
		return Withheld(c.Withheld)
	}
	return c.Published
}
