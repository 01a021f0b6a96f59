package claims

import (
	"cmp"
	"fmt"
	"math"

	"trolley/pipeline/words"
)

// A trial is one estimate that is held against a claim.
type trial struct {
	Estimate
	fit    *Fitted // nil unless the claim is InLogOdds
	family *Family
	parts  int // of the claim
}

// inPublishedUnit has no test where the unit is log odds, and the fit is not sound.
func (t trial) inPublishedUnit() Estimate {
	if t.fit == nil {
		return t.Estimate
	}
	return t.fit.following(t.Estimate)
}

// judge applies the rules to one estimate.
func (r rules) judge(t trial) Decision {
	e, fewest := t.Estimate, cmp.Or(r.Fewest, FewestUnits)
	switch units := e.unitsInThinnest(); {
	case units == 0:
		return undecided(e, NotTested, NoData, "The observations that this claim needs are absent.")
	case units < fewest:
		return undecided(e, Inconclusive, TooFewUnits,
			fmt.Sprintf("A verdict needs at least %s to compare, and the data have %d.", words.Count(fewest, r.Over), units))
	case !e.hasTest():
		return undecided(e, Inconclusive, NoVariance, "The answers do not vary, so there is no variance to judge the estimate by.")
	}
	var d Decision
	if r.Hypothesis.claimsEffect() {
		d = r.judgeEffect(t)
	} else {
		d = r.judgeAbsence(t)
	}
	if e.isExact() && !e.isPinned(d.Level) && d.Verdict == Inconclusive {
		d.Reason = NoVariance
		d.Sentence = fmt.Sprintf("Every %s gives the same result, but so few can agree by chance.", r.Over)
	}
	return d
}

func (r rules) judgeEffect(t trial) Decision {
	h := r.Hypothesis
	d := Decision{Estimate: t.Estimate, P: t.P(h.bound), AdjustedP: math.NaN()}
	alpha := r.alpha
	if t.family != nil {
		d.AdjustedP, d.Family = t.family.adjusted(d.P), t.family.Name
		// The interval at this level excludes the null just when the adjusted p is below alpha.
		p := max(d.P, 1e-100)
		alpha *= p / t.family.adjusted(p)
	}
	claimed, other := "above", "below"
	if h.kind == below {
		claimed, other = other, claimed
	}

	d.setInterval(1 - alpha/float64(t.parts))
	if h.fallsShort(d.Low, d.High, h.bound) {
		return d.as(Contradicted, Opposite, "lies %s %s, which is the opposite of the claim", other, number(h.bound))
	}

	d.setInterval(1 - 2*r.alpha/float64(t.parts))
	if low, high := t.inPublishedUnit().Interval(d.Level); h.fallsShort(low, high, r.smallest) {
		return d.as(Contradicted, TooSmall, "lies %s %s, the smallest effect of interest", other, r.published(r.smallest))
	}

	d.setInterval(1 - alpha)
	if h.exceeds(d.Low, d.High, h.bound) {
		return d.as(Replicated, Supported, "lies %s %s", claimed, number(h.bound))
	}
	furthest := d.High
	if h.kind == below {
		furthest = d.Low
	}
	if hasOwnYardstick := !r.InLogOdds && !math.IsNaN(r.smallest); d.isNear(h.bound) && !hasOwnYardstick {
		return d.as(Inconclusive, NearNull, "includes %s, and rules out an effect beyond %s", number(h.bound), amount(furthest, r.Unit))
	}
	return d.as(Inconclusive, WideInterval, "includes %s, and also effects as large as %s", number(h.bound), amount(furthest, r.Unit))
}

// exceeds reports whether a whole interval lies beyond a value, in the claimed direction.
func (h Hypothesis) exceeds(low, high, value float64) bool {
	return h.kind == above && low > value || h.kind == below && high < value
}

// fallsShort reports whether a whole interval lies short of a value.
func (h Hypothesis) fallsShort(low, high, value float64) bool {
	return h.kind == above && high < value || h.kind == below && low > value
}

// nearShare of the largest effect that the scale allows is as good as none: 0.15 points on a scale from 1 to 7.
const nearShare = 0.025

func (d Decision) isNear(null float64) bool {
	reach := nearShare * (d.Estimate.Scale.High - null)
	return null-reach <= d.Low && d.High <= null+reach
}

// judgeAbsence makes a one-sided test against each margin. At 5%, that is the 90% interval.
func (r rules) judgeAbsence(t trial) Decision {
	h := r.Hypothesis
	d := Decision{Estimate: t.Estimate, AdjustedP: math.NaN()}
	tested, margin := t.Estimate, number(h.bound)
	if h.inLogOdds {
		tested, margin = t.inPublishedUnit(), r.published(h.bound)
	}
	if !tested.hasTest() {
		d.P = math.NaN()
		d.setInterval(1 - 2*r.alpha)
		d.Verdict, d.Reason = NotTested, NoFit
		d.Sentence = fmt.Sprintf("The margin is in log odds, but %s. As it is, %s; give the margin with `in: points`.",
			cmp.Or(t.fit.Unsound, "the answers do not vary"), d.interval(r.Unit))
		return d
	}

	lowest, place := math.Inf(-1), "below "+margin
	_, d.P = tested.tails(h.bound)
	if h.kind == within {
		lowest, place = -h.bound, "within ±"+margin
		forAbove, _ := tested.tails(lowest)
		d.P = max(d.P, forAbove)
	}

	d.setInterval(1 - 2*r.alpha/float64(t.parts))
	if low, high := tested.Interval(d.Level); low > h.bound || high < lowest {
		return d.as(Contradicted, BeyondMargin, "lies wholly beyond the margin of %s", margin)
	}

	d.setInterval(1 - 2*r.alpha)
	if low, high := tested.Interval(d.Level); low > lowest && high < h.bound {
		return d.as(Replicated, Supported, "lies %s, the margin", place)
	}
	if h.inLogOdds && d.isNear(0) {
		return d.as(Inconclusive, NearNull, "includes the margin of %s, although it runs only from %s to %s",
			margin, number(d.Low), amount(d.High, r.Unit))
	}
	return d.as(Inconclusive, WideInterval, "includes the margin of %s", margin)
}

func (d *Decision) setInterval(level float64) {
	d.Level = level
	d.Low, d.High = d.Estimate.Interval(level)
}

// as gives a verdict. The format says what the interval does.
func (d Decision) as(verdict Verdict, reason Reason, format string, args ...any) Decision {
	d.Verdict, d.Reason = verdict, reason
	d.Sentence = fmt.Sprintf("The %s%% interval %s.", number(100*d.Level), fmt.Sprintf(format, args...))
	return d
}
