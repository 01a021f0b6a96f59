package study

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"trolley/pipeline/ask"
)

// RunShard makes one shard's calls, as far as the other shards' finished work
// allows. It writes only journals, so shards can run side by side.
func (r *Runner) RunShard(ctx context.Context, s Study, shard ask.Shard) error {
	release, err := r.lockShard(s, shard)
	if err != nil {
		return err
	}
	defer release()
	e, err := r.ingestInMemory(s)
	if err != nil {
		return err
	}
	if e.restsOnImports() {
		r.noteImported(s)
		return nil
	}
	config := r.sessionConfig(s.Name)
	config.Shard, e.runner.Log = shard, r.Log
	session, err := ask.Open(config)
	if err != nil {
		return r.failed(s, GenerateStage, err)
	}
	next := "every call is in the journal, and `trolley run` makes the outputs"
	if err = r.markUnfinished(s); err == nil {
		err = (&Generate{e, ctx, session}).protocol()
	}
	if waiting, ok := errors.AsType[*ask.Waiting](err); ok {
		next = waiting.Error() + "; once they have, run the shards again for any later step, or `trolley run` to finish"
		err = nil
	}
	if err := errors.Join(err, session.Close()); err != nil {
		return r.failed(s, GenerateStage, err)
	}
	r.Log.Printf("%s: shard %s has done its part: %s", s.Name, shard, next)
	return nil
}

// lockShard admits the other shards of one division, and nobody who would make the same calls.
func (r *Runner) lockShard(s Study, shard ask.Shard) (release func(), err error) {
	var held []func()
	releaseAll := func() {
		for _, release := range held {
			release()
		}
	}
	divisions := s.Name + "-in-"
	division := fmt.Sprint(divisions, shard.Count)
	for _, lock := range []struct {
		take func(string, func()) (func(), error)
		name string
	}{{r.Dir.Share, s.Name}, {r.Dir.Share, division}, {r.Dir.Lock, fmt.Sprintf("%s-shard-%d-of-%d", s.Name, shard.Index, shard.Count)}} {
		release, err := lock.take(lock.name, r.waiting(s.Name))
		if err != nil {
			releaseAll()
			return nil, err
		}
		held = append(held, release)
	}
	// Looking at a lock takes it for a moment, which another looker must not mistake for a run.
	looked, err := r.Dir.Lock(s.Name+"-looking", func() {})
	var others []string
	if err == nil {
		others, err = r.Dir.Held(divisions, division)
		looked()
	}
	if len(others) > 0 {
		err = fmt.Errorf("%s: it is being run in %s shards, whose calls overlap with those of shard %s; wait for them, or use the same number",
			s.Name, strings.TrimPrefix(others[0], divisions), shard)
	}
	if err != nil {
		releaseAll()
		return nil, err
	}
	return releaseAll, nil
}
