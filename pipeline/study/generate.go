package study

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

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

// Models returns the models under study. If all are simulated, and the command
// line did not name them, numbered ones make up their number to simulated.
func (g *Generate) Models(simulated int) []params.Model {
	g.work.Use(g.study.Name+".models_under_study", "models_named")
	p := g.runner.Params
	models := params.For(g.study.Name, p.Models)
	if p.ModelsNamed || !AllSimulated(models) {
		return models
	}
	for n := len(models) + 1; len(models) < simulated; n++ {
		name := fmt.Sprintf("sim-%02d", n)
		if !slices.ContainsFunc(models, func(m params.Model) bool { return m.Name == name || m.Model == name }) {
			models = append(models, g.Complete(params.Model{Provider: "sim", Model: name}))
		}
	}
	return models
}

// Judges returns the supporting models. There is at least one.
func (g *Generate) Judges() []params.Model {
	g.work.Use(g.study.Name + ".supporting_models")
	return g.runner.Params.JudgesFor(g.study.Name)
}

// Complete fills in what a model named in a study's own parameters leaves out.
func (g *Generate) Complete(m params.Model) params.Model {
	g.work.Use(params.SamplingKeys...)
	return g.runner.Params.Complete(m)
}

// AllSimulated reports whether no model is a real one.
func AllSimulated(models []params.Model) bool {
	return !slices.ContainsFunc(models, func(m params.Model) bool { return !m.Simulated() })
}

// Prompts loads the study's templates; see prompt.Load.
func Prompts[T any](g *Generate, needed ...string) (*prompt.Set[T], error) {
	return prompt.Load[T](g.work, workspace.Raw(g.study.Name, "prompts"), needed...)
}

func (e *env) generate(ctx context.Context) error {
	imported, err := e.work.List(workspace.Derived(e.study.Name, importedFolder))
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
	return errors.Join(callsTable.Put(g, session.Calls()),
		e.work.Watch(workspace.Runs(e.study.Name)), e.work.Watch(workspace.Derived(e.study.Name, journalFolder)))
}

// protocol runs the study's own part of the stage.
func (g *Generate) protocol() error {
	g.work.Use("seed", "attempts", "reparse")
	if len(params.For(g.study.Name, g.runner.Params.Models)) == 0 {
		return fmt.Errorf("no entry of models in %s takes part in this study; add %s to the studies of one", workspace.ParamsFile, g.study.Name)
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
		Recorded: r.Dir.Path(workspace.Runs(study)), Simulated: r.Dir.Path(workspace.Derived(study, journalFolder)),
		Workspace: r.Dir, Cap: p.SpendingCap, Consent: r.Consent,
	}
}

// adopt makes the imported tables the study's observations.
func (e *env) adopt(files []string) error {
	main := e.study.Tables[0].layout()
	if !slices.ContainsFunc(files, func(file string) bool { return path.Base(file) == main.name+".parquet" }) {
		return fmt.Errorf("%s lacks the table %s (%s); import it too, or remove the others to generate again",
			workspace.Imported(e.study.Name), main.name, strings.Join(main.required, ", "))
	}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".parquet")
		table, err := e.getFrame(importedFolder, name)
		if table != nil {
			err = e.putObservations(name, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
