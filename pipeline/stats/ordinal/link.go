package ordinal

import "math"

// With the logistic distribution F, the chance of a category between the
// thresholds θₗ and θᵤ factorises:
//
//	F(θᵤ − η) − F(θₗ − η) = F(θᵤ − η) · (1 − F(θₗ − η)) · (1 − exp(θₗ − θᵤ))
//
// So there is no cancellation, the last factor does not depend on the cell, and
// a cell needs one exponential for all its categories.

// reach bounds thresholds and predictors, so that no product of exponentials overflows.
const reach = 300

// bounds holds exp(θₗ) and exp(−θᵤ) for a category. An open end gives 0.
type bounds struct{ lower, upper float64 }

// setBounds fills in each category's bounds. It returns the part of the negative
// log-likelihood that the last factor gives, and adds its gradient; +Inf means
// that the thresholds are out of order.
func (x *data) setBounds(all []bounds, theta, gradient []float64) float64 {
	if !(largest(theta[:len(x.thresholds)]) < reach) {
		return math.Inf(1)
	}
	sum := 0.0
	for i, c := range x.categories {
		all[i] = (bounds{})
		if c.lower >= 0 {
			all[i].lower = math.Exp(theta[c.lower])
		}
		if c.upper >= 0 {
			all[i].upper = math.Exp(-theta[c.upper])
		}
		if c.lower >= 0 && c.upper >= 0 {
			gap := theta[c.upper] - theta[c.lower]
			if gap <= 0 {
				return math.Inf(1)
			}
			sum -= c.weight * math.Log(-math.Expm1(-gap))
			slope := c.weight / math.Expm1(gap)
			gradient[c.upper] -= slope
			gradient[c.lower] += slope
		}
	}
	return sum
}

func boundedExp(eta float64) float64 { return math.Exp(max(-reach, min(reach, eta))) }

// tails returns the chances of falling below and above a category, their
// derivatives by its thresholds, and the reciprocal of the first two factors.
// rising and falling are exp(η) and exp(−η).
func (b bounds) tails(rising, falling float64) (below, above, lowerDensity, upperDensity, reciprocal float64) {
	s, t := b.lower*falling, b.upper*rising
	reciprocal = (1 + s) * (1 + t)
	product := 1 / reciprocal
	notBelow, notAbove := product*(1+t), product*(1+s)
	below, above = s*notBelow, t*notAbove
	return below, above, below * notBelow, above * notAbove, reciprocal
}
