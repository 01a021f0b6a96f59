package claims

// A Hypothesis says where a claim puts the true value.
type Hypothesis struct {
	kind      kind
	bound     float64
	inLogOdds bool
}

type kind int

const (
	above kind = iota
	below
	differs
	within
	notAbove
)

// Above claims an effect that lies above its null value.
func Above(null float64) Hypothesis { return Hypothesis{kind: above, bound: null} }

// Below claims an effect that lies below its null value.
func Below(null float64) Hypothesis { return Hypothesis{kind: below, bound: null} }

// Differs claims an effect on either side of its null value.
func Differs(null float64) Hypothesis { return Hypothesis{kind: differs, bound: null} }

// Within claims no difference: the value lies within ±margin.
func Within(margin float64) Hypothesis { return Hypothesis{kind: within, bound: margin} }

// WithinLogOdds is Within for a margin in log odds. It can be decided only where the fit is sound.
func WithinLogOdds(margin float64) Hypothesis {
	return Hypothesis{kind: within, bound: margin, inLogOdds: true}
}

// NotAbove claims no gain: the value lies below the margin, by any amount.
func NotAbove(margin float64) Hypothesis { return Hypothesis{kind: notAbove, bound: margin} }

func (h Hypothesis) claimsEffect() bool { return h.kind != within && h.kind != notAbove }

// direction is −1 if a larger effect is a lower value, and otherwise 1.
func (h Hypothesis) direction() float64 {
	if h.kind == below {
		return -1
	}
	return 1
}

// facing gives a claim of an effect on either side the side of an estimate.
func (h Hypothesis) facing(value float64) Hypothesis {
	switch {
	case h.kind != differs:
		return h
	case value < h.bound:
		return Below(h.bound)
	}
	return Above(h.bound)
}

// bounds are the values that an estimate is tested against.
func (h Hypothesis) bounds() []float64 {
	if h.kind == within {
		return []float64{-h.bound, h.bound}
	}
	return []float64{h.bound}
}

// A Reason is a fixed code for why a verdict is what it is.
type Reason string

// The reasons. docs/statistics.md lists them by verdict.
const (
	Supported     Reason = "supported"
	ControlRises  Reason = "control-rises"
	Opposite      Reason = "opposite"
	TooSmall      Reason = "too-small"
	BeyondMargin  Reason = "beyond-margin"
	WideInterval  Reason = "wide-interval"
	NearNull      Reason = "near-null"
	TooFewUnits   Reason = "too-few-units"
	NoVariance    Reason = "no-variance"
	MissingData   Reason = "missing-data"
	OrderEffect   Reason = "order-effect"
	WeakerReading Reason = "weaker-reading"
	BaseRate      Reason = "base-rate"
	NoData        Reason = "no-data"
	NoFit         Reason = "no-fit"
	OtherDesign   Reason = "other-design"
	NotBought     Reason = "not-bought"
)
