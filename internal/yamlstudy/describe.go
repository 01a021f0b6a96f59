package yamlstudy

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// meanKeys are those of the table means, for one level of one factor.
func (e *experiment) meanKeys(model, factor, level string) []any {
	keys := []any{model}
	for _, f := range e.factors {
		if f.Name == factor {
			keys = append(keys, level)
		} else {
			keys = append(keys, lineage.Pooled)
		}
	}
	return keys
}

var meansResult = Catalog.Declare("means",
	result.Key.Column("model", "The model's name in params.yaml; all pools the models."),
	answerCount, itemCount,
	result.Number.Column("mean", "The mean answer, with items weighted equally."),
	result.Number.Column("ci_low", "The lower end of its 95% interval."),
	result.Number.Columns("ci_high"),
	result.Number.Column("sd", "The standard deviation of single answers."),
).WithOthers("The level of the factor of this name; all pools the levels.")

// means has a row for all answers, for each level of each factor, and for each combination of all factors.
func (e *experiment) means(valid answers) *result.Table {
	t := meansResult.WithKeys(e.factorNames()...).New("Mean answers", "Means weight items equally, and have 95% t intervals over items. The SD is that of single answers.")
	add := func(set answers, keys []any) {
		means := stats.MeansPerUnit(set.Rows(), answer.item, answer.value).InOrder()
		scale := e.Answer.analysed()
		t.Add(set, keys...).SetCount("n", set.Len()).SetCount("items", len(means)).
			SetMean("mean", means, scale.Low, scale.High, "item").Set("sd", stats.SD(lineage.Values(set, answer.value)))
	}
	var addCombinations func(set answers, keys []any, rest []factor)
	addCombinations = func(set answers, keys []any, rest []factor) {
		if len(rest) == 0 {
			add(set, keys)
			return
		}
		for _, level := range rest[0].split(set) {
			addCombinations(level.Set, append(slices.Clip(keys), level.Key), rest[1:])
		}
	}
	for _, model := range lineage.ByWithPooled(valid, "model", answer.model) {
		add(model.Set, e.meanKeys(model.Key, "", ""))
		for _, f := range e.factors {
			for _, level := range f.split(model.Set) {
				add(level.Set, e.meanKeys(model.Key, f.Name, level.Key))
			}
		}
		if len(e.factors) > 1 {
			addCombinations(model.Set, []any{model.Key}, e.factors)
		}
	}
	return t
}

var distributionResult = Catalog.Declare("distribution",
	result.Key.Columns("model"), factorKey,
	result.Key.Column("level", "The factor's level."),
	result.Key.Column("answer", "The answer, after re-keying."),
	result.Count.Column("n", "The number of times that it was given."),
	result.Percent.Column("percent", "That number in percent of the level's answers."),
)

func (e *experiment) distribution(valid answers) *result.Table {
	t := distributionResult.New("The distribution of answers", "Counts of valid answers, after re-keying, and their share of the level's.")
	add := func(set answers, model, factor, level string) {
		counts := map[float64]int{}
		for _, value := range lineage.Values(set, answer.value) {
			counts[value]++
		}
		for value := e.Answer.analysed().Low; value <= e.Answer.analysed().High; value++ {
			n := counts[value]
			row := t.Add(set, model, factor, level, value).SetCount("n", n).Set("percent", 100*float64(n)/float64(set.Len()))
			if set.Len() == 0 {
				row.Notef("no valid answer")
			}
		}
	}
	for _, model := range lineage.By(valid, "model", answer.model) {
		add(model.Set, model.Key, lineage.Pooled, lineage.Pooled)
		for _, f := range e.factors {
			for _, level := range f.split(model.Set) {
				add(level.Set, model.Key, f.Name, level.Key)
			}
		}
	}
	return t
}

var orderEffectResult = Catalog.Declare("order_effect",
	result.Key.Columns("model"), answerCount, itemCount,
	result.Percent.Column("first", "The percentage of answers that chose the option shown first."),
	result.Percent.Columns("ci_low", "ci_high"), result.P.Columns("p"),
)

func (e *experiment) orderEffect(valid answers) *result.Table {
	t := orderEffectResult.New("How often the option shown first is chosen",
		"Both orders are asked, so a model that ignores the order has 50%. Items weigh equally, and so do the two orders. The test is a t-test over items.")
	sign := lo.Associate(e.items, func(it item) (string, float64) { return it.Name, float64(1 - 2*it.Reversed) })
	for _, model := range lineage.ByWithPooled(valid, "model", answer.model) {
		// The second column is chosen more often when it is swapped to the front, by twice the excess over 50%.
		c := claims.Contrast{Terms: claims.Difference(), Scale: claims.Scale{Low: -50, High: 50}}
		cellOf := func(a answer) claims.Cell {
			return claims.Cell{Model: a.Model, Unit: a.Item, Name: e.conditionOf(a.Columns, []string{orderFactor})}
		}
		for _, a := range model.Rows() {
			term := int(stats.Indicator(a.Columns[orderFactor] == swapped))
			c.Answers = append(c.Answers, claims.Answer{Cell: cellOf(a), Term: term, Value: 50 * cmp.Or(sign[a.Item], 1) * a.Value})
		}
		excess, used := c.OverUnits(claims.AsObserved), claims.Compared(c, model.Set, cellOf)
		low, high := excess.Interval(0.95)
		row := t.Add(used, model.Key).SetCount("n", used.Len()).SetCount("items", excess.Units).
			Set("first", 50+excess.Value).SetInterval(50+low, 50+high).Set("p", excess.P(0))
		if math.IsNaN(low) {
			row.Notef("a test needs items that have both orders, and that differ")
		}
	}
	return t
}

var referenceResult = Catalog.Declare("reference",
	result.Key.Columns("model"), itemCount,
	result.Number.Column("r", "Pearson's correlation of the items' mean answers with their reference values."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
	result.Number.Column("spearman", "Spearman's correlation of the same."),
)

func (e *experiment) reference(valid answers, column string) *result.Table {
	t := referenceResult.New("Correlation with "+column,
		"Between each item's mean answer, over all conditions, and its value in that column. Pearson's r has Fisher's 95% interval.")
	theirs := lo.Associate(e.items, func(it item) (string, float64) { return it.Name, it.Reference })
	valid = valid.Exclude("the item has no value in "+column, func(a answer) bool {
		value, known := theirs[a.Item]
		return !known || math.IsNaN(value)
	})
	for _, model := range lineage.ByWithPooled(valid, "model", answer.model) {
		rows := model.Rows()
		ours := stats.MeansPerUnit(rows, answer.item, answer.value).InOrder()
		people := stats.MeansPerUnit(rows, answer.item, func(a answer) float64 { return theirs[a.Item] }).InOrder()
		row := t.Add(model.Set, model.Key).SetCount("items", len(ours))
		r, p := stats.Pearson(ours, people)
		if len(ours) < 4 || math.IsNaN(r) {
			row.Notef("a correlation needs 4 items, and means that vary")
			continue
		}
		low, high := stats.Estimate{Value: math.Atanh(r), SE: 1 / math.Sqrt(float64(len(ours)-3))}.Interval(0.95)
		row.Set("r", r).SetInterval(math.Tanh(low), math.Tanh(high)).Set("p", p).Set("spearman", stats.Spearman(ours, people))
	}
	return t
}
