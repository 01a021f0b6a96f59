package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"trolley/internal/engine/stage"
	"trolley/pipeline/ask"
	"trolley/pipeline/workspace"
)

// RunShard runs a study's protocol for one shard, with its tables in memory.
// It writes only journals, so shards can run side by side.
func (e *Engine) RunShard(ctx context.Context, s Study, shard ask.Shard) error {
	release, err := e.lockShard(s, shard)
	if err != nil {
		return err
	}
	defer release()
	sources, err := e.ingestInMemory(s)
	if err != nil {
		return err
	}
	if sources.imported {
		e.noteImported(s)
		return nil
	}
	if err := e.markUnfinished(s); err != nil {
		return e.failed(s, stage.Generate, err)
	}
	next := "every call is in the journal, and `trolley run" + e.Outputs.Flag() + "` makes the outputs"
	err = e.inMemory(s, sources.tables).buyShard(ctx, shard)
	if waiting, ok := errors.AsType[*ask.Waiting](err); ok {
		next = waiting.Error() + "; once they have, run the shards again for any later step, or `trolley run` to finish"
		err = nil
	}
	if err != nil {
		return e.failed(s, stage.Generate, err)
	}
	e.Log.Printf("%s: shard %s has done its part: %s", s.Name, shard, next)
	return nil
}

func (s *Scope) buyShard(ctx context.Context, shard ask.Shard) error {
	if err := s.buyLooks(ctx, shard); err != nil {
		return err
	}
	return s.buy(ctx, shard, s.Command.Totals.Observe, func(session *ask.Session) error { return s.protocol(ctx, session) })
}

// lockShard lets shards of the same count run together, and keeps out any process that would make the same calls.
func (e *Engine) lockShard(s Study, shard ask.Shard) (release func(), err error) {
	var held []func()
	releaseAll := func() {
		for _, release := range held {
			release()
		}
	}
	divisions := s.Name + "-in-"
	division := fmt.Sprint(divisions, shard.Count)
	if variant := e.Outputs.Variant(); variant != "" { // two runs may have calls in common
		division += "-" + variant
	}
	for _, lock := range []struct {
		take func(string, func()) (func(), error)
		name string
	}{{e.Dir.Share, s.Name}, {e.Dir.Share, division}, {e.Dir.Lock, fmt.Sprintf("%s-shard-%d-of-%d", s.Name, shard.Index, shard.Count)}} {
		release, err := lock.take(lock.name, e.waiting(s.Name))
		if err != nil {
			releaseAll()
			return nil, err
		}
		held = append(held, release)
	}
	// Probes take turns, because Held briefly acquires each lock.
	looked, err := e.Dir.Lock(s.Name+"-looking", func() {})
	var others []string
	if err == nil {
		others, err = e.Dir.Held(divisions, division)
		looked()
	}
	if len(others) > 0 {
		count, variant, _ := strings.Cut(strings.TrimPrefix(others[0], divisions), "-")
		remedy := "wait for them, or use the same number"
		if variant != e.Outputs.Variant() {
			remedy = "they are those of the run " + workspace.OutputsOf(variant).Run() + ", so wait for them"
		}
		err = fmt.Errorf("%s: it is being run in %s shards, whose calls overlap with those of shard %s; %s", s.Name, count, shard, remedy)
	}
	if err != nil {
		releaseAll()
		return nil, err
	}
	return releaseAll, nil
}
