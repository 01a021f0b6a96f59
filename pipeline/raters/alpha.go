package raters

import (
	"math"
	"slices"

	"trolley/pipeline/stats"
)

// A textValues holds the units of one text. A unit is the values that its raters gave, at least two.
type textValues [][]float64

// coincidences is Krippendorff's matrix of coincidences, kept text by text so that texts can be resampled.
type coincidences struct {
	level  Level
	values []float64 // distinct, in ascending order
	pairs  [][]pair  // by text
}

// A pair is two raters' values for one unit, as positions in values. Each is listed in both orders.
type pair struct {
	a, b   int
	weight float64
}

func coincide(level Level, texts []textValues) coincidences {
	c := coincidences{level: level, pairs: make([][]pair, len(texts))}
	for _, units := range texts {
		c.values = append(c.values, slices.Concat(units...)...)
	}
	slices.Sort(c.values)
	c.values = slices.Compact(c.values)
	for t, units := range texts {
		for _, unit := range units {
			for i, a := range unit {
				for j, b := range unit {
					if i != j {
						c.pairs[t] = append(c.pairs[t], pair{slices.Index(c.values, a), slices.Index(c.values, b), 1 / float64(len(unit)-1)})
					}
				}
			}
		}
	}
	return c
}

// percentEqual returns the share of pairs whose values are the same.
func (c coincidences) percentEqual() float64 {
	var equal, all float64
	for _, p := range slices.Concat(c.pairs...) {
		all += p.weight
		if p.a == p.b {
			equal += p.weight
		}
	}
	return 100 * equal / all
}

// alpha is 1 less the observed disagreement over that expected by chance. It is NaN if no values differ.
func (c coincidences) alpha() float64 { return c.alphaOf(slices.Concat(c.pairs...)) }

func (c coincidences) alphaOf(pairs []pair) float64 {
	totals := make([]float64, len(c.values))
	for _, p := range pairs {
		totals[p.a] += p.weight
	}
	distance := c.metric(totals)
	var observed, expected float64
	for _, p := range pairs {
		observed += float64(p.weight * distance(p.a, p.b)) // the conversion forbids fused arithmetic
	}
	for a := range totals {
		for b := range totals {
			expected += float64(totals[a] * totals[b] * distance(a, b))
		}
	}
	if expected == 0 {
		return math.NaN()
	}
	return stats.Difference((stats.Sum(totals)-1)*observed/expected, 1)
}

// metric returns the squared distance between two values. For an ordinal measure it is that between their mean ranks.
func (c coincidences) metric(totals []float64) func(a, b int) float64 {
	positions := c.values
	switch c.level {
	case Nominal:
		return func(a, b int) float64 { return stats.Indicator(a != b) }
	case Ordinal:
		positions = make([]float64, len(totals))
		below := 0.0
		for i, total := range totals {
			positions[i] = below + total/2
			below += total
		}
	case Interval:
	}
	return func(a, b int) float64 { return (positions[a] - positions[b]) * (positions[a] - positions[b]) }
}

// interval is a 95% percentile bootstrap over texts. Unlike Krippendorff's own bootstrap, it
// works out the expected disagreement anew in each draw, since that is estimated too.
func (c coincidences) interval(r stats.Resampling) stats.Bootstrap {
	var alphas []float64
	for range r.Draws {
		drawn := slices.Concat(stats.Resample(c.pairs, r.Random)...)
		if alpha := c.alphaOf(drawn); !math.IsNaN(alpha) {
			alphas = append(alphas, alpha)
		}
	}
	b := stats.Bootstrap{Low: math.NaN(), High: math.NaN(), Undefined: r.Draws - len(alphas)}
	if 2*b.Undefined < r.Draws {
		b.Low, b.High = stats.PercentileInterval(alphas)
	}
	return b
}
