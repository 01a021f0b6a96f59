package claims

import (
	"strings"

	"trolley/pipeline/result"
)

// The settings that a claim's row keeps for those who read it.
const (
	// ReasonIfReal keeps the reason that simulated data would have got, as ByTheRule keeps the verdict.
	ReasonIfReal = "reason if real"
	// UnitSD keeps the SD of the units' own effects, in the unit of the column points.
	UnitSD = "sd between units"

	quantitySetting     = "quantity"
	pointsUnitSetting   = "unit of points"
	estimateUnitSetting = "unit of estimate"
	decidedInSetting    = "decided in"
	estimatorSetting    = "estimator"
	sampledSetting      = "also generalises over"
	ruleSetting         = "rule"
	familySetting       = "family of p_adjusted"
)

// beforeFormula parts the test from the formula, in the setting estimator.
const beforeFormula = "; in log odds, "

// A Procedure says in words how a claim was decided. Any part may be empty.
type Procedure struct {
	Test, Rule string
	Family     string // the correction, and the tests that it is over
	Formula    string // of the estimate in log odds
}

// DecidedBy returns the procedure that a claim's row records.
func DecidedBy(claim *result.Row) Procedure {
	settings := claim.Lineage.Settings
	test, formula, _ := strings.Cut(settings[estimatorSetting], beforeFormula)
	if factors := settings[sampledSetting]; factors != "" {
		test += ", widened to a quasi-F test over the levels of " + factors
	}
	return Procedure{Test: test, Rule: settings[ruleSetting], Family: settings[familySetting], Formula: formula}
}

// Columns name where a claim's row holds an effect and its interval.
type Columns struct {
	Value, Low, High string
	Unit             string // "" if the row does not say
}

// EstimateColumns are those in the unit of the published value.
func EstimateColumns(claim *result.Row) Columns {
	return Columns{"estimate", "ci_low", "ci_high", claim.Lineage.Settings[estimateUnitSetting]}
}

// AnswerScaleColumns are those on the scale of the answers. They are the EstimateColumns, unless those are in log odds.
func AnswerScaleColumns(claim *result.Row) Columns {
	if IsInLogOdds(claim) {
		return Columns{"points", "points_low", "points_high", claim.Lineage.Settings[pointsUnitSetting]}
	}
	return EstimateColumns(claim)
}

// DecidingColumns are those that were held against the row's Bounds.
func DecidingColumns(claim *result.Row) Columns {
	if claim.Lineage.Settings[decidedInSetting] == LogOdds {
		return EstimateColumns(claim)
	}
	return AnswerScaleColumns(claim)
}

// SameQuantity reports whether two runs' rows of a claim estimate the same thing.
func SameQuantity(a, b *result.Row) bool {
	return a.Lineage.Settings[quantitySetting] == b.Lineage.Settings[quantitySetting]
}

// IsInLogOdds reports whether a claim's estimate is in log odds, so that its points say something else.
func IsInLogOdds(claim *result.Row) bool { return EstimateColumns(claim).Unit == LogOdds }
