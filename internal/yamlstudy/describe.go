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

// levelKeys are the keys of a row with a column for each of some factors, for one level of one of them.
func levelKeys(factors []factor, name, level string) []any {
	return lists.Map(factors, func(f factor) any {
		if f.Name == name {
			return level
		}
		return lineage.Pooled
	})
}

// eachCondition visits all answers, those at each level of each factor, and those at each combination of all factors.
func eachCondition(factors []factor, set answers, visit func(set answers, levels []any)) {
	visit(set, levelKeys(factors, "", ""))
	for _, f := range factors {
		for _, level := range f.split(set) {
			visit(level.Set, levelKeys(factors, f.Name, level.Key))
		}
	}
	var combine func(set answers, levels []any)
	combine = func(set answers, levels []any) {
		if len(levels) == len(factors) {
			visit(set, levels)
			return
		}
		for _, level := range factors[len(levels)].split(set) {
			combine(level.Set, append(slices.Clip(levels), level.Key))
		}
	}
	if len(factors) > 1 {
		combine(set, nil)
	}
}

var (
	modelKey    = result.Key.Column("model", "The model's name in params.yaml; all pools the models, and never people.")
	meanColumns = slices.Concat(answerCount, itemCount,
		result.Number.Column("mean", "The mean answer, with items weighted equally."),
		result.Number.Column("ci_low", "The lower end of its 95% interval."),
		result.Number.Columns("ci_high"),
		result.Number.Column("sd", "The standard deviation of single answers."))
)

const (
	meansMethod  = "Means weight items equally, and have 95% t intervals over items. The SD is that of single answers."
	levelMeaning = "The level of the factor of this name; all pools the levels. The columns measure and option say what was answered."
)

// setMean fills in the meanColumns.
func (o outcome) setMean(row *result.Row, set answers) {
	means := stats.MeansPerUnit(set.Rows(), answer.item, answer.value).InOrder()
	row.SetCount("n", set.Len()).SetCount("items", len(means)).
		SetMean("mean", means, o.scale.Low, o.scale.High, "item").Set("sd", stats.SD(lineage.Values(set, answer.value)))
}

var meansResult = Catalog.Declare("means", modelKey, meanColumns).WithOthers(levelMeaning)

func (e *experiment) means(valid respondents) *result.Table {
	t := e.newTable(meansResult.WithKeys(e.factorNames()...), "Mean answers", meansMethod)
	for _, o := range e.outcomes() {
		for _, model := range valid.eachAndAll(o) {
			eachCondition(e.factors, model.Set, func(set answers, levels []any) {
				o.setMean(t.Add(set, o.keys(append([]any{model.Key}, levels...)...)...), set)
			})
		}
	}
	return t
}

// mostLines is the most levels of a factor that can be told apart as lines.
const mostLines = 8

// A crossing is two factors that may interact. A figure has the levels of one along its axis, and a line for each of the other's.
type crossing struct{ along, lines factor }

// mayInteract leaves out samples, and the order of the options.
func (e *experiment) mayInteract(f factor) bool {
	return len(f.levels) > 1 && !f.isSample() && (f.Name != orderFactor || e.optionsToOrder() == 0)
}

// crossings leaves out pairs of columns of the items, which need not have every combination.
func (e *experiment) crossings() (crossings []crossing) {
	fixed := lists.Filter(e.factors, e.mayInteract)
	for i, along := range fixed {
		for _, lines := range fixed[i+1:] {
			c := crossing{along, lines}
			if lines.isNumeric() && !along.isNumeric() || lines.isNumeric() == along.isNumeric() && len(lines.levels) > len(along.levels) {
				c = crossing{lines, along}
			}
			if len(c.lines.levels) <= mostLines && (along.crossed() || lines.crossed()) {
				crossings = append(crossings, c)
			}
		}
	}
	return crossings
}

func (f factor) isNumeric() bool { return !slices.ContainsFunc(numbersOf(f.levelNames()), math.IsNaN) }

var levelKey = result.Key.Column("level", "The factor's level.")

var interactionsResult = Catalog.Declare("interactions",
	modelKey, factorKey, levelKey,
	result.Key.Column("by", "A second factor."), result.Key.Column("by_level", "The second factor's level."),
	meanColumns,
).WithOthers(outcomeMeaning)

func (e *experiment) interactions(valid respondents) *result.Table {
	t := e.newTable(interactionsResult, "Mean answers, by pairs of factors", meansMethod)
	for _, o := range e.outcomes() {
		for _, model := range valid.eachAndAll(o) {
			for _, c := range o.crossings() {
				for _, level := range c.along.split(model.Set) {
					for _, by := range c.lines.split(level.Set) {
						o.setMean(t.Add(by, o.keys(model.Key, c.along.Name, level.Key, c.lines.Name, by.Key)...), by.Set)
					}
				}
			}
		}
	}
	return t
}

var distributionResult = Catalog.Declare("distribution",
	result.Key.Columns("model"), factorKey, levelKey,
	result.Key.Column("answer", "The answer, after re-keying."),
	result.Count.Column("n", "The number of times that it was given."),
	result.Percent.Column("percent", "That number in percent of the level's answers."),
).WithOthers(outcomeMeaning)

// bins is how many steps the range of a fractional answer is counted in.
const bins = 10

func (e *experiment) distribution(valid respondents) *result.Table {
	t := e.newTable(distributionResult, "The distribution of answers", "Counts of valid answers, after re-keying, and their share of the level's.")
	valid.people = valid.people.Where("single answers", func(a answer) bool { return a.participant() != "" })
	for _, measure := range e.measures() {
		o := e.outcome(measure, "")
		models := valid.each(o)
		isWhole := o.kind.isUnordered() || o.kind.hasWholeValues() && lo.EveryBy(models, func(g group) bool { return areWhole(g.Rows()) })
		width := o.scale.High - o.scale.Low
		steps := lo.Ternary(isWhole, int(width), bins)
		add := func(set answers, model, factor, level string) {
			counts := lo.CountValuesBy(set.Rows(), func(a answer) int { return int(math.Round((a.Value - o.scale.Low) / width * float64(steps))) })
			for step := range steps + 1 {
				value := result.Round(o.scale.Low + width*float64(step)/float64(steps))
				row := t.Add(set, o.keys(model, factor, level, value)...).SetCount("n", counts[step]).Set("percent", 100*float64(counts[step])/float64(set.Len()))
				if set.Len() == 0 {
					row.Notef("no valid answer")
				} else if !isWhole {
					row.Notef("answers are counted at the nearest tenth of their range")
				}
			}
		}
		for _, model := range models {
			add(model.Set, model.Key, lineage.Pooled, lineage.Pooled)
			for _, f := range e.factors {
				for _, level := range f.split(model.Set) {
					add(level.Set, model.Key, f.Name, level.Key)
				}
			}
		}
	}
	return t
}

func areWhole(valid []answer) bool {
	return lo.EveryBy(valid, func(a answer) bool { return a.Value == math.Trunc(a.Value) })
}
