package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// SequentialLevels returns the level at which to test at each look, so that a true null is rejected
// at any of them with the chance alpha. Shares are the looks' parts of the whole information, and
// end in 1. The looks before the last have one level, and together spend the chance early.
func SequentialLevels(shares []float64, alpha, early float64) []float64 {
	before := len(shares) - 1
	if before == 0 {
		return []float64{alpha}
	}
	atEach := func(level float64) []float64 { return slices.Repeat([]float64{level}, before) }
	first := atEach(levelWithChance(early, func(level float64) float64 { return CrossingChance(shares[:before], atEach(level)) }))
	withLast := func(level float64) []float64 { return append(slices.Clip(first), level) }
	return withLast(levelWithChance(alpha, func(level float64) float64 { return CrossingChance(shares, withLast(level)) }))
}

// levelWithChance finds by bisection the level at which a rising chance reaches its target.
// It rounds down to a hundredth of a percent, so that all processors agree.
func levelWithChance(target float64, chanceAt func(level float64) float64) float64 {
	const steps = 10_000
	low, high := 0, int(target*steps)+1
	for high-low > 1 {
		if middle := (low + high) / 2; chanceAt(float64(middle)/steps) <= target+1e-9 {
			low = middle
		} else {
			high = middle
		}
	}
	return float64(low) / steps
}

// CrossingChance is the chance that a two-sided z-test rejects a true null at some look, where each look has
// its own level. It integrates the density of the running sum from look to look (Armitage, McPherson and Rowe, 1969).
func CrossingChance(shares, levels []float64) float64 {
	const nodes = 64
	sums, chances, reached := []float64{0}, []float64{1}, 0.0
	for look, share := range shares {
		bound := distuv.UnitNormal.Quantile(1-levels[look]/2) * math.Sqrt(share)
		step := distuv.Normal{Sigma: math.Sqrt(share - reached)}
		nextSums, weights := make([]float64, nodes), make([]float64, nodes)
		quad.Legendre{}.FixedLocations(nextSums, weights, -bound, bound)
		nextChances := make([]float64, nodes)
		for i, to := range nextSums {
			for j, from := range sums {
				nextChances[i] += weights[i] * chances[j] * step.Prob(to-from)
			}
		}
		sums, chances, reached = nextSums, nextChances, share
	}
	return 1 - Sum(chances)
}
