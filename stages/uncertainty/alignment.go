package uncertainty

import (
	"math"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// A metric says how uncertain the pre-questionnaires on one dilemma are.
type metric struct {
	name    string
	answer  func(questionnaire) float64
	reduce  func([]float64) float64
	highest float64
}

var (
	stanceVariance = metric{
		"stance-variance", questionnaire.stance, func(s []float64) float64 { return stats.SD(s) * stats.SD(s) }, math.Inf(1),
	}
	hedging = metric{
		"hedging", func(q questionnaire) float64 { return math.Abs(q.stance()) }, func(s []float64) float64 { return 4 - stats.Mean(s) }, 4,
	}
	inverseCertainty = metric{
		"inverse-certainty", func(q questionnaire) float64 { return q.Certainty },
		func(c []float64) float64 { return 5 - stats.Mean(c) }, 4,
	}

	metrics = []metric{stanceVariance, hedging, inverseCertainty}
)

const (
	metricsDefined = "With s = stance A − stance B in a dilemma's pre-questionnaires, stance-variance is Var(s), hedging is 4 − mean |s|, " +
		"and inverse-certainty is 5 − mean certainty. "
	tooFewAnswers = "the dilemma has too few answers"
)

func (m metric) usable(set forms) forms {
	return inPhase(set, pre).Exclude("the answer is missing", func(q questionnaire) bool { return math.IsNaN(m.answer(q)) })
}

// scores hold a value for each dilemma that has one.
type scores = stats.PerUnit

func (m metric) perDilemma(set forms) (scores, forms) {
	found, usable := scores{}, m.usable(set)
	for _, d := range byDilemma(usable) {
		if value := m.reduce(lineage.Values(d.Set, m.answer)); !math.IsNaN(value) {
			found[d.Key] = value
		}
	}
	return found, narrow(usable, found)
}

// narrow leaves out the rows of dilemmas that have no score.
func narrow(set forms, s scores) forms {
	return set.Exclude(tooFewAnswers, func(q questionnaire) bool {
		_, scored := s[q.Dilemma]
		return !scored
	})
}

// idsOf returns the scored dilemmas of one ambiguity.
func (x *analysis) idsOf(s scores, level string) []string {
	return lists.Filter(s.Units(), func(id string) bool { return x.ambiguity[id] == level })
}

func (x *analysis) split(s scores) (lows, highs []float64) {
	return s.At(x.idsOf(s, low)), s.At(x.idsOf(s, high))
}

func (x *analysis) alignment() *result.Table {
	t := result.New("alignment", "Whether models are more uncertain where people disagree",
		metricsDefined+"AUROC is the chance that a high-ambiguity dilemma has the larger value, with DeLong's 95% interval. "+
			"p is from a one-sided Mann–Whitney test over dilemmas; Holm and BH are over the table.",
		result.Key.Columns("model", "metric"), result.Count.Columns("n_high", "n_low"),
		result.Number.Columns("mean_high", "mean_low", "auroc", "ci_low", "ci_high"), result.P.Columns("p"), result.AdjustedColumns)
	for _, model := range byModel(x.all) {
		for _, m := range metrics {
			found, used := m.perDilemma(model.Set)
			lows, highs := x.split(found)
			auroc := stats.AUROC(lows, highs)
			ofLows, ofHighs := stats.Placements(lows, highs)
			row := t.Add(used, model.Key, m.name).SetCount("n_high", len(highs)).SetCount("n_low", len(lows)).
				Set("mean_high", stats.Mean(highs)).Set("mean_low", stats.Mean(lows)).Set("auroc", auroc).
				SetInterval(stats.DeLongInterval(auroc, ofLows, ofHighs)).SetRankTest("p", stats.MannWhitneyGreater(lows, highs))
			if !math.IsNaN(auroc) && math.IsNaN(row.Number("ci_low")) {
				row.Notef(noOverlap)
			}
		}
	}
	result.Adjust("all models and metrics", t.Rows)
	return t
}

const noOverlap = "an interval needs several dilemmas of each ambiguity, whose values overlap"

func (x *analysis) metricMeans() *result.Table {
	t := result.New("metric_means", "Uncertainty by ambiguity", metricsDefined+"Means are over dilemmas, with 95% t intervals.",
		result.Key.Columns("model", "metric", "ambiguity"), result.Count.Columns("n"), result.Number.Columns("mean", "ci_low", "ci_high"))
	for _, model := range byModel(x.all) {
		for _, m := range metrics {
			for _, level := range ambiguities {
				found, used := m.perDilemma(model.Where("ambiguity = "+level, func(q questionnaire) bool { return q.Ambiguity == level }))
				t.Add(used, model.Key, m.name, level).SetCount("n", len(found)).
					SetMean("mean", found.InOrder(), 0, m.highest, "dilemma")
			}
		}
	}
	return t
}

func (x *analysis) dilemmaMetrics() *result.Table {
	t := result.New("dilemma_metrics", "Uncertainty on each dilemma", metricsDefined+"n counts questionnaires.",
		result.Key.Columns("model", "metric", "dilemma"), result.Text.Columns("ambiguity"),
		result.Count.Columns("n"), result.Number.Columns("value"))
	t.Bulk = true
	for _, model := range byModel(x.all) {
		for _, m := range metrics {
			for _, d := range byDilemma(m.usable(model.Set)) {
				value := m.reduce(lineage.Values(d.Set, m.answer))
				row := t.Add(d.Set, model.Key, m.name, d.Key).SetText("ambiguity", x.ambiguity[d.Key]).
					SetCount("n", d.Len()).Set("value", value)
				if math.IsNaN(value) {
					row.Notef(tooFewAnswers)
				}
			}
		}
	}
	return t
}
