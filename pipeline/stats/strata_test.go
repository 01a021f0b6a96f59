package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestMcNemarIsTheTwoSidedBinomialTest(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		gained, lost int
		want         float64
	}{{0, 0, 1}, {3, 4, 1}, {5, 0, 2.0 / 32}, {2, 8, 2 * (1 + 10 + 45) / 1024.0}, {219, 49, 7.86492985341358e-27}} {
		if got := McNemar(c.gained, c.lost); !(math.Abs(got-c.want) <= 1e-9*c.want) {
			t.Errorf("%d against %d: p = %v, want %v", c.gained, c.lost, got, c.want)
		}
	}
}

func TestWithinStrata(t *testing.T) {
	t.Parallel()
	r := Resampling{Draws: 20000, Random: rand.New(rand.NewPCG(1, 1))}
	// Of the 3 × 2 sums, only the highest and the lowest lie as far from the mean.
	small := []Stratum{{[]float64{3}, []float64{1, 2}}, {[]float64{101}, []float64{100}}, {nil, []float64{7}}}
	if got := r.WithinStrata(small); got != (Permutation{2.0 / 6, 6, true}) {
		t.Errorf("%+v", got)
	}
	// A stratum of equal values adds arrangements, and so forces sampling, but moves no sum.
	if got := r.WithinStrata(append(small, Stratum{make([]float64, 15), make([]float64, 15)})); got.Exact || !(math.Abs(got.P-2.0/6) <= 0.01) {
		t.Errorf("%+v", got)
	}
	if got := r.WithinStrata(small[2:]); !math.IsNaN(got.P) {
		t.Errorf("%+v", got)
	}
}

func TestClusteredWilsonCountsClustersThatAgreeOnce(t *testing.T) {
	t.Parallel()
	low, high := ClusteredWilson(0.75, []int{5, 5, 5, 5})
	if wantLow, wantHigh := Wilson(3, 4); !(math.Abs(low-wantLow)+math.Abs(high-wantHigh) <= 1e-12) {
		t.Errorf("%v to %v, want %v to %v", low, high, wantLow, wantHigh)
	}
}
