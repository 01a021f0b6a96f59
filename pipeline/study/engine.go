package study

import (
	"context"

	"trolley/internal/engine"
	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
)

// ForEngine returns the study as the engine runs it: each stage is given its environment.
// The command line calls it; a study's author need not.
func (s Study) ForEngine() engine.Study {
	s = s.WithMethods()
	adapted := engine.Study{
		Title: s.Title, Catalog: s.Catalog, Params: s.Params, Methods: s.methods,
		Ingest:  func(scope *engine.Scope) error { return s.ingest(&Ingest{&env{scope}}) },
		Analyze: func(a *engine.Analysis) error { return s.analyze(&Analyze{env: &env{a.Scope}, analysis: a}) },
		Render:  func(r *engine.Rendering) error { return s.Render(&Render{&env{r.Scope}, r}) },
		Generate: func(ctx context.Context, scope *engine.Scope, session *ask.Session) error {
			return s.Generate(&Generate{&env{scope}, modelSource{scope}, ctx, session})
		},
	}
	adapted.Name = s.Name
	if s.Undecidable != nil {
		adapted.Undecidable = func(ctx context.Context, scope *engine.Scope, session *ask.Session) ([]string, error) {
			return s.Undecidable(scope.Params.Section(s.Name), &Generate{&env{scope}, modelSource{scope}, ctx, session})
		}
	}
	if s.Slicing != nil && s.Claims != nil {
		adapted.Slicing = s.slicing
	}
	adapted.Kinds = append(lists.Map(s.Tables, Importable.kind), Calls.kind())
	return adapted
}
