package study

import (
	"trolley/internal/engine"
	"trolley/internal/engine/looks"
	"trolley/pipeline/claims"
	"trolley/pipeline/result"
)

// A Slicing says how `trolley run --adaptive` cuts a design; see Study.Slicing and docs/adaptive.md.
type Slicing = looks.Slicing

// Bought returns how many of n slices, such as repetitions, this run asks of a model. They are always the first.
func (g *Generate) Bought(model string, n int) int { return g.scope.Study.Purchase.Bought(model, n) }

// Needs reports whether this run makes the calls at some levels, by factor.
// It does unless --claim names only claims whose Calls lack them.
func (g *Generate) Needs(levels map[string]string) bool { return g.scope.Study.Purchase.Needs(levels) }

// BuysAll reports whether this run buys the whole design. A step that serves no claim is left out otherwise.
func (g *Generate) BuysAll() bool { return g.scope.Study.Purchase.IsWhole() }

// Reporting returns a report that is set for this analysis: it tests at the level of the run's look, and heeds OnlyClaims.
func (a *Analyze) Reporting(r claims.Report) claims.Report {
	r.OnlyClaims, r.Look = a.OnlyClaims(), a.analysis.Look
	return r
}

// The engine writes this table itself.
var _ = Table[looks.Stop]{Name: looks.Table}.In(result.Shared, "One row for each model of an adaptive run, with how far it was asked.")

func (s Study) slicing(scope *engine.Scope) (Slicing, []looks.Claim, error) {
	section, g := scope.Params.Section(s.Name), &Generate{env: &env{scope}, modelSource: modelSource{scope}}
	slicing, err := s.Slicing(section, g)
	if err != nil {
		return slicing, nil, err
	}
	declared, err := s.Claims.toBuy(section, g)
	return slicing, declared, err
}

// ClaimIDs returns the names of the claims that the study declares, given the pointer that its Params returned.
func (s Study) ClaimIDs(section any) []string {
	if s.Claims == nil {
		return nil
	}
	return s.Claims.ids(section)
}
