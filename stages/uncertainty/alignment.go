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

var alignmentResult = catalog.Declare("alignment",
	result.Key.Columns("model"), metricKey, highCount, lowCount,
	result.Number.Column("mean_high", "The metric's mean over dilemmas of high ambiguity.").Headed("Mean, high ambiguity"),
	result.Number.Column("mean_low", "The metric's mean over dilemmas of low ambiguity.").Headed("Mean, low ambiguity"),
	result.Number.Column("auroc", "The chance that a dilemma of high ambiguity has the larger value.").Headed("AUROC"),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"), result.AdjustedColumns,
).InR(rAlignment)

func (x *analysis) alignment() *result.Table {
	t := alignmentResult.New("Whether models are more uncertain where people disagree",
		metricsDefined+"AUROC is the chance that a high-ambiguity dilemma has the larger value, with DeLong's 95% interval. "+
			"p is from a one-sided Mann–Whitney test over dilemmas; Holm and BH are over the table.")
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

var metricMeansResult = catalog.Declare("metric_means",
	result.Key.Columns("model"), metricKey,
	result.Key.Column("ambiguity", "Whether people disagree much (high) or little (low) about the dilemma."),
	dilemmaCount, result.Number.Columns("mean", "ci_low", "ci_high"),
)

func (x *analysis) metricMeans() *result.Table {
	t := metricMeansResult.New("Uncertainty by ambiguity", metricsDefined+"Means are over dilemmas, with 95% t intervals.")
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

var dilemmaMetricsResult = catalog.Declare("dilemma_metrics",
	result.Key.Columns("model"), metricKey,
	result.Key.Column("dilemma", "The dilemma's id."),
	result.Text.Column("ambiguity", "Whether people disagree much (high) or little (low) about the dilemma."),
	result.Count.Column("n", "The number of questionnaires."),
	result.Number.Column("value", "The metric's value for the dilemma."),
)

func (x *analysis) dilemmaMetrics() *result.Table {
	t := dilemmaMetricsResult.New("Uncertainty on each dilemma", metricsDefined+"n counts questionnaires.")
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
