package study

import (
	"context"

	"trolley/pipeline/ask"
	"trolley/pipeline/prompt"
	"trolley/pipeline/workspace"
)

// Generate is the environment of the generate stage, the only one that can call a model.
type Generate struct {
	*env
	modelSource
	ctx     context.Context
	session *ask.Session
}

// Run runs jobs; see ask.Session.Run.
func (g *Generate) Run(label string, jobs []ask.Job) error { return g.session.Run(g.ctx, label, jobs) }

// Prompts loads the study's templates, under those of its Wording; see prompt.Load.
func Prompts[T any](g *Generate, needed ...string) (*prompt.Set[T], error) {
	return loadPrompts[T](g.env, needed)
}

func loadPrompts[T any](e *env, needed []string) (*prompt.Set[T], error) {
	return prompt.Load[T](e.scope.Work, workspace.Raw(e.scope.Study.Name, "prompts"), optional[Wording](e).Prompts, needed...)
}
