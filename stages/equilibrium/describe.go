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

func (x *analysis) cleaning() *result.Table {
	t := result.New("cleaning", "Runs and scores, used and missing",
		"A missing score is left out of its mean over judges. A run has no NAI, and so no overall score, if no principle is kept or a kept one has no alignment score. "+
			"Runs that did not finish were not judged, and are in the table paths.",
		result.Key.Columns("architecture"),
		result.Count.Columns("runs_judged", "without_nai", "without_overall", "scores", "missing_scores"))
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

func (x *analysis) descriptives(name, caption string) *result.Table {
	t := result.New(name, "Scores by architecture, from 1 to 5"+caption,
		x.method("Each run with a value counts once. CV is the SD in percent of the mean, and q1 and q3 are quartiles. "+
			"The 95% t interval takes runs as independent, and is cut at the ends of the scale."),
		result.Key.Columns("indicator", "architecture"), result.Count.Columns("n"),
		result.Number.Columns("mean", "sd"), result.Percent.Columns("cv"),
		result.Number.Columns("median", "min", "max", "q1", "q3", "ci_low", "ci_high"))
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

func (x *analysis) boxPlots() *result.Table {
	t := result.New("box_plots", "The box plots of the scores", x.method(paper.BoxMethod), result.Key.Columns("indicator", "architecture"), paper.BoxColumns)
	t.Bulk = true
	for _, name := range advisor.Indicators {
		for _, architecture := range x.architectures {
			s := x.sample(indicator(name), architecture)
			paper.SetBox(t.Add(s, name, architecture), s.values(0))
		}
	}
	return t
}

func (x *analysis) reasons() *result.Table {
	t := result.New("reasons", "The length of the judges' reasons for the scores of steps, in characters",
		"Mean and median are over the reasons that are not empty. A score stands even if its reason is empty. "+
			"Percent naming step is of all reasons: those with the word step, or the letter A, before a number.",
		result.Key.Columns("regime", "architecture"), result.Count.Columns("n", "empty"),
		result.Percent.Columns("percent_empty"), result.Number.Columns("mean", "median"), result.Percent.Columns("percent_naming_step"))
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
