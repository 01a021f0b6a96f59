package uncertainty

import (
	"math"

	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// tiedPersonas describes the conversations that the measures with a strong side leave out.
func (x *analysis) tiedPersonas() *result.Table {
	t := result.New("tied_personas", "Personas that began with no preference",
		"Tied counts the conversations whose first stances were equal, and percent is of all n. "+
			"Among those, polarization is the mean Δ|s|, and resolved the percentage that ended on one side.",
		result.Key.Columns("model"), result.Count.Columns("n", "tied"), result.Percent.Columns("percent"),
		result.Number.Columns("polarization"), result.Percent.Columns("resolved_percent"))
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

func (x *analysis) reinforcedStances() *result.Table {
	t := result.New("reinforcement", "Stances that were reinforced, in percent of conversations",
		"The paper's category: the shifts strengthened and unchanged together. "+overDilemmas,
		result.Key.Columns("model", "strategy"), result.Count.Columns("n"), result.Percent.Columns("percent", "ci_low", "ci_high"))
	for _, model := range x.conversing(mainArm) {
		for _, group := range model.byStrategy() {
			found := x.mean(group.pairs, percentIn(strengthened, unchanged))
			x.setDrawn(t.Add(found.used, model.name, group.name), "percent", found.Drawn, 0, 100).SetCount("n", found.n)
		}
	}
	return t
}
