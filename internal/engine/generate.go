package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"trolley/internal/generate/backend"
	"trolley/internal/render/methods"
	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// CallsTable is the observation table that generate writes for every study.
const CallsTable = "calls"

func (s *Scope) generate(ctx context.Context) error {
	imported, err := s.Work.List(s.Paths.Imported())
	if err != nil {
		return err
	}
	if len(imported) > 0 {
		return s.adopt(imported)
	}
	if err := s.markUnfinished(s.Study); err != nil {
		return err
	}
	if err := s.closeLeftovers(); err != nil {
		return err
	}
	if err := s.buyLooks(ctx, ask.Shard{}); err != nil {
		return err
	}
	collection := new(methods.Collection)
	count := func(result backend.Result, err error) {
		s.Command.Totals.Observe(result, err)
		collection.Observe(result, err)
	}
	var calls []ask.Call
	err = s.buy(ctx, ask.Shard{}, count, func(session *ask.Session) error {
		defer func() { calls = session.Calls() }()
		return s.observe(ctx, session)
	})
	if err != nil {
		return err
	}
	collected, err := collection.Encode()
	s.Work.Write(s.Paths.Collection(), collected)
	return errors.Join(err, s.watchJournal(calls), s.Work.Watch(s.Paths.Journal()))
}

// buy makes the calls of a protocol that the journals lack, in batches first if any go that way.
func (s *Scope) buy(ctx context.Context, shard ask.Shard, observe backend.Observer, protocol func(*ask.Session) error) error {
	if err := s.runWaves(ctx, s.Study, shard); err != nil {
		return err
	}
	session, err := s.openSession(ctx, shard, observe)
	if err != nil {
		return err
	}
	err = protocol(session)
	closing := s.closeSession(session)
	if _, waiting := errors.AsType[*ask.Waiting](err); waiting && closing != nil { // a shard that waits has not failed
		return closing
	}
	return errors.Join(err, closing)
}

// closeLeftovers compresses the segments that killed runs left. It waits while a part of
// the journal is missing, since a segment that is cut short would then look whole.
func (s *Scope) closeLeftovers() error {
	if _, missing, err := s.History(s.Study.Name); err != nil || len(missing) > 0 {
		return err
	}
	for _, folder := range s.Paths.Journals() {
		journal.CloseLeftovers(s.Dir.Path(folder), func(text string) { s.Log.Printf("%s", text) })
	}
	return nil
}

// openSession opens the study's journals for calls, with the guards against buying a reply twice.
func (s *Scope) openSession(ctx context.Context, shard ask.Shard, observe backend.Observer) (*ask.Session, error) {
	config := s.SessionConfig(s.Study.Name)
	config.Shard = shard
	config.BeforeFirstCall = func() error { return s.beforeFirstCall(ctx) }
	others := lists.Filter(s.Params.Studies(), func(name string) bool { return name != s.Study.Name })
	config.OtherJournals = lists.Map(others, func(name string) string { return s.Dir.Path(workspace.Runs(name)) })
	// A run that is killed has then left its first file on record. An error here comes again at closing.
	noteSegment := sync.OnceValue(s.claimSegments)
	config.Observe = func(result backend.Result, err error) {
		observe(result, err)
		if err == nil && result.Made && !result.Model.Simulated() {
			_ = noteSegment()
		}
	}
	s.migrate()
	if err := s.noteSegments(); err != nil {
		return nil, err
	}
	return ask.Open(config)
}

func (s *Scope) closeSession(session *ask.Session) error {
	return cmp.Or(session.Close(), s.claimSegments())
}

// protocol runs the study's own part of the stage.
func (s *Scope) protocol(ctx context.Context, session *ask.Session) error {
	s.Work.Use("adaptive", "only_claims", "seed", "attempts", "reparse")
	if len(params.For(s.Study.Name, s.Params.Models)) == 0 {
		return fmt.Errorf("no entry of models in %s takes part in this study; add %s to the studies of one",
			workspace.ParamsFile, s.Study.Name)
	}
	return s.Study.Generate(ctx, s, session)
}

// SessionConfig has a study's journals, and the workspace's cap and rate limits.
func (e *Engine) SessionConfig(study string) ask.Config {
	p := e.Params
	return ask.Config{
		Study: study, Seed: p.Seed, Attempts: p.Attempts, Offline: p.Offline, Reparse: p.Reparse, Log: e.Log,
		Recorded: e.Dir.Path(workspace.Runs(study)), Simulated: e.Dir.Path(e.Outputs.Of(study).Journal()),
		Workspace: e.Dir, Cap: p.SpendingCap, Consent: e.Consent, StopIfUnusable: p.StopIfUnusable, Observe: e.Command.Totals.Observe,
	}
}

// adopt makes the imported tables the study's observations.
func (s *Scope) adopt(files []string) error {
	if main := s.Study.Kinds[0]; !slices.Contains(files, s.Paths.Imported(main.Name+parquet)) {
		return fmt.Errorf("%s lacks the table %s (%s); import it too, or remove the others to generate again",
			workspace.Imported(s.Study.Name), main.Name, strings.Join(main.Required, ", "))
	}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), parquet)
		table, err := s.frame(s.Paths.Imported(name))
		if table != nil {
			err = s.PutObservations(name, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
