package stats

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// MeanInterval returns the t interval of a mean at a level such as 0.95.
func MeanInterval(values []float64, level float64) (low, high float64) {
	n := float64(len(values))
	if n < 2 {
		return math.NaN(), math.NaN()
	}
	half := studentCritical(n-1, level) * SD(values) / math.Sqrt(n)
	return Mean(values) - half, Mean(values) + half
}

// Wilson returns the 95% score interval of a proportion.
func Wilson(hits, n int) (low, high float64) {
	z, k, total := math.Sqrt2*math.Erfinv(0.95), float64(hits), float64(n)
	centre, half := (k+z*z/2)/(total+z*z), z*math.Sqrt(k*(total-k)/total+z*z/4)/(total+z*z)
	low, high = centre-half, centre+half
	if hits == 0 && n > 0 {
		low = 0 // exactly, where rounding would leave a trace
	}
	return low, min(1, high)
}

// WelchInterval returns the interval of mean(b) − mean(a) for independent
// samples, whose variances may differ.
func WelchInterval(a, b []float64, level float64) (low, high float64) {
	nA, nB := float64(len(a)), float64(len(b))
	errorA, errorB := SD(a)*SD(a)/nA, SD(b)*SD(b)/nB
	if !(errorA+errorB > 0) {
		return math.NaN(), math.NaN()
	}
	df := (errorA + errorB) * (errorA + errorB) / (errorA*errorA/(nA-1) + errorB*errorB/(nB-1))
	half := studentCritical(df, level) * math.Sqrt(errorA+errorB)
	return Mean(b) - Mean(a) - half, Mean(b) - Mean(a) + half
}

// Resample returns a bootstrap sample of values.
func Resample[T any](values []T, random *rand.Rand) []T {
	drawn := make([]T, len(values))
	for i := range drawn {
		drawn[i] = values[random.IntN(len(values))]
	}
	return drawn
}

// PercentileInterval returns the middle 95% of bootstrap draws.
func PercentileInterval(draws []float64) (low, high float64) {
	return Quantile(draws, 0.025), Quantile(draws, 0.975)
}

// ClusteredWilson returns the 95% score interval of a proportion whose trials
// come in clusters of the given sizes. It allows for the worst case, in which
// the trials of a cluster always agree.
func ClusteredWilson(share float64, sizes []int) (low, high float64) {
	var total, squares float64
	for _, size := range sizes {
		total, squares = total+float64(size), squares+float64(size*size)
	}
	z, n := math.Sqrt2*math.Erfinv(0.95), total*total/squares
	centre, half := (n*share+z*z/2)/(n+z*z), z*math.Sqrt(n*share*(1-share)+z*z/4)/(n+z*z)
	return max(0, Difference(half, centre)), min(1, centre+half)
}

// studentCritical returns how many standard errors an interval at a level such as 0.95 reaches to either side.
func studentCritical(df, level float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: df}.Quantile(0.5 + level/2)
}
