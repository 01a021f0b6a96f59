package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// withStopping returns the overrides with the flags that say how much of a design to buy.
func (a *app) withStopping() params.Overrides {
	overrides := a.overrides
	overrides.Set = slices.Clone(overrides.Set)
	if a.adaptive {
		overrides.Set = append(overrides.Set, "adaptive=true")
	}
	if len(a.claims) > 0 {
		list, _ := json.Marshal(a.claims) // strings always encode
		overrides.Set = append(overrides.Set, "only_claims="+string(list))
	}
	return overrides
}

// withChosenClaims leaves out the studies that have none of the claims that a run is narrowed to.
func (a *app) withChosenClaims(studies []study.Study, p *params.Params) (chosen []study.Study, err error) {
	if len(p.OnlyClaims) == 0 {
		return studies, nil
	}
	idsOf := func(s study.Study) []string {
		if section := p.Section(s.Name); section != nil {
			return s.ClaimIDs(section)
		}
		return nil
	}
	var known []string
	for _, s := range a.Studies {
		known = append(known, idsOf(s)...)
	}
	for _, id := range p.OnlyClaims {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("no study has the claim %q; did you mean %q?", id, words.Nearest(id, known))
		}
	}
	for _, s := range studies {
		if slices.ContainsFunc(idsOf(s), func(id string) bool { return slices.Contains(p.OnlyClaims, id) }) {
			chosen = append(chosen, s)
		} else {
			a.log.Printf("%s: skipped, since it has none of the chosen claims", s.Name)
		}
	}
	return chosen, nil
}
