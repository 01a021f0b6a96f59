package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// NormalP returns the two-sided p-value of z.
func NormalP(z float64) float64 { return math.Erfc(math.Abs(z) / math.Sqrt2) }

// StudentP returns the two-sided p-value of t, precise far into the tail.
func StudentP(t, df float64) float64 {
	if math.IsNaN(t) {
		return t
	}
	return mathext.RegIncBeta(df/2, 0.5, df/(df+t*t))
}

// StudentTail returns the chance of a value above t.
func StudentTail(t, df float64) float64 {
	if t < 0 {
		return 1 - StudentP(t, df)/2
	}
	return StudentP(t, df) / 2
}

// ChiSquaredP returns the upper tail of the χ² distribution.
func ChiSquaredP(x float64, df int) float64 {
	if math.IsNaN(x) || df < 1 {
		return math.NaN()
	}
	return mathext.GammaIncRegComp(float64(df)/2, max(x, 0)/2)
}

// TukeyP returns the p-value of z as one of all pairwise differences among k
// means: the upper tail of the studentized range at √2·|z|, with infinite
// degrees of freedom.
func TukeyP(z float64, k int) float64 {
	if k <= 2 || math.IsNaN(z) {
		return NormalP(z)
	}
	// P(range > w) = k ∫ φ(x) [Φ(x)^(k−1) − (Φ(x) − Φ(x−w))^(k−1)] dx. The bracket
	// goes through expm1, since 1 − CDF would lose every small p. For so smooth an
	// integrand the trapezoid rule is exact to rounding.
	const step, reach = 0.05, 10
	cdf := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	w, others, sum := math.Sqrt2*min(math.Abs(z), 40), float64(k-1), 0.0
	for i := range int((w/2 + 2*reach) / step) {
		x := float64(i)*step - reach
		bracket := -math.Pow(cdf(x), others) * math.Expm1(others*math.Log1p(-min(1, cdf(x-w)/cdf(x))))
		sum += math.Exp(-x*x/2) * bracket
	}
	return min(1, float64(k)*sum*step/math.Sqrt(2*math.Pi))
}

// Holm adjusts a family of p-values for the familywise error rate. A NaN, from a
// test that could not be made, stays NaN and is not counted, as in R.
func Holm(p []float64) []float64 {
	adjusted, order := ascending(p)
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(order)-rank)*p[i]))
		adjusted[i] = highest
	}
	return adjusted
}

// BH adjusts a family of p-values for the false discovery rate, by Benjamini and
// Hochberg's method. NaN is treated as in Holm.
func BH(p []float64) []float64 {
	adjusted, order := ascending(p)
	lowest := 1.0
	for rank, i := range slices.Backward(order) {
		lowest = min(lowest, float64(len(order))*p[i]/float64(rank+1))
		adjusted[i] = lowest
	}
	return adjusted
}

// ascending returns a copy of p, and the positions of its numbers by size.
func ascending(p []float64) (clone []float64, order []int) {
	for i := range p {
		if !math.IsNaN(p[i]) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	return slices.Clone(p), order
}
