package deliberation

import (
	"slices"

	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/study"
)

// effects says which parameter plants each claim's effect.
func effects(_ any, paper claims.Published) []study.Effect {
	inText := func(section, row string) float64 { return paper.Value("Text "+section, row, "estimate") }
	return []study.Effect{
		{Claim: "personal-boost", Published: inText("4.2", "Group - Solo personal"), Parameter: "sim.boost", SD: "sim.boost_sd"},
		{Claim: "moral-boost", Published: inText("4.2", "Group - Solo overall"), Parameter: "sim.impersonal_boost", Slope: 0.47, Low: -20, High: 20},
		{Claim: "action-congruent-boost", Published: inText("4.3", "CNI Action-Congruent pooled"), Parameter: "sim.other_boost"},
		{Claim: "factual-boost", Published: inText("4.3", "Factual Group - Solo"), Parameter: "sim.factual_extra", Slope: 1, Low: -20, High: 20},
	}
}

// undecidable names the claims that the design cannot decide.
func undecidable(section any, g *study.Generate) ([]string, error) {
	p := section.(*Params)
	items, err := itemsSource.Get(g)
	if err != nil {
		return nil, err
	}
	items, err = chooseItems(items, p.Design, study.AllSimulated(g.Models(p.SimulatedModels)))
	if err != nil {
		return nil, err
	}
	count := map[string]int{}
	for _, it := range items {
		if !p.Excludes("item", it.Item) {
			count[it.Type]++
		}
	}
	boosts := []string{
		"moral-boost", "personal-boost", "personal-over-impersonal", "pairs-boost", "triads-boost", "every-model",
		"beneficence-boost", "factual-boost", "action-congruent-boost",
	}
	var limits verdicts.Limits
	limits.Need(slices.Contains(p.Sizes, 1), "1 among the sizes", boosts...)
	limits.Need(slices.Contains(p.Sizes, 2), "2 among the sizes", "pairs-boost", "sizes-equivalent")
	limits.Need(slices.Contains(p.Sizes, 3), "3 among the sizes", "triads-boost", "sizes-equivalent")
	limits.Need(slices.Max(p.Sizes) > 1, "a size above 1", boosts...)

	needItems := func(have int, itemType string, claims ...string) {
		limits.NeedUnits(have, verdicts.FewestUnits, itemType+" item", claims...)
	}
	needItems(count[personal], personal,
		"personal-boost", "personal-over-impersonal", "pairs-boost", "triads-boost", "sizes-equivalent", "every-model")
	needItems(count[impersonal], impersonal, "personal-over-impersonal")
	needItems(count[personal]+count[impersonal], "moral", "moral-boost")
	for _, itemType := range []string{personal, impersonal} {
		if count[itemType] > 0 {
			needItems(count[itemType], itemType, "moral-boost")
		}
	}
	needItems(count[beneficence], beneficence, "beneficence-boost")
	needItems(count[killingUtilitarian]+count[otherUtilitarian], "factual utilitarian", "factual-boost")
	needItems(count[actionCongruent], actionCongruent, "action-congruent-boost")
	return limits.Sentences(), nil
}
