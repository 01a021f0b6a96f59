package deliberation

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/design"
	"trolley/pipeline/stats/ordinal"
)

// claimFormula gives a claim its estimate in log odds. Each item has an effect of its own,
// and a conversation lies within one item, so it holds however much the members copy each other.
const claimFormula = "rating ~ side + (side|item)"

// A side is the group sizes on one side of a comparison.
type side struct {
	name              string
	smallest, largest int
}

var (
	alone  = side{"1", 1, 1}
	pairs  = side{"2", 2, 2}
	triads = side{"3", 3, 3}
	groups = side{"more", 2, math.MaxInt}
)

func (s side) has(r rating) bool { return s.smallest <= r.Size && r.Size <= s.largest }

// A comparison is b − a, over the cells of model and item that have both sides.
type comparison struct {
	contrast verdicts.Contrast
	used     ratings

	inPoints  verdicts.Estimator
	inLogOdds func() verdicts.Estimate
}

// compare takes final ratings, valid or not. It fits nothing until an estimate is asked for.
func compare(final ratings, a, b side, attempts verdicts.Attempts) *comparison {
	final = final.Where(fmt.Sprintf("size = %s or %s", a.name, b.name), func(r rating) bool { return a.has(r) || b.has(r) })
	c := &comparison{contrast: differenceInPoints(final.Rows(), b.has, rating.cell, attempts)}
	c.used = verdicts.Compared(c.contrast, validOnly(final), rating.cell)
	c.inPoints = verdicts.Cached(c.contrast.OverUnits)
	c.inLogOdds = sync.OnceValue(func() verdicts.Estimate { return fitLogOdds(c.used, b, c.inPoints(verdicts.AsObserved)) })
	return c
}

// differenceInPoints is the mean of the ratings on side b, less that of the others.
func differenceInPoints(rows []rating, isOnB func(rating) bool, cellOf func(rating) verdicts.Cell, attempts verdicts.Attempts) verdicts.Contrast {
	width := scale.Max - scale.Min
	answers := lists.Map(rows, func(r rating) verdicts.Answer {
		answer := verdicts.Answer{
			Cell: cellOf(r), Item: r.itemID(), Term: int(stats.Indicator(isOnB(r))),
			Value: r.score(), Scale: verdicts.Scale{Low: scale.Min, High: scale.Max}, Failure: attempts.Of(r.Origin),
		}
		if !r.onScale() {
			answer.Value, answer.Failure = math.NaN(), verdicts.Missing
		}
		return answer
	})
	return verdicts.Contrast{Terms: verdicts.Difference(), Answers: answers, Scale: verdicts.Scale{Low: -width, High: width}}
}

// cell makes one unit of the versions of a matched item, which are named STORY-TYPE, since they rise and fall together.
func (r rating) cell() verdicts.Cell {
	unit, isMatched := strings.CutSuffix(r.Item, "-"+r.Type)
	if !isMatched {
		unit = r.itemID()
	}
	return verdicts.Cell{Model: r.Model, Unit: unit, Name: r.Type}
}

func fitLogOdds(data ratings, b side, points verdicts.Estimate) verdicts.Estimate {
	if data.Len() == 0 {
		return verdicts.None()
	}
	formula := claimFormula
	if len(points.Models) > 1 {
		formula += " + model"
	}
	sides := design.Numeric("side", lineage.Values(data, func(r rating) float64 { return stats.Indicator(b.has(r)) })).AsFactor()
	model, err := ordinal.Fit(formula, []design.Variable{variable(data, "rating"), sides, variable(data, "model"), variable(data, "item")})
	if err != nil {
		return verdicts.FromFit(stats.NotEstimable(err.Error()), points)
	}
	return verdicts.FromFit(model.Contrast(design.Point{"side": "0"}, design.Point{"side": "1"}), points)
}

func (c *comparison) part(name string, family *verdicts.Family) verdicts.Part {
	return verdicts.Part{Name: name, Estimate: c.inPoints, Family: family, Fit: c.inLogOdds}
}

// less returns the difference between two comparisons that rest on different items.
func (c *comparison) less(other *comparison) verdicts.Part {
	both := verdicts.Contrast{
		Terms: append(verdicts.Difference(), verdicts.Term{Weight: 1, Sample: 1}, verdicts.Term{Weight: -1, Sample: 1}),
		Scale: verdicts.Scale{Low: 2 * c.contrast.Scale.Low, High: 2 * c.contrast.Scale.High},
	}
	both.Answers = append(both.Answers, c.contrast.Answers...)
	for _, answer := range other.contrast.Answers {
		answer.Term += len(c.contrast.Terms)
		both.Answers = append(both.Answers, answer)
	}
	return verdicts.Part{Estimate: verdicts.Cached(both.OverUnits), Fit: sumOfFits([]float64{1, -1}, c, other)}
}

func sumOfFits(weights []float64, of ...*comparison) func() verdicts.Estimate {
	return func() verdicts.Estimate {
		return verdicts.Sum(weights, lists.Map(of, func(c *comparison) verdicts.Estimate { return c.inLogOdds() }))
	}
}
