package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"trolley/pipeline/lists"
)

// A TTest is a mean with its standard error and degrees of freedom.
type TTest struct {
	Mean, SE, DF float64
	Note         string // why SE and DF are NaN
}

func noTTest(mean float64, why string) TTest { return TTest{mean, math.NaN(), math.NaN(), why} }

// T returns the statistic.
func (t TTest) T() float64 { return t.Mean / t.SE }

// P returns the two-sided p-value.
func (t TTest) P() float64 { return StudentP(t.T(), t.DF) }

// Interval returns the interval of the mean at a level such as 0.95.
func (t TTest) Interval(level float64) (low, high float64) {
	if t.Note != "" {
		return math.NaN(), math.NaN()
	}
	half := studentCritical(t.DF, level) * t.SE
	return t.Mean - half, t.Mean + half
}

// EquivalenceP returns the larger p of two one-sided tests that the mean lies within ±margin.
func (t TTest) EquivalenceP(margin float64) float64 {
	inside := (margin - math.Abs(t.Mean)) / t.SE
	if inside < 0 {
		return 1 - StudentP(inside, t.DF)/2
	}
	return StudentP(inside, t.DF) / 2
}

// noSpread is the SD under which differences are equal but for rounding.
const noSpread = 1e-10

// PairedT tests whether independent differences have mean zero.
func PairedT(differences []float64) TTest {
	n, mean, sd := float64(len(differences)), Mean(differences), SD(differences)
	switch {
	case n < 2:
		return noTTest(mean, "a t-test needs two pairs")
	case sd < noSpread:
		return noTTest(mean, "the differences do not vary, so there is no t-test")
	}
	return TTest{Mean: mean, SE: sd / math.Sqrt(n), DF: n - 1}
}

// CrossedT tests whether differences have mean zero when each belongs to one
// level of each of some crossed factors, and an effect may vary between levels.
// It is min F′: the squared standard errors by each factor are added, with
// Satterthwaite's degrees of freedom. That counts the residual error once for
// each factor, so the test is conservative, unless a factor with very few levels
// accounts for most of the variance. A factor with one level adds nothing, and
// the conclusion then holds for that level only.
func CrossedT(differences []float64, factors ...[]string) TTest {
	n, mean := float64(len(differences)), Mean(differences)
	var variance, spread float64
	varying := false
	for _, factor := range factors {
		residuals := map[string]float64{}
		for i, level := range factor {
			residuals[level] += Difference(mean, differences[i])
		}
		levels := float64(len(residuals))
		if levels < 2 {
			continue
		}
		sums := lists.SortedByKey(residuals)
		// With levels of equal size, this is the variance of their means over their number.
		part := Dot(sums, sums) / (n * n) * levels / (levels - 1)
		variance += part
		spread += part * part / (levels - 1)
		varying = true
	}
	switch {
	case !varying:
		return noTTest(mean, "the test needs a factor with two levels")
	case math.Sqrt(variance) < noSpread:
		return noTTest(mean, "the mean difference is the same at every level, so there is no test")
	}
	return TTest{Mean: mean, SE: math.Sqrt(variance), DF: variance * variance / spread}
}

// McNemar returns the exact two-sided p-value for paired binary outcomes, from
// the numbers of pairs that changed in one direction and in the other.
func McNemar(gained, lost int) float64 {
	if gained == lost {
		return 1
	}
	fewer, more := float64(min(gained, lost)), float64(max(gained, lost))
	return min(1, 2*mathext.RegIncBeta(more, fewer+1, 0.5)) // twice a tail of the binomial
}
