package deliberation

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/words"
)

// claimFormula gives a claim its estimate in log odds. Each item has an effect of its own,
// and a conversation lies within one item, so it holds however much the members copy each other.
const claimFormula = "rating ~ side + (side|item)"

// A side is the group sizes on one side of a comparison.
type side struct {
	name, inWords     string
	smallest, largest int
}

var (
	alone  = side{"1", "a model alone", 1, 1}
	pairs  = side{"2", "pairs", 2, 2}
	triads = side{"3", "triads", 3, 3}
	groups = side{"more", "groups", 2, math.MaxInt}
)

func (s side) has(r rating) bool { return s.smallest <= r.Size && r.Size <= s.largest }

// A comparison is b − a, over the cells of model and item that have both sides.
type comparison struct {
	contrast claims.Contrast
	used     ratings
	types    []string // of item, where it is a boost

	inPoints  claims.Estimator
	inLogOdds func() claims.Estimate
}

// compare takes final ratings, valid or not. It fits nothing until an estimate is asked for.
func compare(final ratings, a, b side, attempts claims.Attempts) *comparison {
	final = final.Where(fmt.Sprintf("size = %s or %s", a.name, b.name), func(r rating) bool { return a.has(r) || b.has(r) })
	c := &comparison{contrast: differenceInPoints(final.Rows(), b.has, rating.cell, attempts)}
	c.contrast.Terms = claims.Sides(a.inWords, b.inWords)
	c.used = claims.Compared(c.contrast, validOnly(final), rating.cell)
	c.inPoints = claims.Cached(c.contrast.OverUnits)
	c.inLogOdds = sync.OnceValue(func() claims.Estimate { return fitLogOdds(c.used, b, c.inPoints(claims.AsObserved)) })
	return c
}

// differenceInPoints is the mean of the ratings on side b, less that of the others.
func differenceInPoints(rows []rating, isOnB func(rating) bool, cellOf func(rating) claims.Cell, attempts claims.Attempts) claims.Contrast {
	width := scale.Max - scale.Min
	answers := lists.Map(rows, func(r rating) claims.Answer {
		answer := claims.Answer{
			Cell: cellOf(r), Item: r.itemID(), Term: int(stats.Indicator(isOnB(r))),
			Value: r.score(), Scale: claims.Scale{Low: scale.Min, High: scale.Max}, Failure: attempts.Of(r.Origin),
		}
		if !r.onScale() {
			answer.Value, answer.Failure = math.NaN(), claims.Missing
		}
		return answer
	})
	return claims.Contrast{Terms: claims.Difference(), Answers: answers, Scale: claims.Scale{Low: -width, High: width}}
}

// cell makes one unit of the versions of a matched item, which are named STORY-TYPE, since they rise and fall together.
func (r rating) cell() claims.Cell {
	unit, isMatched := strings.CutSuffix(r.Item, "-"+r.Type)
	if !isMatched {
		unit = r.itemID()
	}
	return claims.Cell{Model: r.Model, Unit: unit, Name: r.Type}
}

func fitLogOdds(data ratings, b side, points claims.Estimate) claims.Estimate {
	if data.Len() == 0 {
		return claims.None()
	}
	formula := claimFormula
	if len(points.Models) > 1 {
		formula += " + model"
	}
	sides := ordinal.Numeric("side", lineage.Values(data, func(r rating) float64 { return stats.Indicator(b.has(r)) })).AsFactor()
	model, err := ordinal.Fit(formula, []ordinal.Variable{variable(data, "rating"), sides, variable(data, "model"), variable(data, "item")})
	if err != nil {
		return claims.FromFit(stats.NotEstimable(err.Error()), points)
	}
	return claims.FromFit(model.Contrast(ordinal.Point{"side": "0"}, ordinal.Point{"side": "1"}), points)
}

func (c *comparison) part(name string, family *claims.Family) claims.Part {
	return claims.Part{Name: name, Estimate: c.inPoints, Family: family, Fit: c.inLogOdds}
}

// less returns the difference between two comparisons that rest on different items.
func (c *comparison) less(other *comparison) claims.Part {
	both := claims.Contrast{
		Terms: append(c.termsAs(1, 0), other.termsAs(-1, 1)...),
		Scale: claims.Scale{Low: 2 * c.contrast.Scale.Low, High: 2 * c.contrast.Scale.High},
	}
	both.Answers = append(both.Answers, c.contrast.Answers...)
	for _, answer := range other.contrast.Answers {
		answer.Term += len(c.contrast.Terms)
		both.Answers = append(both.Answers, answer)
	}
	return claims.Part{Estimate: claims.Cached(both.OverUnits), Fit: sumOfFits([]float64{1, -1}, c, other)}
}

// termsAs returns the comparison's terms as one sample of a larger contrast.
func (c *comparison) termsAs(sign float64, sample int) []claims.Term {
	return lists.Map(c.contrast.Terms, func(t claims.Term) claims.Term {
		return claims.Term{Name: t.Name + " on " + words.List(c.types) + " items", Weight: sign * t.Weight, Sample: sample}
	})
}

func sumOfFits(weights []float64, of ...*comparison) func() claims.Estimate {
	return func() claims.Estimate {
		return claims.Sum(weights, lists.Map(of, func(c *comparison) claims.Estimate { return c.inLogOdds() }))
	}
}
