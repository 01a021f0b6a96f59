package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Heterogeneity estimates the SD of the true values behind some independent estimates:
// their variance less their mean sampling variance, or 0 if that is negative.
//
// tail gives the chance of estimates that differ so much, were the true SD its
// argument. It is an F-test with Satterthwaite's degrees of freedom on both sides,
// which at 0 is Mehrotra's form of the Brown–Forsythe test. It is nil for fewer
// than two estimates, or if none has a sampling error.
func Heterogeneity(estimates []TTest) (sd float64, tail func(trueSD float64) float64) {
	k := float64(len(estimates))
	var means []float64
	var sampling, samplingError float64 // the mean sampling variance, and half the variance of that mean
	for _, e := range estimates {
		means = append(means, e.Mean)
		if part := e.SE * e.SE / k; part > 0 {
			sampling += part
			samplingError += part * part / e.DF
		}
	}
	observed := SD(means) * SD(means)
	sd = math.Sqrt(max(0, observed-sampling))
	if k < 2 || math.Sqrt(sampling) < noSpread {
		return sd, nil
	}
	return sd, func(trueSD float64) float64 {
		var sum, squares float64
		for _, e := range estimates {
			variance := trueSD*trueSD + e.SE*e.SE
			sum += variance
			squares += variance * variance
		}
		expected := sum / k
		dfObserved := (k - 1) * (k - 1) * expected * expected / ((1-2/k)*squares + expected*expected)
		dfExpected := min(1e6, expected*expected/samplingError)
		return mathext.RegIncBeta(dfExpected/2, dfObserved/2, dfExpected/(dfExpected+dfObserved*observed/expected))
	}
}
