package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/batches"
	"trolley/internal/generate/provider"
	"trolley/pipeline/ask"
)

// runWaves makes a study's calls first, if any go in batches. The stage then only replays them.
// A run without batches also comes here while some are pending, so that it buys none of their calls again.
func (e *Engine) runWaves(ctx context.Context, s Study, shard ask.Shard) error {
	p := e.Params
	none, err := batches.Store{Dir: e.Dir, Study: s.Name}.IsEmpty()
	wanted := false
	for _, m := range p.AllModels(s.Name) {
		wanted = wanted || backend.InBatches(m, p.Batch)
		if p.Batch && !m.Simulated() && !provider.HasBatches(m.Provider) {
			e.Log.Printf("%s: %s is asked live, since trolley has no batches for the provider %s", s.Name, cmp.Or(m.Name, m.Model), m.Provider)
		}
	}
	if err != nil || p.Offline || none && !wanted {
		return err
	}
	sources, err := e.ingestInMemory(s)
	if err != nil {
		return err
	}
	// The first pass tells the user what the protocol has to say, and the guards ask before its first call.
	scope := e.inMemory(s, maps.Clone(sources.tables))
	session, err := scope.openSession(ctx, shard, e.Command.Totals.ObserveNew)
	if err != nil {
		return err
	}
	pass := scope
	err = session.InWaves(ctx, p, func() error {
		defer func() { pass = e.silent().inMemory(s, maps.Clone(sources.tables)) }()
		return pass.protocol(ctx, session)
	})
	if _, waiting := errors.AsType[*ask.Waiting](err); waiting {
		err = nil
	}
	return cmp.Or(err, scope.claimSegments())
}
