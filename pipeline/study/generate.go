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
			models = append(models, p.Complete(params.Model{Provider: "sim", Model: name}))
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
	e.work.Use("seed", "attempts", "reparse")
	p, dir := e.runner.Params, e.runner.Dir
	if len(params.For(e.study.Name, p.Models)) == 0 {
		return fmt.Errorf("no entry of models in %s takes part in this study; add %s to the studies of one", workspace.ParamsFile, e.study.Name)
	}
	recorded, simulated := workspace.Runs(e.study.Name), workspace.Derived(e.study.Name, journalFolder)
	session, err := ask.Open(ask.Config{
		Study: e.study.Name, Seed: p.Seed, Attempts: p.Attempts, Offline: p.Offline, Reparse: p.Reparse,
		Recorded: dir.Path(recorded), Simulated: dir.Path(simulated), Log: e.runner.Log,
	})
	if err != nil {
		return err
	}
	g := &Generate{e, ctx, session}
	if err := errors.Join(e.study.Generate(g), session.Close()); err != nil {
		return err
	}
	return errors.Join(callsTable.Put(g, session.Calls()), e.work.Watch(recorded), e.work.Watch(simulated))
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
