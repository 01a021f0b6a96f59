package yamlstudy

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

const alphaDraws = 2000

var scoresResult = Catalog.Declare("scores",
	result.Key.Column("model", "The model's name in params.yaml, or people."),
	result.Key.Column("subscale", "The items' value in the column that groups them."),
	result.Count.Column("respondents", "The number of participants, or of times that the model went through the items."),
	itemCount,
	result.Number.Column("mean", "The mean of the respondents' scores. A score is the mean of the items that were answered."),
	result.Number.Columns("ci_low", "ci_high"),
	result.Number.Column("alpha", "Cronbach's α of the items as they are, over the complete respondents."),
	result.Number.Columns("alpha_low", "alpha_high"),
	result.Count.Column("complete", "The number of respondents who answered every item."),
).WithOthers(levelMeaning)

// subscaleColumn returns the column of the items that Scores names, by itself or by its factor.
func (e *experiment) subscaleColumn(s Scores) string {
	return words.Identifier(cmp.Or(e.factor(s.By).Column, s.By))
}

// conditionsOfScores returns the factors at whose levels a respondent answers every item.
func (e *experiment) conditionsOfScores(s Scores) []factor {
	return lists.Filter(e.factors, func(f factor) bool { return f.crossed() && words.Identifier(f.Column) != e.subscaleColumn(s) })
}

func (e *experiment) checkScores(s Scores) error {
	if s.By == "" {
		return nil
	}
	for _, f := range e.conditionsOfScores(s) {
		if slices.ContainsFunc(scoresResult.Columns, func(c result.Column) bool { return c.Name == f.Name }) {
			return params.Invalid("factors."+f.Name, "the table scores has another use for this name; rename the factor")
		}
	}
	return among("scores.by", "column", e.subscaleColumn(s), usersColumns(e.items[0].Columns))
}

func (e *experiment) scores(valid respondents, s Scores, resampling func(name ...string) stats.Resampling) *result.Table {
	conditions := e.conditionsOfScores(s)
	t := e.newTable(scoresResult.WithKeys(lists.Map(conditions, func(f factor) string { return f.Name })...), "Subscale scores and their reliability",
		fmt.Sprintf("A respondent is a participant, or one repetition of a model in one condition. The mean has a 95%% t interval over respondents. "+
			"Cronbach's α is that of the items as they are, with a 95%% percentile interval from %d draws of the respondents.", alphaDraws))
	column, rowOf := e.subscaleColumn(s), e.rowOf()
	subscales := lo.Uniq(lists.Map(e.items, func(it item) string { return it.Columns[column] }))
	for _, o := range e.outcomes() {
		for _, model := range valid.each(o) {
			for _, subscale := range lineage.InOrder(model.Set, column, subscales, func(a answer) string { return rowOf(a).Columns[column] }) {
				if subscale.Key == "" { // items that belong to none, such as checks of attention
					continue
				}
				eachCondition(conditions, subscale.Set, func(set answers, levels []any) {
					keys := o.keys(append([]any{model.Key, subscale.Key}, levels...)...)
					o.setScore(t.Add(set, keys...), set.Rows(), resampling("alpha", fmt.Sprintf("%q", keys)))
				})
			}
		}
	}
	return t
}

// respondentOf names who gave an answer. The turns of a conversation, and the columns of the items, make no new respondent.
func (e *experiment) respondentOf(a answer) string {
	if a.Model == peopleLevel {
		return a.participant()
	}
	name := fmt.Sprint(a.Rep, a.Agent)
	for _, f := range e.factors {
		if f.Column == "" && f.Name != turnFactor {
			name += fmt.Sprintf(" %q", a.Columns[f.Name])
		}
	}
	return name
}

func (o outcome) setScore(row *result.Row, valid []answer, resampling stats.Resampling) {
	items := lists.SortedDistinct(lists.Map(valid, answer.item))
	var scores []float64
	var complete [][]float64
	for _, given := range lists.SortedByKey(lo.GroupBy(valid, o.respondentOf)) {
		byItem := stats.MeansPerUnit(given, answer.item, answer.value).InOrder()
		scores = append(scores, stats.Mean(byItem))
		if len(byItem) == len(items) {
			complete = append(complete, byItem)
		}
	}
	row.SetCount("respondents", len(scores)).SetCount("items", len(items)).SetCount("complete", len(complete)).
		SetMean("mean", scores, o.scale.Low, o.scale.High, "respondent")
	reliability := stats.ReliabilityOf(complete)
	if math.IsNaN(reliability.RawAlpha) {
		row.Notef("%s", reliability.Note)
		return
	}
	drawn := resampling.RawAlphaInterval(complete)
	row.Set("alpha", reliability.RawAlpha).Set("alpha_low", drawn.Low).Set("alpha_high", drawn.High)
	if drawn.Undefined > 0 {
		row.Notef("%d draws had no α", drawn.Undefined)
	}
}
