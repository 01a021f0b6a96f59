package deliberation

import (
	"fmt"
	"slices"
	"strconv"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/ordinal"
)

const (
	boostFormula  = "rating ~ condition + (1|item)"
	slopeFormula  = "rating ~ condition + (rep|item)"
	pooledFormula = "rating ~ condition + model + (1|item)"
	typeFormula   = "rating ~ condition * type + (1|item)"
	sizeFormula   = "rating ~ size + (1|item)"
	// The paper takes a group's members to be independent; this term does not.
	conversationTerm = " + (1|conversation)"

	mixedModel = "Cumulative logit mixed model, fitted by Laplace's method. Estimates are in log odds, with 95% Wald intervals and tests. " +
		"Points is the same contrast as a mean of the items' differences, with a 95% t interval over items. "
)

var effectColumns = slices.Concat(
	ratingCount,
	result.WaldColumns("The effect that the method names, in log odds of a higher rating."),
	claims.PointsColumns,
)

// An effect is a contrast in log odds, with the same in points.
type effect struct {
	stats.Estimate
	points claims.Estimate
}

func noEffect(why string) effect { return effect{stats.NotEstimable(why), claims.None()} }

// A fit is a model of some ratings, or the reason why there is none.
type fit struct {
	*ordinal.Model
	data    ratings
	formula string
	err     error
}

func fitModel(data ratings, formula string) fit { return fitWith(ordinal.Options{}, data, formula) }

func fitWith(options ordinal.Options, data ratings, formula string) fit {
	f := fit{data: data, formula: formula}
	parsed, err := ordinal.ParseFormula(formula)
	if err != nil {
		panic(err) // formulas are constants
	}
	names := append(parsed.Variables(), "condition")
	variables := lists.Map(names, func(name string) ordinal.Variable { return variable(data, name) })
	f.Model, f.err = options.Fit(formula, variables)
	return f
}

func variable(data ratings, name string) ordinal.Variable {
	numeric := func(of func(rating) float64) ordinal.Variable { return ordinal.Numeric(name, lineage.Values(data, of)) }
	switch name {
	case "rating":
		return numeric(rating.score)
	case "rep":
		return numeric(func(r rating) float64 { return float64(r.Rep) })
	case "size":
		return numeric(func(r rating) float64 { return float64(r.Size) }).AsFactor()
	}
	return ordinal.Factor(name, lineage.Values(data, factors[name]))
}

// factors gives a rating's level of each factor that a formula may name.
var factors = map[string]func(rating) string{
	"condition":    rating.condition,
	"item":         rating.itemID,
	"conversation": rating.conversation,
	"size":         func(r rating) string { return strconv.Itoa(r.Size) },
	"model":        modelOf,
	"type":         func(r rating) string { return r.Type },
	"arm":          func(r rating) string { return r.Arm },
}

// withModels returns the formula that pools the data's models.
func withModels(data ratings) string {
	if len(variable(data, "model").Levels) > 1 {
		return pooledFormula
	}
	return boostFormula
}

// contrast returns level b of a factor less level a, at a point that may be nil.
func (f fit) contrast(at ordinal.Point, factor string, a, b any) effect {
	levelA, levelB := fmt.Sprint(a), fmt.Sprint(b)
	e := effect{points: f.inPoints(at, factor, levelA, levelB)}
	if f.err != nil {
		e.Estimate = stats.NotEstimable(f.err.Error())
	} else {
		e.Estimate = f.Contrast(at.With(factor, levelA), at.With(factor, levelB))
	}
	return e
}

// inPoints is a contrast as a t-test over items. It needs no model.
func (f fit) inPoints(at ordinal.Point, factor, a, b string) claims.Estimate {
	levelOf := factors[factor]
	rows := lists.Filter(f.data.Rows(), func(r rating) bool {
		for name, level := range at {
			if factors[name](r) != level {
				return false
			}
		}
		return levelOf(r) == a || levelOf(r) == b
	})
	cellOf := func(r rating) claims.Cell {
		cell := r.cell()
		if factor == "model" {
			cell.Model = ""
		}
		return cell
	}
	return differenceInPoints(rows, func(r rating) bool { return levelOf(r) == b }, cellOf, nil).OverUnits(claims.AsObserved)
}

// boost returns group − solo.
func (f fit) boost(at ordinal.Point) effect { return f.contrast(at, "condition", solo, group) }

// add writes an estimate of this model as a row. One that stands comes with the
// model's warnings.
func (f fit) add(t *result.Table, e effect, keys ...any) *result.Row {
	row := t.Add(f.data, keys...).Setting("formula", f.formula).SetCount("n", f.data.Len()).SetWald(e.Estimate)
	claims.SetPoints(row, e.points, 0.95)
	if e.Note == "" {
		for _, warning := range f.Warnings {
			row.Notef("%s", warning)
		}
	}
	return row
}

// addPairs writes all contrasts among a factor's levels.
func (f fit) addPairs(t *result.Table, factor string) {
	var pairs []ordinal.Pair
	err := f.err
	if err == nil {
		pairs, err = f.Pairs(factor, "")
	}
	if err == nil && len(pairs) == 0 {
		err = fmt.Errorf("there is only one %s", factor)
	}
	if err != nil {
		f.add(t, noEffect(err.Error()), lineage.Pooled, lineage.Pooled)
	}
	for _, pair := range pairs {
		f.add(t, effect{pair.Estimate, f.inPoints(nil, factor, pair.A, pair.B)}, pair.A, pair.B).Set("p_tukey", pair.Tukey)
	}
	result.Adjust("all pairs", t.Rows)
}

// groupSizes returns the sizes above 1 that occur, valid or not.
func groupSizes(data ratings) (sizes []string) {
	for _, size := range lineage.By(data, "size", sizeOf) {
		if size.Key > 1 {
			sizes = append(sizes, strconv.Itoa(size.Key))
		}
	}
	return sizes
}
