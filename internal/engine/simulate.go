package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
)

// A Simulation repeats a study on simulated models, in memory: it reads no
// journal and no imported table, and writes nothing.
type Simulation struct {
	engine  Engine
	study   Study
	sources memory
	params  params.Params
}

// Simulate ingests the study. Each real model gives its place to a simulated one.
func (e *Engine) Simulate(s Study) (*Simulation, error) {
	sources, err := e.ingestInMemory(s)
	if err != nil {
		return nil, err
	}
	p := *e.Params
	for _, m := range params.For(s.Name, p.Models) {
		p.ModelsNamed = p.ModelsNamed || !m.Simulated() // so that no simulated model is added
	}
	p.Models, p.Judges = slices.Clone(p.Models), slices.Clone(p.Judges)
	for _, models := range [][]params.Model{p.Models, p.Judges} {
		for i := range models {
			models[i] = models[i].AsSimulated()
		}
	}
	return &Simulation{*e.silent(), s, sources.tables, p}, nil
}

// A trial is one simulated run.
type trial struct {
	*Scope
	calls []ask.Call // of its last session
}

func (s *Simulation) begin(seed int64) *trial {
	e, p := s.engine, s.params
	p.Seed = seed
	e.Params = &p
	return &trial{Scope: e.inMemory(s.study, maps.Clone(s.sources))}
}

// simulate runs a protocol in a session that keeps no journal.
func (t *trial) simulate(protocol func(*ask.Session) error) error {
	session, err := ask.Open(ask.Config{Study: t.Study.Name, Seed: t.Params.Seed, Attempts: t.Params.Attempts, Log: t.Log})
	if err != nil {
		return err
	}
	err = protocol(session)
	t.calls = session.Calls()
	return errors.Join(err, session.Close())
}

// Run generates and analyses the study under a master seed. It is safe for
// concurrent use. The table of claims is nil if the study has none.
func (s *Simulation) Run(ctx context.Context, seed int64) (*result.Table, []ask.Call, error) {
	t := s.begin(seed)
	err := t.takeLooks(ctx, t.simulate)
	if err == nil {
		err = t.simulate(func(session *ask.Session) error { return t.observe(ctx, session) })
	}
	if err != nil {
		return nil, nil, t.failed(s.study, stage.Generate, err)
	}
	a, err := t.analysis(true)
	if err != nil {
		return nil, nil, t.failed(s.study, stage.Analyze, err)
	}
	return result.Named(a.Tables, claims.Result.Name), t.calls, nil
}
