package verdicts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/stats"
)

// A Decision is a verdict, with the estimate and the interval that gave it.
type Decision struct {
	Verdict  claims.Verdict
	Reason   Reason
	Sentence string
	Size     Size

	Part             string // of several, the one that decided
	Estimate         Estimate
	Low, High, Level float64
	P, AdjustedP     float64
	Smallest         float64 // the smallest effect of interest, on the estimate's scale; NaN if there is none
	Family           string
}

func (d Decision) isFirm() bool {
	return d.Verdict == claims.Replicated || d.Verdict == claims.Contradicted
}

// Decide judges a claim. smallestShare is the smallest effect of interest, as a share of the published one.
func Decide(c Claim, smallestShare float64) Decision {
	if c.Untestable != nil {
		return undecided(None(), claims.NotTested, c.Untestable.Reason, c.Untestable.Sentence)
	}
	r := rules{c.Hypothesis, c.smallest(smallestShare), c.Unit, cmp.Or(c.Fewest, FewestUnits)}
	d := r.judgeAll(c.Parts)
	for _, check := range c.Checks {
		d = r.check(d, check)
	}
	if d.Verdict == claims.Replicated && c.Qualify != nil {
		if caveat := c.Qualify(d.Estimate); caveat != nil {
			d.Reason, d.Sentence = caveat.Reason, caveat.Sentence
			if caveat.Blocks {
				d.Verdict = claims.Inconclusive
			}
		}
	}
	d.Smallest = r.smallest
	if !math.IsNaN(d.Low) {
		d.Size = sizeOf(d.Estimate, c.Published, c.Hypothesis.direction())
	}
	return d
}

// smallest is NaN unless the paper's figure lies on the claimed side of the null.
func (c Claim) smallest(share float64) float64 {
	h := c.Hypothesis
	if effect := c.Published.Value - h.bound; h.claimsEffect() && share*h.direction()*effect > 0 {
		return h.bound + share*effect
	}
	return math.NaN()
}

// rules are what the judgment of each of a claim's estimates depends on.
type rules struct {
	Hypothesis
	smallest float64
	unit     string
	fewest   int
}

func undecided(e Estimate, verdict claims.Verdict, reason Reason, sentence string) Decision {
	nan := math.NaN()
	return Decision{
		Verdict: verdict, Reason: reason, Sentence: sentence, Estimate: e,
		Low: nan, High: nan, Level: nan, P: nan, AdjustedP: nan, Smallest: nan,
	}
}

// judgeAll is an intersection–union test. Every part must hold, so replicating needs
// no correction. One part is enough to contradict, so that side has Bonferroni's.
func (r rules) judgeAll(parts []Part) Decision {
	if len(parts) == 0 {
		return r.judge(None(), nil, 1)
	}
	var decisions []Decision
	var models []string
	for _, part := range parts {
		d := r.judgePart(part, len(parts))
		d.Part = part.Name
		decisions = append(decisions, d)
		models = union(models, d.Estimate.Models)
	}
	d := slices.MinFunc(decisions, func(a, b Decision) int {
		return cmp.Or(cmp.Compare(precedence(a), precedence(b)), cmp.Compare(r.strength(a), r.strength(b)))
	})
	d.Estimate.Models = models
	return d
}

// precedence is lowest for the part that settles a claim.
func precedence(d Decision) int {
	switch {
	case d.Verdict == claims.Contradicted:
		return 0
	case d.Verdict == claims.NotTested:
		return 1
	case math.IsNaN(d.P):
		return 2
	case d.Verdict == claims.Inconclusive:
		return 3
	}
	return 4
}

// strength is lowest for the part that speaks least for a claim.
func (r rules) strength(d Decision) float64 {
	if r.claimsEffect() && r.direction()*(d.Estimate.Value-r.bound) < 0 {
		return d.P - 2
	}
	return -d.P
}

// judgePart lets a verdict stand only if the doubtful answers cannot overturn it.
func (r rules) judgePart(part Part, parts int) Decision {
	d := r.judge(part.Estimate(AsObserved), part.Family, parts)
	if !d.isFirm() || d.Estimate.Failed == 0 {
		return d
	}
	for _, lean := range r.leansAgainst(d.Verdict) {
		if worst := r.judge(part.Estimate(lean), part.Family, parts); worst.Verdict != d.Verdict {
			d.Verdict, d.Reason = claims.Inconclusive, MissingData
			d.Sentence = fmt.Sprintf("The answers that failed (%d) could overturn the result: at their least favourable, %s.",
				d.Estimate.Failed, worst.interval())
			break
		}
	}
	return d
}

func (r rules) leansAgainst(verdict claims.Verdict) []Lean {
	if r.kind == within {
		return []Lean{Lower, Higher}
	}
	if needsHigh := r.kind == above; needsHigh == (verdict == claims.Replicated) {
		return []Lean{Lower}
	}
	return []Lean{Higher}
}

func (r rules) check(d Decision, check Check) Decision {
	if !d.isFirm() || check.OnlyContradiction && d.Verdict == claims.Replicated {
		return d
	}
	other := r.judgeAll(check.Parts)
	switch {
	case other.Verdict == d.Verdict && check.OnlyContradiction:
		other.Sentence = fmt.Sprintf("Even %s, %s", check.Name, lowerFirst(other.Sentence))
		return other
	case other.Verdict == d.Verdict:
	case other.Reason == MissingData:
		d.Verdict, d.Reason, d.Sentence = claims.Inconclusive, MissingData, other.Sentence
	default:
		d.Sentence = fmt.Sprintf("The claim would be %s, but not %s, where %s.", d.Verdict, check.Name, other.interval())
		d.Verdict, d.Reason = claims.Inconclusive, check.Reason
	}
	return d
}

// judge applies the rules to one estimate, which is one of so many parts.
func (r rules) judge(e Estimate, family *Family, parts int) Decision {
	switch units := e.unitsInThinnest(); {
	case units == 0:
		return undecided(e, claims.NotTested, NoData, "The observations that this claim needs are absent.")
	case units < r.fewest:
		return undecided(e, claims.Inconclusive, TooFewUnits, r.tooFew(units))
	case e.Failure != "":
		return undecided(e, claims.NotTested, NoFit, "The statistical model could not be fitted ("+e.Failure+").")
	case !e.hasTest():
		return undecided(e, claims.Inconclusive, NoVariance, "The answers do not vary, so there is no variance to judge the estimate by.")
	case r.claimsEffect():
		return r.judgeEffect(e, family, parts)
	}
	return r.judgeAbsence(e, parts)
}

func (r rules) judgeEffect(e Estimate, family *Family, parts int) Decision {
	d := Decision{Estimate: e, P: e.P(r.bound), AdjustedP: math.NaN()}
	alpha := claims.Alpha
	if family != nil {
		d.AdjustedP, d.Family = family.adjusted(d.P), family.Name
		// The interval at this level excludes the null just when the adjusted p is below 5%.
		p := max(d.P, 1e-100)
		alpha *= p / family.adjusted(p)
	}
	claimed, other := "above", "below"
	if r.kind == below {
		claimed, other = other, claimed
	}
	if d.setInterval(1 - alpha/float64(parts)); r.fallsShort(d, r.bound) {
		return d.as(claims.Contradicted, Opposite, "lies %s %s, which is the opposite of the claim", other, number(r.bound))
	}
	if d.setInterval(1 - 2*claims.Alpha/float64(parts)); r.fallsShort(d, r.smallest) {
		return d.as(claims.Contradicted, TooSmall, "lies %s %s, the smallest effect of interest", other, number(r.smallest))
	}
	if d.setInterval(1 - alpha); r.exceeds(d, r.bound) {
		return d.as(claims.Replicated, Supported, "lies %s %s", claimed, number(r.bound))
	}
	return d.as(claims.Inconclusive, WideInterval, "is too wide to show an effect, or to rule one out")
}

// exceeds reports whether the whole interval lies beyond a value, in the claimed direction.
func (r rules) exceeds(d Decision, value float64) bool {
	return r.kind == above && d.Low > value || r.kind == below && d.High < value
}

// fallsShort reports whether the whole interval lies short of a value.
func (r rules) fallsShort(d Decision, value float64) bool {
	return r.kind == above && d.High < value || r.kind == below && d.Low > value
}

// judgeAbsence uses the 90% interval, which is a one-sided test at 5% against each margin.
func (r rules) judgeAbsence(e Estimate, parts int) Decision {
	d := Decision{Estimate: e, AdjustedP: math.NaN()}
	lowest, place := math.Inf(-1), "below "+number(r.bound)
	_, d.P = e.tails(r.bound)
	if r.kind == within {
		lowest, place = -r.bound, "within ±"+number(r.bound)
		forAbove, _ := e.tails(lowest)
		d.P = max(d.P, forAbove)
	}
	if d.setInterval(1 - 2*claims.Alpha/float64(parts)); d.Low > r.bound || d.High < lowest {
		return d.as(claims.Contradicted, BeyondMargin, "lies wholly beyond the margin of %s", number(r.bound))
	}
	if d.setInterval(1 - 2*claims.Alpha); d.Low > lowest && d.High < r.bound {
		return d.as(claims.Replicated, Supported, "lies %s, the margin", place)
	}
	return d.as(claims.Inconclusive, WideInterval, "includes the margin of %s", number(r.bound))
}

func (d *Decision) setInterval(level float64) {
	d.Level = level
	d.Low, d.High = d.Estimate.Interval(level)
}

// as gives a verdict. The format says what the interval does.
func (d Decision) as(verdict claims.Verdict, reason Reason, format string, args ...any) Decision {
	d.Verdict, d.Reason = verdict, reason
	d.Sentence = fmt.Sprintf("The %s%% interval %s.", number(100*d.Level), fmt.Sprintf(format, args...))
	return d
}

// adjusted corrects a p-value for the other tests of the family.
func (f *Family) adjusted(p float64) float64 {
	all := []float64{p}
	for _, other := range f.Others {
		all = append(all, other(AsObserved).P(0))
	}
	return f.Adjust(all)[0]
}

// Holm returns a family that is corrected by Holm's method.
func Holm(name string, others ...Estimator) *Family {
	return &Family{"Holm over " + name, stats.Holm, others}
}

// BH returns a family that is corrected by Benjamini and Hochberg's method.
func BH(name string, others ...Estimator) *Family {
	return &Family{"BH over " + name, stats.BH, others}
}
