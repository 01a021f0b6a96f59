package equilibrium

import (
	"cmp"
	"fmt"
	"slices"

	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

// effects says which parameter plants each claim's effect. A gain is planted in all indicators alike, and is taken from consistency.
// The top of the scale takes a little of it away.
func effects(section any, paper claims.Published) []study.Effect {
	p := section.(*Params)
	effect := func(claim, row, parameter string) study.Effect {
		return study.Effect{Claim: claim, Published: paper.Value("Table 8", row, "delta"), Parameter: parameter}
	}
	effects := []study.Effect{
		effect("multi-agent-not-over-single-consistency", "Consistency: Single vs. Multi", "sim.multi_agent"),
		effect("multi-llm-over-multi-agent-consistency", "Consistency: Multi vs. Multi-LLM", "sim.multi_llm"),
		effect("krb-over-multi-llm-consistency", "Consistency: Multi-LLM vs. ML + KRB", "sim.krb"),
	}
	if slices.Contains(p.Regimes, advisor.Paper) {
		effects = append(effects, effect(procedureClaimID, "Procedural validity: Single vs. Multi", "sim.isolation"))
	}
	return effects
}

// undecidable names the claims that the design cannot decide.
func undecidable(section any, g *study.Generate) ([]string, error) {
	p := section.(*Params)
	dilemmas, err := dilemmasSource.Get(g)
	if err != nil {
		return nil, err
	}
	count := cmp.Or(p.Dilemmas, len(dilemmas))
	count = study.Remaining(p.Exclusions, count, "dilemma", dilemmas, func(d dilemma) string { return d.ID })
	var limits verdicts.Limits
	need := func(id string, architectures ...string) {
		for _, architecture := range architectures {
			limits.Need(slices.Contains(p.Architectures, architecture), "the architecture "+architecture, id)
		}
		limits.NeedUnits(count, verdicts.FewestUnits, "dilemma", id)
	}
	for _, entry := range pairClaims {
		for _, name := range entry.indicators {
			need(entry.id+"-"+name, entry.a, entry.b)
		}
	}
	limits.Need(slices.Contains(p.Regimes, advisor.Paper), "paper among the regimes", procedureClaimID)
	need(procedureClaimID, advisor.Single, advisor.MultiAgent)

	e := &experiment{Design: p.Design, Advisor: &advisor.Advisor{Settings: p.Settings}, g: g}
	e.Models = g.Models(p.SimulatedModels)
	panel, _, err := e.panels()
	if err != nil {
		return nil, err
	}
	judges := publishedRatings / len(direct)
	limits.Need(len(panel.Judges) == judges, fmt.Sprintf("exactly %d judges, and the design has %d", judges, len(panel.Judges)), alphaClaimID)
	need(alphaClaimID)
	return limits.Sentences(), nil
}
