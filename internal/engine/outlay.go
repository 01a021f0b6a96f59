package engine

import (
	"context"
	"errors"
	"fmt"

	"trolley/internal/engine/looks"
	"trolley/internal/engine/stage"
	"trolley/internal/generate/forecast"
	"trolley/pipeline/ask"
	"trolley/pipeline/seed"
)

// An Outlay is what a run of a part of the design has still to ask.
type Outlay struct {
	*looks.Purchase // at the first look that the journal lacks
	// Next is what that look asks, and Most what all remaining ones would.
	Next, Most forecast.Forecast
}

// Outlay is Plan's counterpart for --adaptive and --claim. It is nil without them.
func (e *Engine) Outlay(ctx context.Context, s Study) (o *Outlay, err error) {
	if !e.buysAPart() {
		return nil, nil
	}
	sources, err := e.ingestInMemory(s)
	if err != nil || sources.imported {
		return nil, err
	}
	scope := e.silent().inMemory(s, sources.tables)
	if err := scope.replayLooks(ctx); err != nil {
		return nil, e.failed(s, stage.Generate, err)
	}
	o = &Outlay{Purchase: scope.Study.Purchase}
	o.Next, err = scope.rehearse(ctx)
	o.Most = o.Next
	if err == nil && !o.IsSettled() {
		scope.Study.Purchase = o.AtMost()
		o.Most, err = scope.rehearse(ctx)
	}
	return o, e.failed(s, stage.Generate, err)
}

func (s *Scope) rehearse(ctx context.Context) (f forecast.Forecast, err error) {
	config := s.SessionConfig(s.Study.Name)
	config.Observe = nil
	session, err := ask.Rehearse(config)
	if err != nil {
		return f, err
	}
	if err = s.protocol(ctx, session); err == nil {
		f, err = session.Forecast()
	}
	return f, errors.Join(err, session.Close())
}

// Simulated runs are repeated so often, unless they have made so many calls.
const mostTrials, mostTrialCalls = 20, 50_000

// ExpectedShare returns the share of its slices at which an adaptive run of simulated models stops, on average.
func (e *Engine) ExpectedShare(ctx context.Context, s Study) (float64, error) {
	simulation, err := e.Simulate(s)
	if err != nil {
		return 0, err
	}
	var sum, trials float64
	for calls := 0; trials < mostTrials && calls < mostTrialCalls; trials++ {
		trial := simulation.begin(seed.Derive(e.Params.Seed, "expected share", fmt.Sprint(trials)))
		if err := trial.takeLooks(ctx, trial.simulate); err != nil {
			return 0, e.failed(s, stage.Generate, err)
		}
		sum += trial.Study.Purchase.Share()
		calls += len(trial.calls)
	}
	return sum / trials, nil
}
