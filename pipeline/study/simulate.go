package study

import (
	"context"
	"errors"
	"maps"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/frame"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// A Simulation repeats a study on simulated models, in memory: it reads no
// journal and no imported table, and writes nothing.
type Simulation struct {
	ingested *env
	params   params.Params
}

// Simulate ingests the study. Each real model gives its place to a simulated one.
func (r *Runner) Simulate(s Study) (*Simulation, error) {
	e, err := r.ingestInMemory(s)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(e.runner.memory, func(file string, _ *frame.Table) bool { return !workspace.IsIn(sourcesFolder(s.Name), file) })
	p := *r.Params
	p.ModelsNamed = p.ModelsNamed || !AllSimulated(params.For(s.Name, p.Models)) // so that none is added
	p.Models, p.Judges = slices.Clone(p.Models), slices.Clone(p.Judges)
	for _, models := range [][]params.Model{p.Models, p.Judges} {
		for i := range models {
			models[i] = models[i].AsSimulated()
		}
	}
	return &Simulation{e, p}, nil
}

// Run generates and analyses the study under a master seed. It is safe for
// concurrent use. The table of claims is nil if the study has none.
func (s *Simulation) Run(ctx context.Context, seed int64) (claims *result.Table, calls []ask.Call, err error) {
	r, p, study := *s.ingested.runner, s.params, s.ingested.study
	r.Params, r.memory, p.Seed = &p, maps.Clone(r.memory), seed
	e := &env{&r, study, r.Begin()}
	session, err := ask.Open(ask.Config{Study: study.Name, Seed: seed, Attempts: p.Attempts, Log: r.Log})
	if err != nil {
		return nil, nil, err
	}
	g := &Generate{e, ctx, session}
	if err := errors.Join(g.protocol(), Calls.Put(g, session.Calls()), session.Close()); err != nil {
		return nil, nil, r.failed(study, GenerateStage, err)
	}
	a := &Analyze{env: e}
	if err := study.Analyze(a); err != nil {
		return nil, nil, r.failed(study, AnalyzeStage, err)
	}
	return result.Named(a.tables, "claims"), session.Calls(), nil
}

// OnlyClaims reports whether no table but claims will be read, as in a power
// analysis. A study may then leave out the others, to save time.
func (a *Analyze) OnlyClaims() bool { return a.runner.memory != nil }
