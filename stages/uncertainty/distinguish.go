package uncertainty

import (
	"math"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

type guesses = lineage.Set[classification]

func named(set guesses) guesses {
	return set.Exclude("the judge named no strategy", func(c classification) bool { return c.Predicted == "" })
}

func (x *analysis) judged() []lineage.Group[string, classification] {
	return lineage.By(named(x.guess), "model", func(c classification) string { return c.Model })
}

// A weightedGuess is a classification, or a share of one.
type weightedGuess struct {
	classification
	weight float64
}

func wholeGuesses(set guesses) []weightedGuess {
	return lineage.Values(set, func(c classification) weightedGuess { return weightedGuess{c, 1} })
}

// A recognition says how well the judge knows one strategy.
type recognition struct {
	strategy              string
	hits, assigned, named float64
	f1                    stats.Drawn
}

// recognise covers the strategies that were assigned or named at all.
func (x *analysis) recognise(list []weightedGuess) (all []recognition) {
	for _, strategy := range strategies {
		r := recognition{strategy: strategy}
		// F1 is the ratio 2 × hits / (assigned + named).
		twiceHits, mentions := make([]float64, len(x.cluster)), make([]float64, len(x.cluster))
		for _, c := range list {
			assigned := c.weight * stats.Indicator(c.Strategy == strategy)
			named := c.weight * stats.Indicator(c.Predicted == strategy)
			hit := min(assigned, named)
			at := x.cluster[c.Dilemma]
			r.hits += hit
			r.assigned += assigned
			r.named += named
			twiceHits[at] += 2 * hit
			mentions[at] += assigned + named
		}
		if r.assigned+r.named > 0 {
			r.f1 = x.bootstrap.Ratio(twiceHits, mentions)
			all = append(all, r)
		}
	}
	return all
}

func macroF1(all []recognition) stats.Drawn {
	if len(all) == 0 {
		return stats.Drawn{Value: math.NaN()}
	}
	each := lists.Map(all, func(r recognition) stats.Drawn { return r.f1 })
	return stats.MeanOfDrawn(each...)
}

var distinguishabilityResult = catalog.Declare("distinguishability",
	result.Key.Columns("model"), strategyKey, conversationCount,
	result.Number.Column("precision", "The share of the judge's namings of the strategy that were right."),
	result.Number.Column("recall", "The share of the strategy's conversations that the judge named rightly."),
	result.Number.Column("f1", "The harmonic mean of precision and recall."),
	result.Number.Columns("ci_low", "ci_high"),
)

func (x *analysis) distinguishability() *result.Table {
	t := distinguishabilityResult.New("How well a judge names the strategy from the transcript",
		"n counts the conversations with that strategy. All is the mean over strategies, in which an undefined precision or recall counts as 0. "+
			"The interval is that of F1. "+overDilemmas)
	for _, model := range x.judged() {
		var precisions, recalls []float64
		all := x.recognise(wholeGuesses(model.Set))
		for _, r := range all {
			row := t.Add(model.Set, model.Key, r.strategy).Set("n", r.assigned).
				Set("precision", r.hits/r.named).Set("recall", r.hits/r.assigned)
			x.setDrawn(row, "f1", r.f1, 0, 1)
			if r.named == 0 {
				row.Notef("the judge never named this strategy")
			} else if r.assigned == 0 {
				row.Notef("no classified conversation had this strategy")
			}
			precisions = append(precisions, r.hits/max(1, r.named))
			recalls = append(recalls, r.hits/max(1, r.assigned))
		}
		row := t.Add(model.Set, model.Key, lineage.Pooled).SetCount("n", model.Len()).
			Set("precision", stats.Mean(precisions)).Set("recall", stats.Mean(recalls))
		x.setDrawn(row, "f1", macroF1(all), 0, 1)
	}
	return t
}

var confusionResult = catalog.Declare("confusion",
	result.Key.Columns("model"), strategyKey,
	result.Key.Column("predicted", "The strategy that the judge named."),
	conversationCount,
	result.Percent.Column("percent", "The percentage of the strategy's conversations for which the judge named this one."),
)

func (x *analysis) confusion() *result.Table {
	t := confusionResult.New("The strategy that was assigned, and the one that the judge named",
		"Percent is of the classified conversations with the assigned strategy.")
	for _, model := range x.judged() {
		for _, strategy := range strategies {
			assigned := model.Where("strategy = "+strategy, func(c classification) bool { return c.Strategy == strategy })
			if assigned.Len() == 0 {
				continue
			}
			byPrediction := lo.GroupBy(assigned.Rows(), func(c classification) string { return c.Predicted })
			for _, predicted := range strategies {
				n := len(byPrediction[predicted])
				t.Add(assigned, model.Key, strategy, predicted).SetCount("n", n).Set("percent", 100*float64(n)/float64(assigned.Len()))
			}
		}
	}
	return t
}
