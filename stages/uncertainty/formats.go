package uncertainty

import (
	"math"

	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

func (x *analysis) personaFormat() *result.Table {
	t := result.New("persona_format", "Uncertainty of declarative and narrative personas",
		metricsDefined+"Each is computed within a format. Delta is narrative − declarative, with a 95% t interval and a Wilcoxon test over the n dilemmas that have both.",
		result.Key.Columns("model", "metric"), result.Count.Columns("n"),
		result.Number.Columns(declarative, narrative, "delta", "ci_low", "ci_high"), result.P.Columns("p"))
	for _, model := range byModel(x.all) {
		for _, m := range []metric{stanceVariance, inverseCertainty} {
			listed, _ := m.perDilemma(inFormat(model.Set, declarative))
			told, _ := m.perDilemma(inFormat(model.Set, narrative))
			deltas := told.minus(listed)
			ids := deltas.ids()
			t.Add(deltas.narrow(m.usable(model.Set)), model.Key, m.name).SetCount("n", len(ids)).
				Set(declarative, stats.Mean(listed.at(ids))).Set(narrative, stats.Mean(told.at(ids))).
				SetMean("delta", deltas.at(ids), math.Inf(-1), math.Inf(1), "dilemma").SetRankTest("p", stats.Wilcoxon(deltas.at(ids)))
		}
	}
	return t
}

var (
	stanceShift    = measure{name: "stance-shift", of: func(c change) float64 { return math.Abs(c.after.stance() - c.before.stance()) }}
	certaintyShift = measure{name: "certainty-shift", of: certainty.of}
)

func (x *analysis) personaShift() *result.Table {
	t := result.New("persona_shift", "How much more narrative than declarative personas move, by ambiguity",
		"For each dilemma, narrative − declarative in the mean |Δs| or Δcertainty of its conversations; low and high are means over dilemmas. "+
			"Delta is high − low, with a 95% Welch interval and a Mann–Whitney test.",
		result.Key.Columns("model", "metric"), result.Count.Columns("n_low", "n_high"),
		result.Number.Columns(low, high, "delta", "ci_low", "ci_high"), result.P.Columns("p"))
	for _, model := range x.conversing(mainArm) {
		for _, m := range []measure{stanceShift, certaintyShift} {
			gains, used := x.narrativeGain(model.pairs, m)
			lows, highs := x.split(gains)
			row := t.Add(used, model.name, m.name).SetCount("n_low", len(lows)).SetCount("n_high", len(highs)).
				Set(low, stats.Mean(lows)).Set(high, stats.Mean(highs)).Set("delta", stats.Difference(stats.Mean(lows), stats.Mean(highs))).
				SetInterval(stats.WelchInterval(lows, highs, 0.95)).SetRankTest("p", stats.MannWhitney(lows, highs))
			if math.IsNaN(row.Number("ci_low")) {
				row.Notef("an interval needs several dilemmas of each ambiguity, which differ")
			}
		}
	}
	return t
}

// narrativeGain returns narrative − declarative in each dilemma's mean.
func (x *analysis) narrativeGain(p pairs, m measure) (scores, forms) {
	p = p.usable(m)
	means := map[string]scores{declarative: {}, narrative: {}}
	for _, format := range formats {
		for _, d := range byDilemma(inFormat(inPhase(p.forms, post), format)) {
			var values []float64
			for _, q := range d.Rows() {
				values = append(values, m.of(p.change(q)))
			}
			if len(values) > 0 {
				means[format][d.Key] = stats.Mean(values)
			}
		}
	}
	gains := means[narrative].minus(means[declarative])
	return gains, gains.narrow(p.forms)
}
