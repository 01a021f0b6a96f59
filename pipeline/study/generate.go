package study

import (
	"context"
	"errors"
	"fmt"

	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/prompt"
	"trolley/pipeline/workspace"
)

// Generate is the environment of the generate stage, the only one that can call a model.
type Generate struct {
	*env
	ctx     context.Context
	session *ask.Session
}

// Run runs jobs; see ask.Session.Run.
func (g *Generate) Run(label string, jobs []ask.Job) error { return g.session.Run(g.ctx, label, jobs) }

// Prompts loads the study's templates; see prompt.Load.
func Prompts[T any](g *Generate, needed ...string) (*prompt.Set[T], error) {
	return prompt.Load[T](g.work, workspace.Raw(g.study.Name, "prompts"), needed...)
}

func (e *env) generate(ctx context.Context) error {
	imported, err := e.work.List(importedFolder(e.study.Name))
	if err != nil {
		return err
	}
	if len(imported) > 0 {
		return e.adopt(imported)
	}
	if err := e.runner.markUnfinished(e.study); err != nil {
		return err
	}
	session, err := e.runner.OpenSession(e.study.Name)
	if err != nil {
		return err
	}
	g := &Generate{e, ctx, session}
	if err := errors.Join(g.protocol(), session.Close()); err != nil {
		return err
	}
	return errors.Join(Calls.Put(g, session.Calls()),
		e.work.Watch(workspace.Runs(e.study.Name)), e.work.Watch(workspace.SimulatedRuns(e.study.Name)))
}

// protocol runs the study's own part of the stage.
func (g *Generate) protocol() error {
	g.work.Use("seed", "attempts", "reparse")
	if len(params.For(g.study.Name, g.runner.Params.Models)) == 0 {
		return fmt.Errorf("no entry of models in %s takes part in this study; add %s to the studies of one",
			workspace.ParamsFile, g.study.Name)
	}
	return g.study.Generate(g)
}

// OpenSession opens a study's journals for calls, within the workspace's cap and rate limits.
func (r *Runner) OpenSession(study string) (*ask.Session, error) {
	return ask.Open(r.sessionConfig(study))
}

func (r *Runner) sessionConfig(study string) ask.Config {
	p := r.Params
	return ask.Config{
		Study: study, Seed: p.Seed, Attempts: p.Attempts, Offline: p.Offline, Reparse: p.Reparse, Log: r.Log,
		Recorded: r.Dir.Path(workspace.Runs(study)), Simulated: r.Dir.Path(workspace.SimulatedRuns(study)),
		Workspace: r.Dir, Cap: p.SpendingCap, Consent: r.Consent,
	}
}
