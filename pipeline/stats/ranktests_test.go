package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The values are those of R's wilcox.test, with exact = FALSE.
func TestRankTestsAgreeWithR(t *testing.T) {
	t.Parallel()
	a, b := []float64{1, 2, 2, 3, 5, 8, 4, 4}, []float64{2, 4, 6, 6, 7, 9, 10, 3, 5}
	for name, pair := range map[string][2]float64{
		"two-sided": {MannWhitney(a, b).P, 0.089998728696},
		"greater":   {MannWhitneyGreater(a, b).P, 0.044999364348},
		"signed":    {Wilcoxon([]float64{0, 1, -1, 2, 0.1 + 0.2, -0.3, 4, 5, 2, 3}).P, 0.037645066513},
	} {
		if !(math.Abs(pair[0]-pair[1]) <= 1e-9) {
			t.Errorf("%s: p = %v, want %v", name, pair[0], pair[1])
		}
	}
	ofA, ofB := Placements(a, b)
	if auroc := AUROC(a, b); !(math.Abs(Mean(ofA)-auroc) <= 1e-12 && math.Abs(Mean(ofB)-auroc) <= 1e-12) {
		t.Errorf("the placements average %v and %v, and the AUROC is %v", Mean(ofA), Mean(ofB), auroc)
	}
}

func TestClusterBootstrapKeepsItsLevelWithFewClusters(t *testing.T) {
	t.Parallel()
	const studies, clusters = 2000, 8
	random, rejected := rand.New(rand.NewPCG(7, 7)), 0
	for range studies {
		b := NewClusterBootstrap(clusters, 200, random)
		var arms [2]Drawn
		for arm := range arms {
			sums, counts := make([]float64, clusters), make([]float64, clusters)
			for c := range sums {
				counts[c] = float64(2 + random.IntN(3))
				sums[c] = counts[c]*(float64(c)+random.NormFloat64()) + math.Sqrt(counts[c])*random.NormFloat64()
			}
			arms[arm] = b.Ratio(sums, counts)
		}
		if arms[1].Minus(arms[0]).P(0) < 0.05 {
			rejected++
		}
	}
	if rate := float64(rejected) / studies; rate < 0.03 || rate > 0.065 {
		t.Errorf("rejected %v of true null hypotheses", rate)
	}
}
