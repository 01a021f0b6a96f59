package verdicts

import (
	"math"

	"trolley/pipeline/stats"
)

// A Size says how our effect compares with the published one. It is empty if either is absent.
type Size string

// The sizes.
const (
	Consistent Size = "consistent"
	Smaller    Size = "smaller"
	Larger     Size = "larger"
)

// sizeOf tests the difference at 5%, which is to ask whether our estimate lies in the
// paper's prediction interval. The two margins of error are added in squares, so
// ours need not be symmetric. A figure without a standard error counts as exact.
func sizeOf(e Estimate, published Published, direction float64) Size {
	if math.IsNaN(published.Value) {
		return ""
	}
	theirMargin := 0.0
	if !math.IsNaN(published.SE) {
		_, theirMargin = stats.Estimate{SE: published.SE}.Interval(0.95)
	}
	low, high := e.Interval(0.95)
	gap, ourMargin := e.Value-published.Value, e.Value-low
	if gap < 0 {
		ourMargin = high - e.Value
	}
	switch {
	case math.Abs(gap) <= math.Hypot(ourMargin, theirMargin):
		return Consistent
	case direction*gap > 0:
		return Larger
	}
	return Smaller
}
