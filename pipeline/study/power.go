package study

// A PowerSpec is what a study says about its own power analysis. Its keys are those of
// the study's section of params.yaml.
type PowerSpec struct {
	Vary string   // the default grid, as KEY=VALUE,VALUE…
	Null []string // KEY=VALUE, which together plant no effect
	// TrueUnderNull names the claims, such as those of no difference, that hold
	// without any effect, and so have no false positives there. By default they follow from Study.Claims.
	TrueUnderNull []string
	// Realistic are settings, as KEY=VALUE, under which the simulated models answer more like real ones.
	Realistic []string
}

// An Effect ties a claim's estimate to the parameter that plants it.
type Effect struct {
	Claim     string
	Published float64 // NaN if the paper gives no figure
	Parameter string  // a key of the study's section, such as sim.boost
	// Slope is how much the estimate rises, roughly, when the parameter rises by 1.
	// It is 0 if the parameter is the estimate itself.
	Slope float64
	// PointsSlope is the same for the column points, where the estimate is in log odds.
	PointsSlope float64
	// Start is the first value tried, and Low and High are the parameter's limits.
	// They matter only with a slope.
	Start, Low, High float64
	// SD, if set, is the parameter for the effect's SD between units.
	SD string
}
