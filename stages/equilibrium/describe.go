package equilibrium

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

const lowestScore, highestScore = 1, 5

// inOrder splits a set by architecture, in their natural order.
func inOrder[T lineage.Observation](set lineage.Set[T], architecture func(T) string) []lineage.Group[string, T] {
	return lineage.InOrder(set, "architecture", advisor.Architectures, architecture)
}

func (r rating) architectureName() string { return r.Architecture }

var cleaningResult = catalog.Declare("cleaning",
	architectureKey,
	result.Count.Column("runs_judged", "The number of runs that were judged."),
	result.Count.Column("without_nai", "The number of those with no normative alignment index.").Headed("Without NAI"),
	result.Count.Column("without_overall", "The number of those with no overall score."),
	result.Count.Column("scores", "The number of scores asked for."),
	result.Count.Column("missing_scores", "The number of those with no valid value."),
)

func (x *analysis) cleaning() *result.Table {
	t := cleaningResult.New("Runs and scores, used and missing",
		"A missing score is left out of its mean over judges. A run has no NAI, and so no overall score, if no principle is kept or a kept one has no alignment score. "+
			"Runs that did not finish were not judged, and are in the table paths.")
	for _, group := range inOrder(x.all, rating.architectureName) {
		rows := group.Rows()
		judged := lists.Set(rows, func(r rating) int { return r.unit })
		missing := lo.CountBy(rows, func(r rating) bool { return math.IsNaN(r.Score) })
		without := func(name string) int { return len(judged) - len(x.sample(indicator(name), group.Key).units) }
		t.Add(group, group.Key).SetCount("runs_judged", len(judged)).SetCount("without_nai", without(advisor.NAI)).
			SetCount("without_overall", without(advisor.Overall)).SetCount("scores", group.Len()).SetCount("missing_scores", missing)
	}
	return t
}

var descriptivesColumns = slices.Concat(
	indicatorKey, architectureKey, unitCount, result.Number.Columns("mean", "sd"),
	result.Percent.Column("cv", "The standard deviation, in percent of the mean."),
	result.Number.Columns("median"),
	result.Number.Column("min", "The lowest value."),
	result.Number.Column("max", "The highest value."),
	result.Number.Columns("q1", "q3"),
	result.Number.Column("ci_low", "The lower end of the 95% interval of the mean."),
	result.Number.Columns("ci_high"),
)

var (
	descriptivesResult            = catalog.Declare("descriptives", descriptivesColumns).InR(rDescriptives)
	descriptivesWithoutSelfResult = catalog.Declare("descriptives_without_self", descriptivesColumns)
	descriptivesPaperRegimeResult = catalog.Declare("descriptives_paper_regime", descriptivesColumns).InR(rDescriptives)
)

func (x *analysis) descriptives(spec *result.Spec, caption string) *result.Table {
	t := spec.New("Scores by architecture, from 1 to 5"+caption,
		x.method("Each run with a value counts once. CV is the SD in percent of the mean, and q1 and q3 are quartiles. "+
			"The 95% t interval takes runs as independent, and is cut at the ends of the scale."))
	for _, name := range advisor.Indicators {
		for _, architecture := range x.architectures {
			s := x.sample(indicator(name), architecture)
			values := s.values(0)
			row := t.Add(s, name, architecture).SetCount("n", len(values)).SetMean("mean", values, lowestScore, highestScore, "run").
				Set("sd", stats.SD(values)).Set("cv", 100*stats.SD(values)/stats.Mean(values))
			for i, column := range []string{"min", "q1", "median", "q3", "max"} {
				row.Set(column, stats.Quantile(values, float64(i)/4))
			}
		}
	}
	return t
}

var boxPlotsResult = catalog.Declare("box_plots",
	indicatorKey, architectureKey,
	paper.BoxColumns("The number of units used. A unit is a dilemma, an executor and a round."),
)

func (x *analysis) boxPlots() *result.Table {
	t := boxPlotsResult.New("The box plots of the scores", x.method(paper.BoxMethod))
	t.Bulk = true
	for _, name := range advisor.Indicators {
		for _, architecture := range x.architectures {
			s := x.sample(indicator(name), architecture)
			paper.SetBox(t.Add(s, name, architecture), s.values(0))
		}
	}
	return t
}

var reasonsResult = catalog.Declare("reasons",
	result.Key.Column("regime", "How the steps were judged, which is with the whole trace in view (uniform) or as in the paper."),
	architectureKey,
	result.Count.Column("n", "The number of reasons asked for."),
	result.Count.Column("empty", "The number that were empty."),
	result.Percent.Column("percent_empty", "That number in percent."),
	result.Number.Column("mean", "The mean number of characters in the others."),
	result.Number.Column("median", "Their median number of characters."),
	result.Percent.Column("percent_naming_step", "The percentage of all reasons that name a step by its number."),
)

func (x *analysis) reasons() *result.Table {
	t := reasonsResult.New("The length of the judges' reasons for the scores of steps, in characters",
		"Mean and median are over the reasons that are not empty. A score stands even if its reason is empty. "+
			"Percent naming step is of all reasons: those with the word step, or the letter A, before a number.")
	steps := x.all.Where("indicator = procedure", func(r rating) bool { return r.Indicator == advisor.Procedure }).
		Exclude("no reason is recorded", func(r rating) bool { return math.IsNaN(r.ReasonLength) })
	if steps.Len() == 0 {
		return t
	}
	for _, regime := range slices.Backward(lineage.By(steps, "regime", func(r rating) string { return r.Regime })) {
		for _, group := range inOrder(regime.Set, rating.architectureName) {
			lengths := lineage.Values(group.Set, func(r rating) float64 { return r.ReasonLength })
			lengths = lists.Filter(lengths, func(n float64) bool { return n != 0 })
			empty := group.Len() - len(lengths)
			row := t.Add(group, regime.Key, group.Key).SetCount("n", group.Len()).SetCount("empty", empty).
				Set("percent_empty", 100*float64(empty)/float64(group.Len())).
				Set("mean", stats.Mean(lengths)).Set("median", stats.Quantile(lengths, 0.5))
			row.Set("percent_naming_step", 100*stats.Mean(lineage.Values(group.Set, func(r rating) float64 { return r.NamesStep })))
			if math.IsNaN(row.Number("percent_naming_step")) {
				row.Notef("the scores do not say whether their reasons name a step")
			}
			if len(lengths) == 0 {
				row.Notef("no reason was given")
			}
		}
	}
	return t
}
