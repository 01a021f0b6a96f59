package claims

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"gonum.org/v1/gonum/stat/combin"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// OverUnits is the t-test over the units' means. Independent samples are added by Welch's method.
// Where nothing varies, the test is exact.
func (c Contrast) OverUnits(lean Lean) Estimate {
	samples := c.Samples(lean)
	estimates := lists.Map(samples, overUnits)
	e := estimates[0]
	if len(estimates) > 1 {
		e = Sum(slices.Repeat([]float64{1}, len(estimates)), estimates)
	}
	for _, factor := range c.Sampled {
		e = factor.widen(e, samples)
	}
	if e.SE <= noSpread {
		e.ExactTail = chanceOfAgreeing(estimates, e.AlsoOver)
	}
	e.Means = func() []result.Mean { return c.means(Contrast.OverUnits) }
	return c.described(e)
}

// described adds what is known of the contrast, whatever the test.
func (c Contrast) described(e Estimate) Estimate {
	e.Scale = c.Scale
	if e.Failed = c.Failed(); e.Failed > 0 {
		e.Unanswered = c.unanswered()
	}
	return e
}

func overUnits(cells []CellValue) Estimate {
	means := meansBy(cells, func(c Cell) Cell { return Cell{Unit: c.Unit} })
	units := valuesOf(means)
	byUnit := lo.Associate(means, func(mean CellValue) (string, float64) { return mean.Unit, mean.Value })
	return Estimate{
		Value: stats.Mean(units), SE: stats.SD(units) / math.Sqrt(float64(len(units))), DF: float64(len(units) - 1),
		Units: len(units), Models: modelsOf(cells), Influence: OnMean(byUnit),
	}
}

// chanceOfAgreeing is the one-sided p-value of samples within which all units agree. It is the
// sign test's for one sample, and for several the permutation test's of the two smallest.
func chanceOfAgreeing(samples []Estimate, alsoOver []Sample) float64 {
	sizes := lists.Map(samples, func(e Estimate) int { return e.Units })
	slices.Sort(sizes)
	chance := signTail(sizes[0])
	if len(sizes) > 1 {
		chance = math.Exp(-combin.LogGeneralizedBinomial(float64(sizes[0]+sizes[1]), float64(sizes[0])))
	}
	for _, sample := range alsoOver {
		chance = max(chance, signTail(sample.Levels))
	}
	return max(chance, math.SmallestNonzeroFloat64)
}

// signTail is the chance that so many fair coins all fall one given way.
func signTail(n int) float64 { return math.Exp2(-float64(n)) }

// OverUnitsAndModels also lets the effect vary between models; see stats.CrossedT.
func (c Contrast) OverUnitsAndModels(lean Lean) Estimate {
	e := c.OverUnits(lean)
	means := meansBy(c.Samples(lean)[0], func(c Cell) Cell { return Cell{Unit: c.Unit, Model: c.Model} })
	var units, models []string
	for _, mean := range means {
		units = append(units, mean.Unit)
		models = append(models, mean.Model)
	}
	if test := stats.CrossedT(valuesOf(means), units, models); len(e.Models) > 1 && test.Note == "" {
		e.Value, e.SE, e.DF, e.ExactTail = test.Mean, test.SE, test.DF, 0
		e.Means = func() []result.Mean { return c.means(Contrast.OverUnitsAndModels) }
	}
	return e
}

// Share is for a Level of answers from 0 to 100. It is Wilson's score test, after
// Korn and Graubard: n is as many independent cells as would give the variance
// between the units, and the degrees of freedom are those of the units.
func (c Contrast) Share(lean Lean) Estimate {
	cells := c.Samples(lean)[0]
	e := c.described(overUnits(cells))
	e.Scale = Scale{0, 100}
	if e.Units < 2 {
		return e
	}
	// A few units may agree by chance, so the error is at least that of independent cells.
	share, df, n := e.Value, e.DF, float64(len(cells))
	e.SE = max(e.SE, stats.SD(valuesOf(cells))/math.Sqrt(n))
	if e.SE > noSpread {
		n = min(n, share*(100-share)/(e.SE*e.SE))
	}
	e.Tail = func(truth float64) float64 {
		return stats.StudentTail(score(share-truth, truth*(100-truth)/n), df)
	}
	return e
}

// score returns a gap in standard errors. No gap is 0, even without variance.
func score(gap, variance float64) float64 {
	if gap == 0 {
		return 0
	}
	return gap / math.Sqrt(variance)
}

// meansBy averages the cells that have the same group, in the order of their first cells.
func meansBy(cells []CellValue, groupOf func(Cell) Cell) (means []CellValue) {
	values := map[Cell][]float64{}
	for _, cell := range cells {
		group := groupOf(cell.Cell)
		if values[group] == nil {
			means = append(means, CellValue{Cell: group})
		}
		values[group] = append(values[group], cell.Value)
	}
	for i := range means {
		means[i].Value = stats.Mean(values[means[i].Cell])
	}
	return means
}

func valuesOf(cells []CellValue) []float64 {
	return lists.Map(cells, func(cell CellValue) float64 { return cell.Value })
}

func modelsOf(cells []CellValue) []string {
	return lo.Uniq(lists.Map(cells, func(cell CellValue) string { return cell.Model }))
}
