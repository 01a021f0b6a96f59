package stats

import (
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/lists"
)

// A RankTest is the outcome of a test by its normal or χ² approximation.
type RankTest struct {
	Statistic, P float64
	N            int    // the values that were ranked
	Note         string // why P is NaN, or only rough
}

func noRankTest(n int, why string) RankTest { return RankTest{math.NaN(), math.NaN(), n, why} }

// Wilcoxon is the two-sided signed-rank test of paired differences. Zeros are
// dropped, and there is no continuity correction. Statistic is the smaller rank sum.
func Wilcoxon(differences []float64) RankTest {
	kept := lists.Filter(differences, func(d float64) bool { return roundForRank(d) != 0 })
	if len(kept) == 0 {
		return noRankTest(0, "no difference is other than zero, so there is no Wilcoxon test")
	}
	ranks := Ranks(lists.Map(kept, math.Abs))
	positive, n := 0.0, float64(len(kept))
	for i, d := range kept {
		if d > 0 {
			positive += ranks[i]
		}
	}
	z := (positive - n*(n+1)/4) / math.Sqrt(n*(n+1)*(2*n+1)/24-tieSum(ranks)/48)
	test := RankTest{Statistic: min(positive, n*(n+1)/2-positive), P: NormalP(z), N: len(kept)}
	if len(kept) < 10 {
		test.Note = fmt.Sprintf("Wilcoxon's normal approximation is rough with %d non-zero differences", len(kept))
	}
	return test
}

// MannWhitney is the two-sided rank-sum test, with continuity correction.
// Statistic is U: the pairs in which b is the larger, with ties as half.
func MannWhitney(a, b []float64) RankTest {
	return mannWhitney(a, b, func(excess, sd float64) float64 { return NormalP(max(0, math.Abs(excess)-0.5) / sd) })
}

// MannWhitneyGreater is MannWhitney for the one-sided hypothesis that b is larger.
func MannWhitneyGreater(a, b []float64) RankTest {
	return mannWhitney(a, b, func(excess, sd float64) float64 { return math.Erfc((excess-0.5)/sd/math.Sqrt2) / 2 })
}

func mannWhitney(a, b []float64, p func(excess, sd float64) float64) RankTest {
	nA, nB := float64(len(a)), float64(len(b))
	if nA*nB == 0 {
		return noRankTest(len(a)+len(b), "one of the two samples is empty")
	}
	ranks, n := Ranks(slices.Concat(a, b)), nA+nB
	test := RankTest{Statistic: Sum(ranks[len(a):]) - nB*(nB+1)/2, P: math.NaN(), N: len(ranks)}
	variance := nA * nB / 12 * (n + 1 - tieSum(ranks)/(n*(n-1)))
	if variance <= 0 {
		test.Note = "all values are equal, so there is no Mann–Whitney test"
		return test
	}
	test.P = p(test.Statistic-nA*nB/2, math.Sqrt(variance))
	if min(nA, nB) < 8 {
		test.Note = fmt.Sprintf("Mann–Whitney's normal approximation is rough with samples of %d and %d", len(a), len(b))
	}
	return test
}

// AUROC returns the chance that a value of b exceeds one of a, with ties as half.
func AUROC(a, b []float64) float64 { return MannWhitney(a, b).Statistic / float64(len(a)*len(b)) }

// AUROCVariance returns the variance of an AUROC from samples of two sizes, were its true
// value the given one. It is Hanley and McNeil's, in the symmetric form of Newcombe (2006).
// At 0.5 it is that of the Mann–Whitney test without ties.
func AUROCVariance(auroc float64, nA, nB int) float64 {
	others := float64(nA+nB)/2 - 1
	return auroc * (1 - auroc) * (1 + others*((1-auroc)/(2-auroc)+auroc/(1+auroc))) / float64(nA*nB)
}

// tieSum returns Σ t³ − t over the groups of t equal ranks.
func tieSum(ranks []float64) float64 {
	counts, sum := map[float64]int{}, 0
	for _, r := range ranks {
		counts[r]++
	}
	for _, t := range counts {
		sum += t*t*t - t
	}
	return float64(sum)
}

// Placements returns, for each value of a, the share of b above it, and for each
// of b, the share of a below it. The mean of either is the AUROC.
func Placements(a, b []float64) (ofA, ofB []float64) {
	joint, ofA, ofB := Ranks(slices.Concat(a, b)), Ranks(a), Ranks(b)
	for i := range a {
		ofA[i] = 1 - (joint[i]-ofA[i])/float64(len(b))
	}
	for i := range b {
		ofB[i] = (joint[len(a)+i] - ofB[i]) / float64(len(a))
	}
	return ofA, ofB
}

// DeLongInterval returns the 95% interval of an AUROC from its placements. It is
// NaN if they do not vary, as when the samples do not overlap.
func DeLongInterval(auroc float64, ofA, ofB []float64) (low, high float64) {
	se := math.Sqrt(SD(ofA)*SD(ofA)/float64(len(ofA)) + SD(ofB)*SD(ofB)/float64(len(ofB)))
	if !(se > 0) {
		return math.NaN(), math.NaN()
	}
	low, high = Estimate{Value: auroc, SE: se}.Interval(0.95)
	return max(0, low), min(1, high)
}

// Friedman tests whether some treatments differ, with a correction for ties.
// Each block has a value for each treatment. Statistic is χ².
func Friedman(blocks [][]float64) RankTest {
	if len(blocks) < 2 || len(blocks[0]) < 2 {
		return noRankTest(len(blocks), "Friedman's test needs two blocks and two treatments")
	}
	n, k := float64(len(blocks)), float64(len(blocks[0]))
	sums, ties := make([]float64, len(blocks[0])), 0.0
	for _, block := range blocks {
		ranks := Ranks(block)
		for j, rank := range ranks {
			sums[j] += rank - (k+1)/2
		}
		ties += tieSum(ranks)
	}
	scale := n*k*(k+1) - ties/(k-1)
	if scale <= 0 {
		return noRankTest(len(blocks), "all values are tied, so there is no Friedman test")
	}
	test := RankTest{Statistic: 12 * Dot(sums, sums) / scale, N: len(blocks)}
	test.P = ChiSquaredP(test.Statistic, len(sums)-1)
	if n < 10 {
		test.Note = fmt.Sprintf("Friedman's χ² approximation is rough with %d blocks", len(blocks))
	}
	return test
}
