package claims

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"trolley/pipeline/lists"
)

// A Growth is two looks in a row, as shares of the whole design.
type Growth struct{ Before, Now float64 }

// Observed returns the estimate of each of the claim's parts, by its name.
func (c Case) Observed() map[string]Estimate {
	estimates := map[string]Estimate{}
	for _, part := range c.Parts {
		estimates[part.Name] = part.Estimate(AsObserved)
	}
	return estimates
}

// An Outlook is what the rest of a design may do for a claim.
type Outlook struct {
	Replicated, Contradicted float64 // the chances that the whole design gives these verdicts
	// Noise is the share of its variance that the rest would remove, in the part where that is largest.
	Noise float64
}

// OutlookOf looks ahead to the whole design, which is tested at the stand last.
// Before holds the claim's estimates at the look before. How far the units moved since then shows how much
// of the error is noise, which more calls remove. The rest lies between units, and stays.
func OutlookOf(c Case, before map[string]Estimate, growth Growth, last Stand, smallestShare float64) (o Outlook) {
	const outcomes = 40
	courses := lists.Map(c.Parts, func(part Part) course { return courseOf(part, before[part.Name], growth) })
	for _, course := range courses {
		o.Noise = max(o.Noise, 1-course.narrowing*course.narrowing, 1-1/course.moreUnits)
	}
	for outcome := range outcomes {
		luck := distuv.UnitNormal.Quantile((float64(outcome) + 0.5) / outcomes)
		whole := c
		whole.Stand = last
		whole.Parts = lists.Map(courses, func(o course) Part { return o.atTheEnd(luck, c.InLogOdds) })
		switch d := Decide(whole, smallestShare); {
		case d.Verdict == Replicated, d.awaitsUnits(courses):
			o.Replicated += 1.0 / outcomes
		case d.Verdict == Contradicted:
			o.Contradicted += 1.0 / outcomes
		}
	}
	return o
}

// awaitsUnits reports whether a claim has no test yet, for want of units that later looks add.
func (d Decision) awaitsUnits(courses []course) bool {
	for _, o := range courses {
		if o.part.Name == d.Part && o.moreUnits > 1 {
			return d.Reason == TooFewUnits || d.Reason == NoVariance
		}
	}
	return false
}

// A course is how one estimate may change from this look to the whole design.
type course struct {
	part      Part
	drift     float64 // the SD of the change in its value
	narrowing float64 // its standard error then, as a share of today's
	moreUnits float64 // its units then, as a multiple of today's
}

func courseOf(part Part, before Estimate, growth Growth) course {
	now := part.Estimate(AsObserved)
	o := course{part: part, narrowing: 1, moreUnits: 1}
	if now.Units > before.Units {
		o.moreUnits = 1 / growth.Now
	}
	// Within one standard error lie so many of a normal estimate's values.
	low, high := now.Interval(0.6827)
	variance := (high - low) * (high - low) / 4
	if now.isExact() || math.IsNaN(variance) || variance == 0 {
		return o
	}
	removable := variance * (1 - growth.Now) // if all of it is noise
	if moved := sumOfInfluences([]float64{-1, 1}, []Estimate{before, now}); moved != nil && now.Tail == nil && len(now.AlsoOver) == 0 {
		removed := math.Pow(moved.SE(), 2)
		removable = min(removable, removed*(1/growth.Now-1)/(1/growth.Before-1/growth.Now))
	}
	o.drift, o.narrowing = math.Sqrt(removable), math.Sqrt(1-removable/variance)
	return o
}

// atTheEnd returns the part as the whole design would give it, were its value to move by luck times the drift.
func (o course) atTheEnd(luck float64, inLogOdds bool) Part {
	shift := luck * o.drift
	whole := o.part
	whole.Estimate = func(lean Lean) Estimate {
		now := o.part.Estimate(lean)
		e := now
		e.Value += shift
		e.SE *= o.narrowing
		e.DF *= o.moreUnits
		if now.Tail != nil {
			e.Tail = func(truth float64) float64 { return now.Tail(now.Scale.clamp(now.Value + (truth-e.Value)/o.narrowing)) }
		}
		if now.isExact() {
			e.ExactTail = max(math.Pow(now.ExactTail, o.moreUnits), math.SmallestNonzeroFloat64)
		}
		return e
	}
	if inLogOdds {
		whole.Fit = func() Estimate {
			return assess(o.part.Fit(), o.part.Estimate(AsObserved)).following(whole.Estimate(AsObserved))
		}
	}
	return whole
}
