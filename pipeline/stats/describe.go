// Package stats holds the general statistics that gonum lacks. What cannot be
// computed is NaN, which result tables store as an empty cell.
//
// Sums are plain loops. Gonum's vectorised sums depend on how a slice happens
// to be aligned in memory, so they do not give the same bits twice.
package stats

import (
	"math"
	"slices"
)

// Sum adds values in order.
func Sum(values []float64) float64 {
	sum := 0.0
	for _, x := range values {
		sum += x
	}
	return sum
}

// Mean returns the arithmetic mean. That of values that cancel is exactly 0.
func Mean(values []float64) float64 {
	var gains, losses float64
	for _, x := range values {
		gains, losses = gains+max(x, 0), losses-min(x, 0)
	}
	return Difference(losses, gains) / float64(len(values))
}

// SD returns the standard deviation, with n − 1.
func SD(values []float64) float64 {
	if len(values) < 2 {
		return math.NaN()
	}
	mean, squares := Mean(values), 0.0
	for _, x := range values {
		d := Difference(mean, x)
		squares += d * d
	}
	return math.Sqrt(squares / float64(len(values)-1))
}

// Quantile interpolates between order statistics, as R and NumPy do by default.
func Quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	at, fraction := math.Modf(p * float64(len(sorted)-1))
	i := int(at)
	if fraction == 0 {
		return sorted[i]
	}
	return sorted[i] + fraction*(sorted[i+1]-sorted[i])
}

// Pearson returns the correlation of x and y, and its two-sided p-value by the
// t-test. Both are NaN for fewer than three pairs, or without variance.
func Pearson(x, y []float64) (r, p float64) {
	meanX, meanY := Mean(x), Mean(y)
	var xx, yy, xy float64
	for i := range x {
		dx, dy := Difference(meanX, x[i]), Difference(meanY, y[i])
		xx, yy, xy = xx+dx*dx, yy+dy*dy, xy+dx*dy
	}
	if len(x) < 3 || !(xx > 0 && yy > 0) {
		return math.NaN(), math.NaN()
	}
	r = xy / math.Sqrt(xx*yy)
	if math.Abs(r) < 1e-12 {
		return 0, 1
	} else if math.Abs(r) > 1-1e-12 {
		return math.Copysign(1, r), 0
	}
	df := float64(len(x) - 2)
	return r, StudentP(r*math.Sqrt(df/(1-r*r)), df)
}

// Difference returns b − a, and exactly 0 where only rounding tells them apart.
// Such a remainder would be stored to six digits, and differ between processors.
func Difference(a, b float64) float64 {
	if math.Abs(b-a) <= 1e-12*max(math.Abs(a), math.Abs(b)) {
		return 0
	}
	return b - a
}

// Indicator is 1 if a condition holds, and otherwise 0.
func Indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Dot returns the sum of the products of a's elements with b's.
// It adds in order. gonum's floats.Dot does not on amd64, and would change results' last bits.
func Dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
