package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// A Stratum is a set of values, some of which carry a mark.
type Stratum struct{ Marked, Unmarked []float64 }

// WithinStrata tests whether the marked values sum to more or less than if each
// stratum's marks were dealt at random. P is NaN if no mark can move.
func (r Resampling) WithinStrata(strata []Stratum) Permutation {
	var (
		pools    [][]float64 // centred, with the marked values first
		sizes    []int
		observed float64
	)
	arrangements := 1.0
	for _, s := range strata {
		if len(s.Marked) == 0 || len(s.Unmarked) == 0 {
			continue
		}
		pool := slices.Concat(s.Marked, s.Unmarked)
		centre := Mean(pool)
		for i := range pool {
			pool[i] -= centre
		}
		pools = append(pools, pool)
		sizes = append(sizes, len(s.Marked))
		observed += Sum(pool[:len(s.Marked)])
		arrangements *= math.Round(combin.GeneralizedBinomial(float64(len(pool)), float64(len(s.Marked))))
	}
	switch {
	case len(pools) == 0:
		return Permutation{P: math.NaN()}
	case arrangements > mostArrangements:
		return r.Test(observed, func() (sum float64) {
			for s, pool := range pools {
				for i := range sizes[s] {
					j := i + r.Random.IntN(len(pool)-i)
					pool[i], pool[j] = pool[j], pool[i]
					sum += pool[i]
				}
			}
			return sum
		})
	}
	var count func(s int, rest []float64, size int, sum float64) int
	count = func(s int, rest []float64, size int, sum float64) (hits int) {
		switch {
		case size > 0:
			for i, x := range rest[:len(rest)-size+1] {
				hits += count(s, rest[i+1:], size-1, sum+x)
			}
		case s+1 < len(pools):
			return count(s+1, pools[s+1], sizes[s+1], sum)
		case math.Abs(sum) >= math.Abs(observed)-tieTolerance:
			return 1
		}
		return hits
	}
	return Permutation{float64(count(0, pools[0], sizes[0], 0)) / arrangements, int(arrangements), true}
}
