package deliberation

import (
	"fmt"
	"math"
	"slices"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/design"
	"trolley/pipeline/stats/ordinal"
)

// The two models behind a verdict. Both give each item an effect of its own, and a
// conversation lies within one item, so both allow for its members agreeing.
const (
	// This one is on the paper's scale, and holds however much the members copy each other.
	itemSlopes = "(side|item)"
	// Groups may also spread wider than solo ratings, which on a skewed scale passes
	// for a boost. This one allows for that, but is biased where members only copy each other.
	withConversations = itemSlopes + " + (0 + in_group|group)"
)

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

// A comparison is b − a in log odds, over the cells of model and item that have both sides.
type comparison struct {
	b        side
	asked    []rating // with those that have no valid value
	used     ratings
	attempts verdicts.Attempts

	bySlopes, byConversations verdicts.Estimator
}

// compare takes final ratings, valid or not. It fits nothing until an estimate is asked for.
func compare(final ratings, a, b side, attempts verdicts.Attempts) *comparison {
	final = final.Where(fmt.Sprintf("size = %s or %s", a.name, b.name), func(r rating) bool { return a.has(r) || b.has(r) })
	c := &comparison{b: b, attempts: attempts}
	c.asked = inCellsWithBothSides(final, b).Rows()
	c.used = inCellsWithBothSides(validOnly(final), b)
	c.bySlopes = verdicts.Cached(func(lean verdicts.Lean) verdicts.Estimate { return c.estimate(itemSlopes, lean) })
	c.byConversations = verdicts.Cached(func(lean verdicts.Lean) verdicts.Estimate { return c.estimate(withConversations, lean) })
	return c
}

func inCellsWithBothSides(set ratings, b side) ratings {
	type cell struct {
		model, itemType, item string
		onB                   bool
	}
	present := lists.Members(lineage.Values(set, func(r rating) cell { return cell{r.Model, r.Type, r.Item, b.has(r)} }))
	return set.Exclude("the model has no rating of this item on the other side", func(r rating) bool {
		return !present[cell{r.Model, r.Type, r.Item, !b.has(r)}]
	})
}

func (c *comparison) failureOf(r rating) verdicts.Failure {
	if !r.onScale() {
		return verdicts.Missing
	}
	return c.attempts.Of(r.Origin)
}

// leaning returns the ratings with the doubtful ones at an end of the scale.
func (c *comparison) leaning(lean verdicts.Lean) []rating {
	contrast := verdicts.Contrast{Terms: verdicts.Difference()}
	for _, r := range c.asked {
		contrast.Answers = append(contrast.Answers, verdicts.Answer{
			Term: int(stats.Indicator(c.b.has(r))), Value: r.Rating, Scale: verdicts.Scale{Low: scale.Min, High: scale.Max}, Failure: c.failureOf(r),
		})
	}
	rows := slices.Clone(c.asked)
	for i, value := range contrast.OrdinalValues(lean) {
		rows[i].Rating = value
	}
	return rows
}

func (c *comparison) estimate(randomTerms string, lean verdicts.Lean) verdicts.Estimate {
	data := c.used
	if lean != verdicts.AsObserved {
		data = lineage.All(ratingsTable.Name, c.leaning(lean))
	}
	if data.Len() == 0 {
		return verdicts.None()
	}
	models, items := variable(data, "model"), variable(data, "item")
	e := verdicts.None()
	e.Models = models.Levels
	e.Units = len(items.Levels)
	e.Failed = lists.Count(c.asked, func(r rating) bool { return c.failureOf(r).Any() })

	formula := "rating ~ side + " + randomTerms
	if len(e.Models) > 1 {
		formula += " + model"
	}
	sides := design.Numeric("side", lineage.Values(data, func(r rating) float64 { return stats.Indicator(c.b.has(r)) })).AsFactor()
	variables := []design.Variable{variable(data, "rating"), sides, models, items}
	if randomTerms == withConversations {
		variables = append(variables, variable(data, "in_group"), variable(data, "group"))
	}
	model, err := ordinal.Fit(formula, variables)
	if err != nil {
		e.Failure = err.Error()
		return e
	}
	found := model.Contrast(design.Point{"side": "0"}, design.Point{"side": "1"})
	e.Value, e.Failure = found.Value, found.Note
	// Maximum likelihood divides the variance between items by n, and a t-test by n − 1.
	e.DF = float64(e.Units - 1)
	e.SE = found.SE * math.Sqrt(float64(e.Units)/e.DF)
	for _, spread := range model.Random {
		if spread.Group == "item" && spread.Term == "side1" {
			e.UnitSD = spread.SD
		}
	}
	if lean == verdicts.AsObserved && found.Note == "" {
		e.Influence = c.influence(model, e)
	}
	return e
}
