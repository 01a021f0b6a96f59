package claims

import (
	"math"

	"trolley/pipeline/stats"
)

// A Size says how our effect compares with the published one. It is empty if they cannot be compared.
type Size string

// The sizes.
const (
	Consistent Size = "consistent"
	Smaller    Size = "smaller"
	Larger     Size = "larger"
)

// vagueFactor is how many times the published effect our margin of error may be. A wider interval is consistent with anything.
const vagueFactor = 2

// sizeOf tests the difference at 5%, which is to ask whether our estimate lies in the
// paper's prediction interval. The two margins of error are added in squares, so
// ours need not be symmetric. A figure without a standard error counts as exact.
func (c Case) sizeOf(d Decision) (size Size, whyNone string) {
	published, e := c.cited(), d.Estimate
	if math.IsNaN(published.Value()) || math.IsNaN(d.Low) {
		return "", ""
	}
	if d.Fit != nil {
		if d.Fit.Hidden != "" {
			return "", ""
		} else if d.Fit.Unsound != "" {
			return "", d.Fit.Unsound
		}
		e = d.Fit.Estimate
	}
	theirMargin := 0.0
	if !math.IsNaN(published.SE()) {
		_, theirMargin = stats.Estimate{SE: published.SE()}.Interval(0.95)
	}
	low, high := e.Interval(1 - c.Stand.alpha())
	gap, ourMargin := e.Value-published.Value(), e.Value-low
	if gap < 0 {
		ourMargin = high - e.Value
	}
	// A claim of no difference has a published value near 0, so its margin is the yardstick.
	yardstick := math.Abs(published.Value() - c.Hypothesis.bound)
	if !c.Hypothesis.claimsEffect() {
		yardstick = max(c.Hypothesis.bound, math.Abs(published.Value()))
	}
	differ := math.Abs(gap) > math.Hypot(ourMargin, theirMargin)
	switch {
	case differ && c.Hypothesis.direction()*gap > 0:
		return Larger, ""
	case differ:
		return Smaller, ""
	case ourMargin > vagueFactor*yardstick:
		return "", "our margin of error is over twice the effect in question"
	}
	return Consistent, ""
}
