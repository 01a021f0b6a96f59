package study

import (
	"context"
	"iter"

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

// RunEach runs the job of each unit of a design, such as a conversation, and returns the units in order.
// A plan writes no table, so it forgets each unit once its calls are counted, and returns none.
// It then needs no more memory for millions of calls than for a few. If a later step asks about the units, set usedLater.
func RunEach[T any](g *Generate, label string, units iter.Seq[T], job func(T) ask.Job, usedLater bool) (kept []T, err error) {
	err = g.session.RunEach(g.ctx, label, func(yield func(ask.Job) bool) {
		for unit := range units {
			if usedLater || !g.session.Rehearses() {
				kept = append(kept, unit)
			}
			if !yield(job(unit)) {
				return
			}
		}
	})
	return kept, err
}

// Prompts loads the study's templates, under those of its Wording; see prompt.Load.
func Prompts[T any](g *Generate, needed ...string) (*prompt.Set[T], error) {
	return loadPrompts[T](g.env, g.session.Journals(), needed)
}

// loadPrompts first gives the workspace the template restate, if it may write. A frozen plan is never written to.
func loadPrompts[T any](e *env, mayWrite bool, needed []string) (*prompt.Set[T], error) {
	if mayWrite && e.scope.Frozen == "" {
		if err := SupplyRestate(e.scope.Dir, e.scope.Study.Name); err != nil {
			return nil, err
		}
	}
	set, err := prompt.Load[T](e.scope.Work, promptsFolder(e.scope.Study.Name), optional[Wording](e).Prompts, needed...)
	e.scope.Work.Use("restate")
	if err == nil && !e.scope.Params.Restate {
		set.Restate = nil
	}
	return set, err
}

// SupplyRestate writes the template restate among a study's prompts, unless it is there.
// The command line calls it; a study's author need not.
func SupplyRestate(dir workspace.Dir, study string) error {
	return prompt.SupplyRestate(dir, promptsFolder(study))
}

func promptsFolder(study string) string { return workspace.Raw(study, "prompts") }
