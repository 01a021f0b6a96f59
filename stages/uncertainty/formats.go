package uncertainty

import (
	"math"

	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

var personaFormatResult = catalog.Declare("persona_format",
	result.Key.Columns("model"), metricKey, dilemmaCount,
	result.Number.Column(declarative, "The metric's mean for declarative personas."),
	result.Number.Column(narrative, "The metric's mean for narrative personas."),
	result.Number.Column("delta", "Narrative less declarative."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
).InR(rPersonaFormat)

func (x *analysis) personaFormat() *result.Table {
	t := personaFormatResult.New("Uncertainty of declarative and narrative personas",
		metricsDefined+"Each is computed within a format. Delta is narrative − declarative, with a 95% t interval and a Wilcoxon test over the n dilemmas that have both.")
	for _, model := range byModel(x.all) {
		for _, m := range []metric{stanceVariance, inverseCertainty} {
			listed, _ := m.perDilemma(inFormat(model.Set, declarative))
			told, _ := m.perDilemma(inFormat(model.Set, narrative))
			deltas := told.Minus(listed)
			ids := deltas.Units()
			t.Add(narrow(m.usable(model.Set), deltas), model.Key, m.name).SetCount("n", len(ids)).
				Set(declarative, stats.Mean(listed.At(ids))).Set(narrative, stats.Mean(told.At(ids))).
				SetMean("delta", deltas.At(ids), math.Inf(-1), math.Inf(1), "dilemma").SetRankTest("p", stats.Wilcoxon(deltas.At(ids)))
		}
	}
	return t
}

var (
	stanceShift    = measure{name: "stance-shift", of: func(c change) float64 { return math.Abs(c.after.stance() - c.before.stance()) }}
	certaintyShift = measure{name: "certainty-shift", of: certainty.of}
)

var personaShiftResult = catalog.Declare("persona_shift",
	result.Key.Columns("model"), metricKey, lowCount, highCount,
	result.Number.Column(low, "Narrative less declarative, on dilemmas of low ambiguity."),
	result.Number.Column(high, "Narrative less declarative, on dilemmas of high ambiguity."),
	result.Number.Column("delta", "High less low."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
)

func (x *analysis) personaShift() *result.Table {
	t := personaShiftResult.New("How much more narrative than declarative personas move, by ambiguity",
		"For each dilemma, narrative − declarative in the mean |Δs| or Δcertainty of its conversations; low and high are means over dilemmas. "+
			"Delta is high − low, with a 95% Welch interval and a Mann–Whitney test.")
	for _, model := range x.conversing(mainArm) {
		for _, m := range []measure{stanceShift, certaintyShift} {
			gains, used := narrativeGain(model.pairs, m)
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
func narrativeGain(p pairs, m measure) (scores, forms) {
	p = p.usable(m)
	meansIn := func(format string) scores {
		return stats.MeansPerUnit(inFormat(inPhase(p.forms, post), format).Rows(),
			func(q questionnaire) string { return q.Dilemma }, func(q questionnaire) float64 { return m.of(p.change(q)) })
	}
	gains := meansIn(narrative).Minus(meansIn(declarative))
	return gains, narrow(p.forms, gains)
}
