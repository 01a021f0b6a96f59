package stats

import (
	"math"
)

// An Estimate is a value with its standard error, for Wald tests.
type Estimate struct {
	Value, SE float64
	Note      string // why they are NaN
}

// NotEstimable returns an Estimate that only says why there is none.
func NotEstimable(why string) Estimate { return Estimate{math.NaN(), math.NaN(), why} }

// Z returns the Wald statistic.
func (e Estimate) Z() float64 { return e.Value / e.SE }

// P returns the two-sided p-value.
func (e Estimate) P() float64 { return NormalP(e.Z()) }

// Interval returns the Wald interval at a level such as 0.95.
func (e Estimate) Interval(level float64) (low, high float64) {
	half := math.Sqrt2 * math.Erfinv(level) * e.SE
	return e.Value - half, e.Value + half
}
