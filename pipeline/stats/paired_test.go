package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The expected values in this file are R's: t.test, friedman.test, nlme::lme, aov and cor.

func letters(text string) []string { return strings.Split(text, "") }

func TestPairedTestsAgainstR(t *testing.T) {
	t.Parallel()
	paired := PairedT([]float64{.1, -.05, .02, .08, -.01, .04})
	same(t, "paired t", []float64{paired.P(), paired.EquivalenceP(0.1), paired.EquivalenceP(0.01)},
		0.2454049787, 0.01389659772, 0.7897044865)
	friedman := Friedman([][]float64{{1, 2, 2}, {3, 1, 4}, {2, 2, 2}, {1, 3, 5}, {2, 4, 3}})
	same(t, "Friedman", []float64{friedman.Statistic, friedman.P}, 4.1333333333, 0.1266071028)
	crossed := CrossedT([]float64{.3, .1, .5, .2, -.1, .4, .6, .2, .3, 0, .1, .2}, letters("aaabbbcccddd"), letters("xyzxyzxyzxyz"))
	same(t, "min F′", []float64{crossed.SE, crossed.DF}, 0.102175412, 3.998145740)
	alone, byLevel := CrossedT([]float64{1, 3, 2, 8, 5, 7}, letters("aabbcc"), letters("xxxxxx")), PairedT([]float64{2, 5, 6})
	same(t, "min F′ with one factor", []float64{alone.SE, alone.DF}, byLevel.SE, byLevel.DF)
}

func TestRandomInterceptOnUnbalancedData(t *testing.T) {
	t.Parallel()
	y, x := []float64{4.2, 3.8, 4.6, 3.1, 3.5, 2.9, 3.6, 4.9, 4.4, 2.2, 3.0, 2.8, 3.9}, []float64{0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1}
	group, factor := letters("aaabbbbccdddd"), letters("uvuvuuvvuuvvu")
	for _, fit := range []Mixed{RandomIntercept(y, x, group, factor), RandomIntercept(y, x, group, factor, factor)} {
		same(t, "REML", []float64{fit.Value, fit.SE, fit.GroupVariance, fit.ResidualVariance},
			0.6143298685, 0.2379132488, 0.5096128608, 0.1673851480)
	}
	// With equal group means, it is least squares.
	fit := RandomIntercept([]float64{1, 3, 2, 2}, []float64{0, 1, 0, 1}, letters("aabb"))
	same(t, "at the boundary", []float64{fit.Value, fit.GroupVariance, fit.ResidualVariance}, 1, 0, 0.5)
}

var judged = [][]float64{{9, 2, 5, 8}, {6, 1, 3, 2}, {8, 4, 6, 8}, {7, 1, 2, 6}, {10, 5, 6, 9}, {6, 2, 4, 7}}

func TestReliabilityAgainstR(t *testing.T) {
	t.Parallel()
	r := ReliabilityOf(judged) // Shrout and Fleiss's example
	same(t, "reliability", []float64{r.Alpha, r.RawAlpha, r.Agreement, r.Consistency},
		0.9269436463, 0.9093155424, 0.6200505476, 0.9093155424)
	other := [][]float64{{7, 3, 5, 6}, {5, 4, 2, 8}, {9, 1, 6, 3}, {4, 2, 7, 5}, {8, 6, 3, 9}, {3, 5, 4, 4}}
	delta, _, test := Resampling{100, rand.New(rand.NewPCG(1, 1))}.AlphaDifference(judged, other)
	same(t, "all 64 swaps", []float64{delta, test.P, float64(test.Arrangements)}, -1.993482912, 0.0625, 64)
}

func TestWhatCannotBeEstimatedSaysWhy(t *testing.T) {
	t.Parallel()
	x, group := []float64{0, 1, 0, 1, 0, 1}, letters("aabbcc")
	atCeiling := ReliabilityOf([][]float64{{5, 1, 2}, {5, 3, 3}, {5, 4, 5}})
	if !(atCeiling.RawAlpha > 0) || !math.IsNaN(atCeiling.Alpha) {
		t.Errorf("a judge who always gives 5: %+v", atCeiling)
	}
	for want, notes := range map[string][]string{
		"two": {PairedT(x[:1]).Note, Friedman(nil).Note, CrossedT(x, letters("aaaaaa")).Note,
			RandomIntercept(x, x, letters("aaaaaa")).Note, ReliabilityOf(nil).Note},
		"not vary":   {PairedT([]float64{0.3 - 0.1, 0.2}).Note, atCeiling.Note, ReliabilityOf([][]float64{{1, 2}, {2, 1}, {1, 2}}).Note},
		"tied":       {Friedman([][]float64{{5, 5}, {4, 4}}).Note},
		"same":       {CrossedT(x, group).Note},
		"confounded": {RandomIntercept([]float64{1, 2, 4, 3, 2, 7}, x, group, letters("uvuvuv")).Note},
		"residual": {RandomIntercept(slices.Repeat([]float64{5}, 6), x, group).Note,
			RandomIntercept([]float64{1, 2, 4, 5, 2, 3}, x, group).Note},
	} {
		for i, note := range notes {
			if !strings.Contains(note, want) {
				t.Errorf("case %d of %q has the note %q", i, want, note)
			}
		}
	}
}
