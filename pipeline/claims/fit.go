package claims

import (
	"fmt"
	"math"

	"trolley/pipeline/stats"
)

// Answers that hardly vary within an item fit almost any large number of log odds.
// Beyond these limits, the data do not identify the estimate.
const (
	mostLogOdds       = 10 // for the effect
	mostLogOddsSpread = 5  // for the SD of the units' own estimates
)

// A sound fit tells the same story as the points: their t statistics differ by at most
// mostDisagreement. Any statistic beyond plainEvidence counts as that much.
const (
	mostDisagreement = 1.5
	plainEvidence    = 4
)

// FromFit returns an ordinal model's estimate as a t-test over the units of the same effect in points.
func FromFit(found stats.Estimate, points Estimate) Estimate {
	// Maximum likelihood divides the variance between units by n, and a t-test by n − 1.
	widening := math.Sqrt((points.DF + 1) / points.DF)
	return Estimate{
		Value: found.Value, SE: found.SE * widening, DF: points.DF, Failure: found.Note,
		Units: points.Units, Thinnest: points.Thinnest,
	}
}

// A Fitted is an effect in log odds, held against the same effect in points.
type Fitted struct {
	Estimate
	// Hidden, if set, says why the estimate is not shown.
	Hidden string
	// Unsound, if set, says why no bound in log odds is held against it.
	Unsound string

	points Estimate
}

func assess(fit, points Estimate) Fitted {
	f := Fitted{Estimate: fit, points: points}
	spread := fit.SE * math.Sqrt(float64(points.unitsInThinnest()))
	switch {
	case fit.Failure != "":
		f.Unsound = "the ordinal model could not be fitted (" + fit.Failure + ")"
	case math.IsNaN(fit.Value):
		f.Unsound = "the ordinal model has no estimate"
	case math.Abs(fit.Value) > mostLogOdds, spread > mostLogOddsSpread:
		f.Unsound = "the answers vary too little within items to identify log odds"
	}
	f.Hidden = f.Unsound
	if f.Hidden == "" && fit.Value*points.Value < 0 {
		f.Hidden = fmt.Sprintf("the ordinal model gives %s, which goes against the points", number(fit.Value))
	}
	if agree := math.Abs(evidenceOf(fit)-evidenceOf(points)) <= mostDisagreement; f.Unsound == "" && !agree {
		f.Unsound = "the ordinal model and the points disagree on the strength of the evidence"
	}
	return f
}

// evidenceOf is NaN without a t-test.
func evidenceOf(e Estimate) float64 {
	if !e.hasT() {
		return math.NaN()
	}
	return min(plainEvidence, max(-plainEvidence, e.Value/e.SE))
}

// following returns the estimate in log odds that goes with another one in points, such as after the
// doubtful answers have moved. The two standard errors give the log odds of a point, so nothing is fitted again.
func (f Fitted) following(points Estimate) Estimate {
	if f.Unsound != "" {
		return None()
	}
	logOddsOfAPoint := f.SE / f.points.SE
	moved := f.Estimate
	moved.Value += logOddsOfAPoint * (points.Value - f.points.Value)
	moved.SE = logOddsOfAPoint * points.SE
	return moved
}
