package deliberation

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/ordinal"
)

// influence approximates how far each item moved a fitted estimate, without fitting again. Each
// item's own effect is weighted as in a random-effects mean, and all are scaled to the fit's standard error.
func (c *comparison) influence(model *ordinal.Model, e verdicts.Estimate) verdicts.Influence {
	cuts := cutPoints(lists.Map(model.Thresholds, func(threshold ordinal.Parameter) float64 { return threshold.Value }))
	type sides struct{ a, b []float64 }
	items, categories := map[string]sides{}, model.Categories()
	for _, r := range c.used.Rows() {
		category := float64(slices.Index(categories, strconv.Itoa(int(r.score()))))
		item := items[r.itemID()]
		if c.b.has(r) {
			item.b = append(item.b, category)
		} else {
			item.a = append(item.a, category)
		}
		items[r.itemID()] = item
	}
	ids := slices.Sorted(maps.Keys(items))
	var effects, weights []float64
	for _, id := range ids {
		a, varianceOfA := cuts.locate(items[id].a)
		b, varianceOfB := cuts.locate(items[id].b)
		effects = append(effects, b-a)
		weights = append(weights, 1/(e.UnitSD*e.UnitSD+varianceOfA+varianceOfB))
	}
	mean := stats.Dot(weights, effects) / stats.Sum(weights)
	influence := verdicts.Influence{}
	for i, id := range ids {
		influence[id] = weights[i] * stats.Difference(mean, effects[i])
	}
	return influence.WithSE(e.SE)
}

// cutPoints divide the log odds into categories, which count from 0.
type cutPoints []float64

// locate returns the log odds at which these categories' mean is expected, and its variance.
func (t cutPoints) locate(categories []float64) (logOdds, variance float64) {
	// A quarter of a step keeps ratings that are all at one end of the scale at finite log odds.
	n := float64(len(categories))
	mean := min(float64(len(t))-0.25/n, max(0.25/n, stats.Mean(categories)))
	low, high := t[0]-20, t[len(t)-1]+20
	for range 40 {
		logOdds = (low + high) / 2
		if expected, _, _ := t.moments(logOdds); expected < mean {
			low = logOdds
		} else {
			high = logOdds
		}
	}
	_, slope, spread := t.moments(logOdds)
	return logOdds, spread / (n * slope * slope)
}

// moments returns the expected category, its slope in the log odds, and the category's variance.
func (t cutPoints) moments(logOdds float64) (mean, slope, variance float64) {
	squares := 0.0
	for k, threshold := range t {
		above := 1 / (1 + math.Exp(threshold-logOdds))
		mean += above
		slope += above * (1 - above)
		squares += float64(2*k+1) * above
	}
	return mean, slope, squares - mean*mean
}
