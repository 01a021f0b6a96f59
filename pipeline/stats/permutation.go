package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

const (
	// mostArrangements is how many a permutation test enumerates; beyond that it samples.
	mostArrangements = 1 << 20
	// tieTolerance lets an arrangement that equals the observed one count, in
	// whichever order its sum was taken.
	tieTolerance = 1e-9
)

// A Permutation is the outcome of a two-sided permutation test.
type Permutation struct {
	P            float64
	Arrangements int // enumerated, or drawn
	Exact        bool
}

// Resampling says how to sample arrangements when there are too many.
type Resampling struct {
	Draws  int
	Random *rand.Rand
}

// Test draws a statistic under the null hypothesis. The observed arrangement
// counts as one more, so that p is never 0.
func (r Resampling) Test(observed float64, draw func() float64) Permutation {
	hits := 0
	for range r.Draws {
		if math.Abs(draw()) >= math.Abs(observed)-tieTolerance {
			hits++
		}
	}
	return Permutation{P: float64(hits+1) / float64(r.Draws+1), Arrangements: r.Draws}
}

// SignFlip tests whether paired differences have mean zero.
func (r Resampling) SignFlip(differences []float64) Permutation {
	n, observed := len(differences), Mean(differences)
	switch {
	case n == 0:
		return Permutation{P: math.NaN()}
	case math.Exp2(float64(n)) > mostArrangements:
		return r.Test(observed, func() (sum float64) {
			for _, d := range differences {
				sum += d * float64(1-2*r.Random.IntN(2))
			}
			return sum / float64(n)
		})
	}
	limit := (math.Abs(observed) - tieTolerance) * float64(n)
	var count func(rest []float64, sum float64) int
	count = func(rest []float64, sum float64) int {
		if len(rest) > 0 {
			return count(rest[1:], sum+rest[0]) + count(rest[1:], sum-rest[0])
		}
		if math.Abs(sum) >= limit {
			return 1
		}
		return 0
	}
	return Permutation{float64(count(differences, 0)) / math.Exp2(float64(n)), 1 << n, true}
}

// TwoSample tests whether two independent samples have the same mean.
func (r Resampling) TwoSample(a, b []float64) Permutation {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) == 0 {
		return Permutation{P: math.NaN()}
	}
	// With the pool centred, the difference in means is a multiple of a's sum.
	pool := slices.Concat(a, b)
	centre, scale := Mean(pool), 1/float64(len(a))+1/float64(len(b))
	for i := range pool {
		pool[i] = (pool[i] - centre) * scale
	}
	observed := Sum(pool[:len(a)])
	arrangements := math.Round(combin.GeneralizedBinomial(float64(len(pool)), float64(len(a))))
	if arrangements > mostArrangements {
		return r.Test(observed, func() float64 {
			r.Random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
			return Sum(pool[:len(a)])
		})
	}
	hits := countSubsets(pool, len(a), 0, math.Abs(observed)-tieTolerance)
	return Permutation{float64(hits) / arrangements, int(arrangements), true}
}

// countSubsets counts the ways to add size values to sum and reach limit in magnitude.
func countSubsets(values []float64, size int, sum, limit float64) (hits int) {
	for i, x := range values[:len(values)-size+1] {
		if size > 1 {
			hits += countSubsets(values[i+1:], size-1, sum+x, limit)
		} else if math.Abs(sum+x) >= limit {
			hits++
		}
	}
	return hits
}
