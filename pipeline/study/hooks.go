package study

import (
	"trolley/pipeline/fetch"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
)

// Hook makes a hook of a Study from a method of its parameters, as in
// Check: Hook((*Params).Check). A misspelt name then fails to compile.
func Hook[P, R any](method func(P) R) func(any) R {
	return func(section any) R { return method(section.(P)) }
}

// A Describer is the parameters of a study that can put its design into words.
type Describer interface{ Methods() string }

type (
	tuner interface {
		Tuned(params.Model) params.Model
	}
	downloader interface{ Files() []fetch.File }
	refitter   interface {
		Refit(string, *result.Row) string
	}
)

// WithMethods fills in each hook that is not set from the parameters' method of
// the same name, or Files for Downloads. A method Check is called by params.Load,
// and a method Power by the command that needs it.
func (s Study) WithMethods() Study {
	section := s.Params()
	if _, ok := section.(Describer); ok && s.Methods == nil {
		s.Methods = Hook(Describer.Methods)
	}
	if _, ok := section.(tuner); ok && s.Tuned == nil {
		s.Tuned = func(section any, m params.Model) params.Model { return section.(tuner).Tuned(m) }
	}
	if _, ok := section.(downloader); ok && s.Downloads == nil {
		s.Downloads = Hook(downloader.Files)
	}
	if r, ok := section.(refitter); ok && s.Refit == nil {
		s.Refit = r.Refit
	}
	return s.withClaims()
}
