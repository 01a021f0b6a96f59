package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func same(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	for i := range want {
		if math.IsNaN(got[i]) != math.IsNaN(want[i]) || math.Abs(got[i]-want[i]) > 1e-6*math.Abs(want[i]) {
			t.Errorf("%s: got %v, want %v", what, got, want)
			return
		}
	}
}

func both(a, b float64) []float64 { return []float64{a, b} }

// The expected values are R's.
func TestAgainstR(t *testing.T) {
	t.Parallel()
	nan := math.NaN()
	p, a, b := []float64{0.01, 0.04, nan, 0.03, 0.005}, []float64{1, 2, 4, 7, 11}, []float64{3, 1, 9, 9, 20}
	same(t, "ptukey", []float64{TukeyP(2, 3), TukeyP(-3.5, 6), TukeyP(1, 12)}, 0.112183114278, 0.00619639413784, 0.99773273719)
	same(t, "Holm and BH", append(Holm(p), BH(p)...), 0.03, 0.06, nan, 0.06, 0.02, 0.02, 0.04, nan, 0.04, 0.02)
	same(t, "t.test", both(MeanInterval(a, 0.95)), -0.0436630035306, 10.0436630035)
	same(t, "Welch", both(WelchInterval(a, b, 0.95)), -5.76541578566, 12.5654157857)
	same(t, "cor.test", both(Pearson(a, b)), 0.947791061618, 0.0142075931176)
	same(t, "Spearman", []float64{Spearman(a, b)}, 0.872081599272)
	same(t, "prop.test", both(Wilson(3, 10)), 0.107791267406, 0.603221852539)
	same(t, "pchisq", []float64{ChiSquaredP(7, 2)}, 0.0301973834223)
	same(t, "quantile", both(Quantile([]float64{4, 1, 3, 2}, 0.5), Quantile(a, 0.9)), 2.5, 9.4)
}

func TestTukeyMeetsBonferroniFarInTheTail(t *testing.T) {
	t.Parallel()
	same(t, "p", []float64{TukeyP(20, 4)}, 6*NormalP(20))
}

func TestFloatNoiseIsNoDifference(t *testing.T) {
	t.Parallel()
	tenth, fifth := 0.1, 0.2
	same(t, "ranks", Ranks([]float64{tenth + fifth, 0.3, 0}), 2.5, 2.5, 1)
	same(t, "mean and SD", both(Mean([]float64{tenth, fifth, -0.3}), SD([]float64{tenth + fifth, 0.3})), 0, 0)
}

func TestPermutationTests(t *testing.T) {
	t.Parallel()
	r := Resampling{Draws: 20000, Random: rand.New(rand.NewPCG(1, 1))}
	same(t, "by hand", both(r.SignFlip([]float64{0.1, 0.2, 0.3, 0}).P, r.TwoSample([]float64{1, 2, 3}, []float64{4, 5}).P), 4.0/16, 2.0/10)

	// Zeros add arrangements and leave the exact p as it is.
	differences := append([]float64{3, 1, 4, -1, 5, -2, 2}, make([]float64, 13)...)
	exact, sampled := r.SignFlip(differences), r.SignFlip(append(differences, 0))
	if !exact.Exact || sampled.Exact || !(math.Abs(exact.P-sampled.P) <= 0.01) {
		t.Errorf("%+v against %+v", exact, sampled)
	}
	// Three ones among 30 all fall in one half with this chance.
	ones := append([]float64{1, 1, 1}, make([]float64, 12)...)
	if got := r.TwoSample(ones, make([]float64, 15)); got.Exact || !(math.Abs(got.P-2*15*14*13/(30*29*28.0)) <= 0.01) {
		t.Errorf("%+v", got)
	}
}
