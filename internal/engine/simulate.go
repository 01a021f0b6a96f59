package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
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

// Run generates and analyses the study under a master seed. It is safe for
// concurrent use. The table of claims is nil if the study has none.
func (s *Simulation) Run(ctx context.Context, seed int64) (claims *result.Table, calls []ask.Call, err error) {
	e, p := s.engine, s.params
	p.Seed = seed
	e.Params = &p
	scope := e.inMemory(s.study, maps.Clone(s.sources))
	session, err := ask.Open(ask.Config{Study: s.study.Name, Seed: seed, Attempts: p.Attempts, Log: e.Log})
	if err != nil {
		return nil, nil, err
	}
	err = errors.Join(scope.protocol(ctx, session), scope.PutObservations(CallsTable, tabular.FromStructs(session.Calls())), session.Close())
	if err != nil {
		return nil, nil, e.failed(s.study, stage.Generate, err)
	}
	a := &Analysis{Scope: scope, OnlyClaims: true}
	if err := s.study.Analyze(a); err != nil {
		return nil, nil, e.failed(s.study, stage.Analyze, err)
	}
	return result.Named(a.Tables, "claims"), session.Calls(), nil
}
