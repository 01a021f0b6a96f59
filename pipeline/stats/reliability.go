package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"trolley/pipeline/lists"
)

// Reliability says how well the items of a scale agree.
type Reliability struct {
	Alpha, RawAlpha float64 // Cronbach's α of the standardised items, and of the items as they are
	// The two-way intraclass correlations of the items' mean. That of consistency equals RawAlpha.
	Agreement, Consistency float64
	Note                   string // why any is NaN
}

// ReliabilityOf takes a row for each unit, with a value for each item.
func ReliabilityOf(rows [][]float64) Reliability {
	r := Reliability{Alpha: math.NaN(), RawAlpha: math.NaN(), Agreement: math.NaN(), Consistency: math.NaN()}
	if len(rows) < 3 || len(rows[0]) < 2 {
		r.Note = "α needs two items and three complete units"
		return r
	}
	n, k := float64(len(rows)), float64(len(rows[0]))
	unitMeans, itemMeans := lists.Map(rows, Mean), centreOf(rows)
	itemVariances := 0.0
	for _, item := range columnsOf(rows) {
		itemVariances += SD(item) * SD(item)
	}
	// The mean squares of units, items and error.
	units, items := k*SD(unitMeans)*SD(unitMeans), n*SD(itemMeans)*SD(itemMeans)
	residual := Difference(units, itemVariances) / (k - 1)
	if SD(unitMeans) < noSpread {
		r.Note = "the units' totals do not vary, so there is no α"
		return r
	}
	r.Consistency = Difference(residual, units) / units
	r.RawAlpha = r.Consistency
	if units+(items-residual)/n > noSpread {
		r.Agreement = Difference(residual, units) / (units + (items-residual)/n)
	} else {
		r.Note = "the items disagree too much for an ICC of agreement"
	}
	r.Alpha = standardisedAlpha(total(momentsOf(rows, itemMeans)), len(itemMeans))
	if math.IsNaN(r.Alpha) {
		r.Note = "an item does not vary, or the items cancel, so there is no standardised α"
	}
	return r
}

func columnsOf(rows [][]float64) [][]float64 {
	columns := make([][]float64, len(rows[0]))
	for _, row := range rows {
		for j, x := range row {
			columns[j] = append(columns[j], x)
		}
	}
	return columns
}

// momentsOf returns for each unit 1, its values, and the lower triangle of their
// products. α is a function of the sum of these, so a resample costs only
// additions, which are element by element and thus the same on every run.
func momentsOf(rows [][]float64, centre []float64) [][]float64 {
	all := make([][]float64, len(rows))
	for i, row := range rows {
		x := floats.SubTo(make([]float64, len(row)), row, centre)
		all[i] = append([]float64{1}, x...)
		for j := range x {
			for _, other := range x[:j+1] {
				all[i] = append(all[i], x[j]*other)
			}
		}
	}
	return all
}

func total(vectors [][]float64) []float64 {
	sum := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		floats.Add(sum, v)
	}
	return sum
}

// standardisedAlpha takes the summed moments of k items.
func standardisedAlpha(moments []float64, k int) float64 {
	n, sums, products := moments[0], moments[1:1+k], moments[1+k:]
	scales, correlations := make([]float64, k), 0.0
	for j := range k {
		squares := products[j] - sums[j]*sums[j]/n
		if squares < noSpread*n {
			return math.NaN()
		}
		scales[j] = 1 / math.Sqrt(squares)
		for i := range j {
			correlations += (products[i] - sums[i]*sums[j]/n) * scales[i] * scales[j]
		}
		products = products[j+1:]
	}
	variance := float64(k) + 2*correlations // of the sum of the standardised items
	if variance < 1e-9 {
		return math.NaN()
	}
	return float64(k) / float64(k-1) * Difference(float64(k), variance) / variance
}

func centreOf(rows [][]float64) []float64 { return lists.Map(columnsOf(rows), Mean) }

// A Bootstrap is a 95% percentile interval.
type Bootstrap struct {
	Low, High float64
	Undefined int // draws that had no value, and were left out; with half of them so, there is no interval
}

// bootstrap resamples vectors, and applies statistic to their sum.
func (r Resampling) bootstrap(vectors [][]float64, statistic func(sum []float64) float64) Bootstrap {
	var draws []float64
	counts, sum := make([]float64, len(vectors)), make([]float64, len(vectors[0]))
	for range r.Draws {
		clear(counts)
		clear(sum)
		for range vectors {
			counts[r.Random.IntN(len(vectors))]++
		}
		for i, count := range counts {
			if count > 0 {
				floats.AddScaled(sum, count, vectors[i])
			}
		}
		if value := statistic(sum); !math.IsNaN(value) {
			draws = append(draws, value)
		}
	}
	b := Bootstrap{math.NaN(), math.NaN(), r.Draws - len(draws)}
	if 2*b.Undefined < r.Draws {
		b.Low, b.High = PercentileInterval(draws)
	}
	return b
}

// AlphaInterval bootstraps the standardised α by drawing whole clusters of
// units, of which there must be two.
func (r Resampling) AlphaInterval(clusters [][][]float64) Bootstrap {
	centre := centreOf(slices.Concat(clusters...))
	vectors := lists.Map(clusters, func(rows [][]float64) []float64 { return total(momentsOf(rows, centre)) })
	return r.bootstrap(vectors, func(sum []float64) float64 { return standardisedAlpha(sum, len(centre)) })
}

// RawAlphaInterval bootstraps the α of the items as they are, by drawing units. It is defined even where some item does not vary.
func (r Resampling) RawAlphaInterval(rows [][]float64) Bootstrap {
	centre := centreOf(rows)
	k, n := float64(len(centre)), float64(len(rows))
	// A unit's vector has its total, its values, and then the squares of those.
	vectors := lists.Map(rows, func(row []float64) []float64 {
		x := floats.SubTo(make([]float64, len(row)), row, centre)
		x = append([]float64{Sum(x)}, x...)
		return append(x, floats.MulTo(make([]float64, len(x)), x, x)...)
	})
	return r.bootstrap(vectors, func(sum []float64) float64 {
		spreads := make([]float64, len(sum)/2)
		for j := range spreads {
			spreads[j] = sum[len(spreads)+j] - sum[j]*sum[j]/n
		}
		if spreads[0] < noSpread*n {
			return math.NaN()
		}
		return k / (k - 1) * Difference(Sum(spreads[1:]), spreads[0]) / spreads[0]
	})
}

// AlphaDifference compares the standardised α of two conditions, both of which
// must have one, over the same units. It returns b − a with a paired bootstrap,
// and a test that swaps the conditions within units.
func (r Resampling) AlphaDifference(a, b [][]float64) (float64, Bootstrap, Permutation) {
	centre := centreOf(slices.Concat(a, b))
	ofA, ofB := momentsOf(a, centre), momentsOf(b, centre)
	width, pairs, swaps := len(ofA[0]), make([][]float64, len(a)), make([][]float64, len(a))
	for i := range pairs {
		pairs[i] = slices.Concat(ofA[i], ofB[i])
		swaps[i] = floats.SubTo(make([]float64, width), ofB[i], ofA[i])
	}
	difference := func(sum []float64) float64 {
		return Difference(standardisedAlpha(sum[:width], len(centre)), standardisedAlpha(sum[width:], len(centre)))
	}
	whole := total(pairs)
	observed, interval := difference(whole), r.bootstrap(pairs, difference)

	test, hits := Permutation{Exact: math.Exp2(float64(len(a))) <= mostArrangements}, 0
	moved, sum := make([]float64, width), make([]float64, 2*width)
	count := func() {
		floats.AddTo(sum[:width], whole[:width], moved)
		floats.SubTo(sum[width:], whole[width:], moved)
		if value := difference(sum); !math.IsNaN(value) {
			test.Arrangements++
			if math.Abs(value) >= math.Abs(observed)-tieTolerance {
				hits++
			}
		}
	}
	if test.Exact {
		// Swapping all units only changes the sign, so the first stays as it is.
		eachSubsetSum(swaps[1:], moved, count)
		test.P, test.Arrangements = float64(hits)/float64(test.Arrangements), 2*test.Arrangements
		return observed, interval, test
	}
	for range r.Draws {
		clear(moved)
		for _, swap := range swaps {
			if r.Random.Uint64()&1 == 1 {
				floats.Add(moved, swap)
			}
		}
		count()
	}
	test.P = float64(hits+1) / float64(test.Arrangements+1)
	return observed, interval, test
}

// eachSubsetSum calls visit with each subset of vectors added to sum.
func eachSubsetSum(vectors [][]float64, sum []float64, visit func()) {
	if len(vectors) == 0 {
		visit()
		return
	}
	eachSubsetSum(vectors[1:], sum, visit)
	floats.Add(sum, vectors[0])
	eachSubsetSum(vectors[1:], sum, visit)
	floats.Sub(sum, vectors[0])
}
