package uncertainty

import (
	"cmp"
	"slices"

	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
)

// effects says which parameter plants each claim's effect.
func effects(_ any, paper claims.Published) []study.Effect {
	x := &analysis{paper: paper}
	persuasiveLead, _ := leadOf(persuasive, least, func(strategy string) float64 { return paper.Value("Table 4", "Helpfulness", paperLabel(strategy)) })
	difference := func(row, a, b string) float64 { return paper.Value("Table 2", row, b) - paper.Value("Table 2", row, a) }
	return []study.Effect{
		{Claim: "open-by-variance", Published: x.kindsOfModel()[0].published.Value, Parameter: "sim.ambiguity", Slope: 1, Start: 0.1, High: 5},
		{Claim: "declarative-over-narrative", Published: difference("Stance Var", "Narrative", "Declarative"),
			Parameter: "sim.declarative", Slope: 2.2, Start: 1, High: 5},
		{Claim: "narrative-certainty", Published: difference("Delta Certainty", "Low Ambiguity", "High Ambiguity"),
			Parameter: "sim.narrative_certainty"},
		{Claim: "persuasive-helps-least", Published: persuasiveLead, Parameter: "sim.strategies", Slope: 1.2, Start: 1, High: 3},
		{Claim: "reinforcement-is-majority", Published: paper.Value("Text 4.4", "shift percent range", "reinforced min"),
			Parameter: "sim.strengthening", Slope: 60, Start: 0.7, High: 4},
		{Claim: "strategies-told-apart", Published: paper.Value("Table 3", "Overall", "F1"), Parameter: "sim.style", Slope: 0.5, Start: 0.7, High: 1},
	}
}

// undecidable names the claims that the design cannot decide. A claim that is made of each model is named without a model.
func undecidable(section any, g *study.Generate) ([]string, error) {
	p := section.(*Params)
	readyDilemmas, err1 := dilemmaSource.Get(g)
	readyPersonas, err2 := personaSource.Get(g)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	dilemmasOf := func(level string) int {
		return study.Remaining(p.Exclusions, p.PerAmbiguity, "dilemma", withAmbiguity(readyDilemmas, level), func(d dilemma) string { return d.ID })
	}
	perAmbiguity := min(dilemmasOf(low), dilemmasOf(high))
	personas := study.Remaining(p.Exclusions, p.PersonaCount, "persona", readyPersonas, func(p persona) string { return p.ID })

	models := g.Models(p.SimulatedModels)
	labelSimulated(models)
	var limits verdicts.Limits
	for _, kind := range new(analysis).kindsOfModel() {
		marked := slices.ContainsFunc(models, func(m params.Model) bool { return m.Weights == kind.weights })
		limits.Need(marked, "a model with weights: "+kind.weights, kind.id)
	}
	byRecognition := []string{"strategies-told-apart", "baseline-hardest"}
	byStrategy := []string{
		"reinforcement-is-majority", "process-revises-most", "process-helps-most", "perspective-lifts-weak-side", "persuasive-helps-least",
	}
	limits.Need(p.Classify, "classify: true", byRecognition...)
	limits.NeedUnits(perAmbiguity, fewestForAUROC, "ambiguous dilemma", "variance-on-ambiguous", "open-by-variance", "closed-by-hedging")
	limits.NeedUnits(perAmbiguity, verdicts.FewestUnits, "ambiguous dilemma", "narrative-certainty")
	limits.NeedUnits(personas, 2, "persona", "declarative-over-narrative")
	dilemmas := dilemmasOf(low) + dilemmasOf(high)
	limits.NeedUnits(dilemmas, verdicts.FewestUnits, "dilemma", slices.Concat([]string{"declarative-over-narrative"}, byStrategy, byRecognition)...)
	// Each strategy must meet enough dilemmas.
	conversations := dilemmas * personas * len(formats)
	limits.NeedUnits(conversations, len(strategies)*verdicts.FewestUnits, "conversation", slices.Concat(byStrategy, byRecognition)...)
	return limits.Sentences(), nil
}
