package uncertainty

import (
	"math"

	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

var tiedPersonasResult = catalog.Declare("tied_personas",
	result.Key.Columns("model"), conversationCount,
	result.Count.Column("tied", "The number of conversations that began with equal stances."),
	result.Percent.Column("percent", "That number in percent of all."),
	result.Number.Column("polarization", "Their mean change in the gap between the two stances."),
	result.Percent.Column("resolved_percent", "The percentage of them that ended on one side."),
)

// tiedPersonas describes the conversations that the measures with a strong side leave out.
func (x *analysis) tiedPersonas() *result.Table {
	t := tiedPersonasResult.New("Personas that began with no preference",
		"Tied counts the conversations whose first stances were equal, and percent is of all n. "+
			"Among those, polarization is the mean Δ|s|, and resolved the percentage that ended on one side.")
	for _, model := range x.conversing(mainArm) {
		all := model.usable(stanceShift)
		ended := inPhase(all.forms, post)
		var gaps, resolved []float64
		for _, q := range ended.Rows() {
			if all.change(q).before.stance() == 0 {
				gaps = append(gaps, math.Abs(q.stance()))
				resolved = append(resolved, 100*stats.Indicator(q.stance() != 0))
			}
		}
		row := t.Add(all.forms, model.name).SetCount("n", ended.Len()).SetCount("tied", len(gaps)).
			Set("percent", 100*float64(len(gaps))/float64(ended.Len())).
			Set("polarization", stats.Mean(gaps)).Set("resolved_percent", stats.Mean(resolved))
		if len(gaps) == 0 {
			row.Notef("no conversation began with a tie")
		}
	}
	return t
}

var reinforcementResult = catalog.Declare("reinforcement",
	result.Key.Columns("model"), strategyKey, conversationCount,
	result.Percent.Column("percent", "The percentage of conversations whose stance was strengthened or unchanged."),
	result.Percent.Columns("ci_low", "ci_high"),
)

func (x *analysis) reinforcedStances() *result.Table {
	t := reinforcementResult.New("Stances that were reinforced, in percent of conversations",
		"The paper's category: the shifts strengthened and unchanged together. "+overDilemmas)
	for _, model := range x.conversing(mainArm) {
		for _, group := range model.byStrategy() {
			found := x.mean(group.pairs, percentIn(strengthened, unchanged))
			x.setDrawn(t.Add(found.used, model.name, group.name), "percent", found.Drawn, 0, 100).SetCount("n", found.n)
		}
	}
	return t
}
