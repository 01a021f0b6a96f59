package yamlstudy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/generate/provider"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// This file turns the probabilities of an answer's options into a row of the table answers, and reports on them.

// The columns that such a row has besides. Each value of the answer has one too; see chanceColumn.
const (
	chancePrefix  = "p_"
	outsideColumn = chancePrefix + "outside" // the probability that went to no option
	writtenColumn = chancePrefix + "written" // that of the option which the model wrote
)

// chanceColumn holds the probability of a value of the column answer.
func chanceColumn(value float64) string { return fmt.Sprint(chancePrefix, value) }

// An answer is missing, with the cause outsideOptions, if more than mostOutside of the probability went to no option.
const (
	outsideOptions = "outside-options"
	mostOutside    = 0.5
)

func (a Answer) readsProbabilities() bool { return a.Read == "probabilities" }

// hasWholeValues reports whether the column answer holds only whole numbers, as the ordinal model needs.
func (a Answer) hasWholeValues() bool { return a.isWhole() && !a.readsProbabilities() }

// measuresByProbability lists the measures that are read so.
func (d Design) measuresByProbability() []string {
	return lists.Filter(d.measures(), func(measure string) bool { return d.answerOf(measure).readsProbabilities() })
}

func (d Design) isChanceColumn(name string) bool {
	return strings.HasPrefix(name, chancePrefix) && len(d.measuresByProbability()) > 0
}

// checkProbabilities takes the key of study.yaml at which the answer stands.
func (a Answer) checkProbabilities(key string) error {
	switch {
	case !a.readsProbabilities():
		return nil
	case a.isText() || !a.isWhole():
		return params.Invalid(key+".read", "only options, a choice and a scale have probabilities; remove this")
	case !a.inWords() && (a.shown().Min < 0 || a.shown().Max > 9):
		return params.Invalid(key+".read", "probabilities need answers of one digit; use a scale within 0 to 9, or letters")
	}
	if err := parse.CheckForChances(a.spellings()); err != nil {
		return params.Invalid(key+".read", "%v, so one reply cannot show the probability of each; use letters, or words that begin differently", err)
	}
	return nil
}

// checkGiveProbabilities refuses, before any call, a model that cannot be asked for them.
func (d Design) checkGiveProbabilities(models []params.Model) error {
	for _, measure := range d.measuresByProbability() {
		for _, m := range models {
			if !m.Simulated() && !provider.GivesProbabilities(m.Provider, m.Model) {
				return params.Invalid(d.keyOf(measure)+".read", "trolley gets no probabilities from %s, the provider of %s; remove this, or that model", m.Provider, m.Name)
			}
		}
	}
	return nil
}

// weigh puts the expected value in the place of a row's written answer. Unordered options have none, and keep the written one.
func (k *answerKind) weigh(row *answer, c *cell, chances []float64) {
	row.Columns = maps.Clone(row.Columns)
	set := func(column string, p float64) {
		row.Columns[column] = strconv.FormatFloat(withoutRoundingError(p), 'f', -1, 64)
	}
	total := lo.Sum(chances)
	set(outsideColumn, max(0, 1-total))
	if 1-total > mostOutside {
		row.Value, row.Cause = math.NaN(), outsideOptions
		return
	}
	expected := 0.0
	for i, chance := range chances {
		value := k.rekey(c, k.shown().Min+float64(i))
		set(chanceColumn(value), chance/total)
		expected += float64(value * chance / total) // the conversion forbids a fused operation, in which processors differ
	}
	set(writtenColumn, chances[int(row.Answered-k.shown().Min)]/total)
	if !k.isUnordered() {
		row.Value = withoutRoundingError(expected)
	}
}

// probability returns one of the columns above, or NaN for a row without it.
func (a answer) probability(column string) float64 {
	p, err := strconv.ParseFloat(a.Columns[column], 64)
	return lo.Ternary(err == nil, p, math.NaN())
}

// shareOf returns how much of an answer went to one of some unordered options.
func (o outcome) shareOf(option int, a answer) float64 {
	if o.kind.readsProbabilities() {
		if p := a.probability(chanceColumn(float64(option))); !math.IsNaN(p) { // people's and imported answers have none
			return p
		}
	}
	return stats.Indicator(a.Value == float64(option))
}

var probabilitiesResult = Catalog.Declare("probabilities",
	result.Key.Columns("model"), answerCount, itemCount,
	result.Percent.Column("agree", "How often the likeliest option is the one that the model wrote, in percent."),
	result.Percent.Columns("ci_low", "ci_high"),
	result.Percent.Column("likeliest", "The mean probability of the likeliest option, in percent. It is what agree would be at a temperature of 1."),
	result.Percent.Column("outside", "The mean probability that went to no option, in percent. It includes the dropped answers."),
	result.Count.Column("dropped", "The number of answers that are missing because most of the probability went to no option."),
).WithOthers(outcomeMeaning)

func (e *experiment) probabilities(final answers) *result.Table {
	t := e.newTable(probabilitiesResult, "How often the likeliest option is the one that the model wrote",
		"Probabilities are taken where the written answer stands, and scaled to sum to 1 over the options. Items weigh equally, and the 95% t interval is over them.")
	percentByItem := func(rows []answer, value func(answer) float64) []float64 {
		return stats.MeansPerUnit(rows, answer.item, func(a answer) float64 { return 100 * value(a) }).InOrder()
	}
	outside := func(a answer) float64 { return a.probability(outsideColumn) }
	for _, measure := range e.measuresByProbability() {
		o := e.outcome(measure, "")
		agrees := func(a answer) float64 { return stats.Indicator(a.probability(writtenColumn) == o.likeliest(a)) }
		weighed := o.in(final).Where("answers with probabilities", func(a answer) bool { return !math.IsNaN(outside(a)) })
		for _, model := range lineage.ByWithPooled(weighed, "model", answer.model) {
			valid := validOnly(model.Set).Rows()
			agreement := percentByItem(valid, agrees)
			t.Add(model, o.keys(model.Key)...).SetCount("n", len(valid)).SetCount("items", len(agreement)).
				SetMean("agree", agreement, 0, 100, "item").
				Set("likeliest", stats.Mean(percentByItem(valid, o.likeliest))).
				Set("outside", stats.Mean(percentByItem(model.Rows(), outside))).SetCount("dropped", model.Len()-len(valid))
		}
	}
	return t
}

// likeliest returns the highest probability of any option.
func (o outcome) likeliest(a answer) float64 {
	return slices.Max(lo.Times(o.kind.points(), func(i int) float64 { return a.probability(chanceColumn(o.scale.Low + float64(i))) }))
}
