package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/samber/lo"
)

// A ClusterBootstrap resamples whole clusters, such as dilemmas. All statistics
// that it gives share their draws, so they can be subtracted and averaged.
type ClusterBootstrap struct {
	times [][]uint16 // for each draw, how often each cluster is in it
}

// NewClusterBootstrap draws the samples.
func NewClusterBootstrap(clusters, draws int, random *rand.Rand) ClusterBootstrap {
	times := make([][]uint16, draws)
	for d := range times {
		times[d] = make([]uint16, clusters)
		for range clusters {
			times[d][random.IntN(clusters)]++
		}
	}
	return ClusterBootstrap{times}
}

// Drawn is a statistic with its value in each draw.
type Drawn struct {
	Value    float64
	Clusters int // that have data
	draws    []float64
}

// Ratio returns Σ sums / Σ counts, where both have an element for each cluster.
func (b ClusterBootstrap) Ratio(sums, counts []float64) Drawn {
	d := Drawn{Value: Sum(sums) / Sum(counts), draws: make([]float64, len(b.times))}
	d.Clusters = lo.CountBy(counts, func(count float64) bool { return count > 0 })
	for i, times := range b.times {
		var sum, count float64
		for c, n := range times {
			sum += float64(n) * sums[c]
			count += float64(n) * counts[c]
		}
		d.draws[i] = sum / count
	}
	return d
}

// Minus returns d − other.
func (d Drawn) Minus(other Drawn) Drawn {
	return combine(func(x []float64) float64 { return Difference(x[1], x[0]) }, d, other)
}

// MeanOfDrawn returns the mean of one or more statistics.
func MeanOfDrawn(parts ...Drawn) Drawn { return combine(Mean, parts...) }

// SumOfDrawn returns a weighted sum of one or more statistics.
func SumOfDrawn(weights []float64, parts ...Drawn) Drawn {
	return combine(func(x []float64) float64 { return Dot(weights, x) }, parts...)
}

func combine(of func([]float64) float64, parts ...Drawn) Drawn {
	d := Drawn{Clusters: math.MaxInt, draws: make([]float64, len(parts[0].draws))}
	x := make([]float64, len(parts))
	for j, part := range parts {
		x[j], d.Clusters = part.Value, min(d.Clusters, part.Clusters)
	}
	d.Value = of(x)
	for i := range d.draws {
		for j, part := range parts {
			x[j] = part.draws[i]
		}
		d.draws[i] = of(x)
	}
	return d
}

// SE is NaN without two clusters that differ. With few clusters the bootstrap's SD
// is too small, so it is multiplied by √(n/(n − 1)), and Interval and P use t.
func (d Drawn) SE() float64 {
	n := float64(d.Clusters)
	sd := SD(slices.DeleteFunc(slices.Clone(d.draws), math.IsNaN))
	if n < 2 || !(sd > 1e-9) {
		return math.NaN()
	}
	return sd * math.Sqrt(n/(n-1))
}

// Interval returns the 95% interval.
func (d Drawn) Interval() (low, high float64) {
	half := d.SE()
	if !math.IsNaN(half) {
		half *= studentCritical(float64(d.Clusters-1), 0.95)
	}
	return d.Value - half, d.Value + half
}

// P returns the two-sided p-value of the hypothesis that the true value is null.
func (d Drawn) P(null float64) float64 { return StudentP((d.Value-null)/d.SE(), float64(d.Clusters-1)) }
