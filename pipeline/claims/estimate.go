package claims

import (
	"math"
	"slices"
	"sync"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// An Estimator estimates a claim, with the doubtful answers treated as lean says.
type Estimator func(lean Lean) Estimate

// Cached returns an Estimator that computes each estimate once. It is safe for concurrent use.
func Cached(estimate Estimator) Estimator {
	byLean := map[Lean]func() Estimate{}
	for _, lean := range []Lean{FarLower, Lower, AsObserved, Higher, FarHigher} {
		byLean[lean] = sync.OnceValue(func() Estimate { return estimate(lean) })
	}
	return func(lean Lean) Estimate { return byLean[lean]() }
}

// A Scale holds the ends of what a value can be. The zero Scale has no ends.
type Scale struct{ Low, High float64 }

func (s Scale) clamp(x float64) float64 {
	if s == (Scale{}) {
		return x
	}
	return min(s.High, max(s.Low, x))
}

// An Estimate is a value with one test, from which its p-value and all its intervals come.
type Estimate struct {
	Value float64 // NaN without data
	// SE and DF give a t-test, unless Tail or ExactTail is set.
	SE, DF float64
	// Tail returns the chance of so high an estimate, were truth the true value.
	// It must rise with truth, and needs a Scale.
	Tail func(truth float64) float64
	// ExactTail is the one-sided p-value against any other value, where all units gave this one.
	ExactTail float64
	Scale     Scale

	Models []string
	Units  int
	// Thinnest counts the units of the smallest sample, where independent samples are compared.
	Thinnest int
	Failed   int // answers that are missing, or took more than one attempt
	// Unanswered names the items that are left out, since neither side has an answer to them.
	Unanswered []string
	AlsoOver   []Sample

	// Influence lets two runs' estimates be compared unit by unit. It may be nil.
	Influence Influence

	// Means gives the means that the value is a contrast of. It may be nil.
	Means func() []result.Mean

	Failure string // why a model could not be fitted
}

// None is the estimate of no data.
func None() Estimate { return Estimate{Value: math.NaN(), SE: math.NaN()} }

func (e Estimate) unitsInThinnest() int {
	if e.Thinnest > 0 {
		return e.Thinnest
	}
	return e.Units
}

// noSpread is the standard error under which values are equal but for rounding.
const noSpread = 1e-10

func (e Estimate) hasTest() bool {
	return !math.IsNaN(e.Value) && (e.Tail != nil || e.isExact() || e.hasT())
}

func (e Estimate) hasT() bool { return e.SE > noSpread && e.DF > 0 }

func (e Estimate) isExact() bool { return e.ExactTail > 0 }

// isPinned reports whether an exact test rejects every other value, at a level such as 0.95.
func (e Estimate) isPinned(level float64) bool { return e.ExactTail < (1-level)/2 }

// unitSD is that of the units' own values, noise included. It is NaN unless they are one sample.
func (e Estimate) unitSD() float64 {
	if e.Thinnest > 0 || !e.hasT() {
		return math.NaN()
	}
	return e.SE * math.Sqrt(float64(e.Units))
}

// tails returns the one-sided p-values for a true value above, and below, the given one.
func (e Estimate) tails(truth float64) (forAbove, forBelow float64) {
	switch {
	case e.Tail != nil:
		tail := e.Tail(truth)
		return tail, 1 - tail
	case e.isExact() && e.Value > truth:
		return e.ExactTail, 1
	case e.isExact() && e.Value < truth:
		return 1, e.ExactTail
	case e.isExact():
		return 1, 1
	}
	t := (e.Value - truth) / e.SE
	return stats.StudentTail(t, e.DF), stats.StudentTail(-t, e.DF)
}

// P returns the two-sided p-value against a null value, or NaN without a test.
func (e Estimate) P(null float64) float64 {
	switch {
	case !e.hasTest():
		return math.NaN()
	case e.Value == null:
		return 1
	}
	return min(1, 2*min(e.tails(null)))
}

// Interval returns the values that the test does not reject, at a level such as 0.95.
func (e Estimate) Interval(level float64) (low, high float64) {
	switch {
	case !e.hasTest():
		return math.NaN(), math.NaN()
	case e.Tail != nil:
		return e.truthWithTail((1 - level) / 2), e.truthWithTail((1 + level) / 2)
	case e.isExact() && e.isPinned(level):
		return e.Value, e.Value
	case e.isExact():
		return e.Scale.clamp(math.Inf(-1)), e.Scale.clamp(math.Inf(1))
	}
	low, high = stats.TTest{Mean: e.Value, SE: e.SE, DF: e.DF}.Interval(level)
	return e.Scale.clamp(low), e.Scale.clamp(high)
}

// truthWithTail inverts Tail by bisection. It returns an end of the scale if Tail does not get there.
func (e Estimate) truthWithTail(tail float64) float64 {
	low, high := e.Scale.Low, e.Scale.High
	switch {
	case e.Tail(low) >= tail:
		return low
	case e.Tail(high) <= tail:
		return high
	}
	for range 60 {
		if middle := (low + high) / 2; e.Tail(middle) < tail {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// Sum returns a weighted sum of independent t estimates, with Satterthwaite's degrees of freedom.
func Sum(weights []float64, estimates []Estimate) Estimate {
	sum := Estimate{Thinnest: math.MaxInt}
	var terms []float64
	var variance, varianceOfVariance float64
	for i, e := range estimates {
		terms = append(terms, weights[i]*e.Value)
		part := weights[i] * weights[i] * e.SE * e.SE
		variance += part
		if part != 0 {
			varianceOfVariance += part * part / e.DF
		}
		sum.Models = union(sum.Models, e.Models)
		sum.Units += e.Units
		sum.Thinnest = min(sum.Thinnest, e.unitsInThinnest())
		sum.Failed += e.Failed
		if e.Failure != "" {
			sum.Failure = e.Failure
		}
	}
	if sum.Thinnest == 0 {
		return None()
	}
	sum.Value = stats.Mean(terms) * float64(len(terms)) // exactly 0 where the terms cancel
	sum.SE = math.Sqrt(variance)
	sum.Influence = sumOfInfluences(weights, estimates)
	sum.DF = variance * variance / varianceOfVariance
	return sum
}

// union returns the sorted names that are in either list.
func union(a, b []string) []string { return lists.SortedDistinct(slices.Concat(a, b)) }
