package yamlstudy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
)

// A shape is a way in which made-up ratings from 1 to 7 fall. Without an effect, its conditions are exchangeable.
type shape struct {
	name           string
	level, levelSD float64 // of the items
	noise          float64 // the SD of a rating; at 0 the model has a usual one, from which it slips a point once in five times
	flips          float64 // the chance that an item is at the top of the scale in a condition
	high           float64 // the lowest rating that counts as high
}

var shapes = []shape{
	{name: "smooth", level: 4, levelSD: 1, noise: 1, high: 5},
	{name: "repeating", level: 4, levelSD: 1.5, high: 5},
	{name: "floored", level: 0.9, levelSD: 0.6, high: 2},
	{name: "flipping", level: 2, levelSD: 0.6, flips: 0.1, high: 3},
}

// condition returns a source of one item's ratings in one condition.
func (s shape) condition(random *rand.Rand, mean float64) func() float64 {
	mean += 0.35 * random.NormFloat64()
	if random.Float64() < s.flips {
		mean = 7
	}
	return func() float64 {
		rating := math.Round(mean + s.noise*random.NormFloat64())
		if s.noise == 0 && random.Float64() < 0.2 {
			rating += float64(2*random.IntN(2) - 1)
		}
		return min(7, max(1, rating))
	}
}

func (s shape) itemLevel(random *rand.Rand) float64 { return s.level + s.levelSD*random.NormFloat64() }

// meanDifference is what a shift makes of the mean rating, over very many items.
func (s shape) meanDifference(shift float64) float64 {
	random, differences := rand.New(rand.NewPCG(1, 1)), make([]float64, 1_000_000)
	for i := range differences {
		level := s.itemLevel(random)
		differences[i] = s.condition(random, level+shift)() - s.condition(random, level)()
	}
	return stats.Mean(differences)
}

func madeUpFactor(name string, levels ...string) factor {
	return factor{Factor: Factor{Name: name}, levels: lists.Map(levels, func(name string) level { return level{Name: name} })}
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, prefix+strconv.Itoa(i))
	}
	return names
}

// rated is an experiment on a scale from 1 to 7, with the factor frame and some more.
func rated(more ...factor) *experiment {
	e := &experiment{factors: append([]factor{madeUpFactor("frame", "loss", "gain")}, more...)}
	e.Answer.Scale = []int{1, 7}
	return e
}

func chosen() *experiment {
	e := rated(madeUpFactor(orderFactor, listed, swapped))
	e.Answer = Answer{Choice: []string{"one", "two"}}
	return e
}

var framing = Claim{ID: "c", Pair: Pair{"frame", "loss", "gain"}}

func inPointsOnly(c Claim) Claim {
	c.In = points
	return c
}

func withMargin(c Claim, margin float64) Claim {
	c.Margin = &margin
	return c
}

// madeUp asks a model each item in each combination of levels. Source returns what gives the answers there.
func (e *experiment) madeUp(model string, items, repetitions int, source func(item int, levels tabular.Others) func() float64) (rows []answer) {
	for item := range items {
		for _, combination := range lists.Product(lists.Map(e.factors, factor.levelNames)) {
			levels := tabular.Others{}
			for i, f := range e.factors {
				levels[f.Name] = combination[i]
			}
			draw := source(item, levels)
			for rep := 1; draw != nil && rep <= repetitions; rep++ {
				rows = append(rows, answer{Model: model, Item: fmt.Sprint("i", item), Columns: levels, Rep: rep, Value: draw()})
			}
		}
	}
	return rows
}

func always(value float64) func() float64 { return func() float64 { return value } }

func gain(levels tabular.Others) float64 { return stats.Indicator(levels["frame"] == "gain") }

func without(rows []answer, lost func(answer) bool) []answer {
	for i, row := range rows {
		if lost(row) {
			rows[i].Value = math.NaN()
		}
	}
	return rows
}

func (e *experiment) casesOf(c Claim, rows []answer) (pooled, byModel []claims.Case) {
	return evidence{experiment: e, final: lineage.All("answers", rows)}.cases([]Claim{c})
}
