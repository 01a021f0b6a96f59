package yamlstudy

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const correlationMethod = "Pearson's r has Fisher's 95% interval."

// correlationColumns are those that setCorrelation fills.
func correlationColumns(with string) []result.Column {
	return slices.Concat(itemCount,
		result.Number.Column("r", "Pearson's correlation of the items' mean answers with "+with+"."),
		result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
		result.Number.Column("spearman", "Spearman's correlation of the same."))
}

func setCorrelation(row *result.Row, ours, theirs []float64) *result.Row {
	row.SetCount("items", len(ours))
	r, p := stats.Pearson(ours, theirs)
	if len(ours) < 4 || math.IsNaN(r) {
		return row.Notef("a correlation needs 4 items, and means that vary")
	}
	low, high := stats.Estimate{Value: math.Atanh(r), SE: 1 / math.Sqrt(float64(len(ours)-3))}.Interval(0.95)
	return row.Set("r", r).SetInterval(math.Tanh(low), math.Tanh(high)).Set("p", p).Set("spearman", stats.Spearman(ours, theirs))
}

var referenceResult = Catalog.Declare("reference", result.Key.Columns("model"), correlationColumns("their reference values")).WithOthers(outcomeMeaning)

func (e *experiment) reference(valid answers, column string) *result.Table {
	t := e.newTable(referenceResult, "Correlation with "+column,
		"Between each item's mean answer, over all conditions, and its value in that column. "+correlationMethod)
	rowOf := e.rowOf()
	theirs := func(a answer) float64 { return rowOf(a).Reference }
	valid = valid.Exclude("the item has no value in "+column, func(a answer) bool { return math.IsNaN(theirs(a)) })
	for _, o := range e.outcomes() {
		for _, model := range lineage.ByWithPooled(o.in(valid), "model", answer.model) {
			meansOf := func(value func(answer) float64) []float64 {
				return stats.MeansPerUnit(model.Rows(), answer.item, value).InOrder()
			}
			setCorrelation(t.Add(model, o.keys(model.Key)...), meansOf(answer.value), meansOf(theirs))
		}
	}
	return t
}

var againstPeopleResult = Catalog.Declare("against_people",
	modelKey, correlationColumns("people's"),
	result.Number.Column("distance", "The mean absolute difference between the model's mean answer to an item and people's."),
).WithOthers(outcomeMeaning)

var itemMeansResult = Catalog.Declare("item_means",
	modelKey, result.Key.Column("item", "The item's id."), answerCount,
	result.Number.Column("mean", "The model's mean answer, in the conditions that people had."),
	result.Number.Column("people", "People's mean answer."),
	result.Count.Column("participants", "The number of people who answered. It is empty if only their mean is known."),
).WithOthers(outcomeMeaning)

// againstPeople returns how closely each model follows people over the items, and the means that this rests on.
func (e *experiment) againstPeople(valid respondents) []*result.Table {
	const method = "An item's means are over the conditions that both the model and people had, which weigh equally. "
	summary := e.newTable(againstPeopleResult, "Models against people, over the items", method+correlationMethod)
	byItem := e.newTable(itemMeansResult, "Each item's mean answer, of models and of people", method)
	byItem.Bulk = true
	for _, o := range e.outcomes() {
		people := o.in(valid.people)
		if people.Len() == 0 {
			continue
		}
		placeOf := panels{factors: factorsOfPeople(e.factorNames(), people.Rows())}.placeOf
		peopleAt := lo.KeyBy(lineage.By(people, "item", answer.item), func(g group) string { return g.Key })
		for _, model := range lineage.ByWithPooled(o.in(valid.models), "model", answer.model) {
			var ours, theirs, distances []float64
			for _, item := range lineage.By(model.Set, "item", answer.item) {
				ofModel := stats.MeansPerUnit(item.Rows(), placeOf, answer.value)
				ofPeople := stats.MeansPerUnit(peopleAt[item.Key].Rows(), placeOf, answer.value)
				shared := ofModel.Minus(ofPeople).Units()
				if len(shared) == 0 {
					continue
				}
				our, their := stats.Mean(ofModel.At(shared)), stats.Mean(ofPeople.At(shared))
				ours, theirs, distances = append(ours, our), append(theirs, their), append(distances, math.Abs(stats.Difference(their, our)))
				isShared := func(a answer) bool { return slices.Contains(shared, placeOf(a)) }
				used, usedPeople := item.Where("conditions that people had", isShared), peopleAt[item.Key].Where("conditions that the model had", isShared)
				row := byItem.Add(used, o.keys(model.Key, item.Key)...).Also(usedPeople).SetCount("n", used.Len()).Set("mean", our).Set("people", their)
				if participants := lists.Set(usedPeople.Rows(), answer.participant); participants[""] {
					row.Notef("people are given as a mean")
				} else {
					row.SetCount("participants", len(participants))
				}
			}
			setCorrelation(summary.Add(model, o.keys(model.Key)...).Also(people), ours, theirs).Set("distance", stats.Mean(distances))
		}
	}
	return []*result.Table{summary, byItem}
}
