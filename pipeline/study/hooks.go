package study

import (
	"trolley/pipeline/claims"
	"trolley/pipeline/fetch"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
)

// Hook makes a hook of a Study from a method of its parameters, as in
// Check: Hook((*Params).Check). A misspelt name then fails to compile.
func Hook[P, R any](method func(P) R) func(any) R {
	return func(section any) R { return method(section.(P)) }
}

// The methods of a study's parameters that can stand for the hooks.
type (
	checker    interface{ Check() error }
	describer  interface{ Methods() string }
	accounter  interface{ Account() Account }
	planner    interface{ Power() PowerSpec }
	downloader interface{ Files() []fetch.File }
	tuner      interface {
		Tuned(params.Model) params.Model
	}
	refitter interface {
		Refit(string, *result.Row) string
	}
	planter interface {
		Effects(claims.Published) []Effect
	}
	slicer interface {
		Slicing(*Generate) (Slicing, error)
	}
	doubter interface {
		Undecidable(*Generate) ([]string, error)
	}
)

// WithMethods fills in each hook that is not set: from the parameters' method of the
// same name, or Files for Downloads, and failing that from the declared claims.
func (s Study) WithMethods() Study {
	section := s.Params()
	if _, ok := section.(checker); ok && s.Check == nil {
		s.Check = Hook(checker.Check)
	}
	if _, ok := section.(describer); ok && s.Methods == nil {
		s.Methods = Hook(describer.Methods)
	}
	if _, ok := section.(accounter); ok && s.Account == nil {
		s.Account = Hook(accounter.Account)
	}
	if _, ok := section.(planner); ok && s.Power == nil {
		s.Power = Hook(planner.Power)
	}
	if _, ok := section.(downloader); ok && s.Downloads == nil {
		s.Downloads = Hook(downloader.Files)
	}
	if _, ok := section.(tuner); ok && s.Tuned == nil {
		s.Tuned = func(section any, m params.Model) params.Model { return section.(tuner).Tuned(m) }
	}
	if r, ok := section.(refitter); ok && s.Refit == nil {
		s.Refit = r.Refit
	}
	if _, ok := section.(planter); ok && s.Effects == nil {
		s.Effects = func(section any, paper claims.Published) []Effect { return section.(planter).Effects(paper) }
	}
	if _, ok := section.(doubter); ok && s.Undecidable == nil {
		s.Undecidable = func(section any, g *Generate) ([]string, error) { return section.(doubter).Undecidable(g) }
	}
	if _, ok := section.(slicer); ok && s.Slicing == nil {
		s.Slicing = func(section any, g *Generate) (Slicing, error) { return section.(slicer).Slicing(g) }
	}
	return s.withClaims()
}
