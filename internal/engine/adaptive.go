package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trolley/internal/engine/looks"
	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

func (e *Engine) buysAPart() bool { return e.Params.Adaptive || len(e.Params.OnlyClaims) > 0 }

// firstLook returns what a run buys to begin with. It is nil for the whole design, tested once.
func (s *Scope) firstLook() (*looks.Purchase, error) {
	if !s.buysAPart() {
		return nil, nil
	}
	const remedy = "run it without --adaptive and --claim"
	if s.Study.Slicing == nil {
		return nil, fmt.Errorf("this study does not say how to buy a part of its design; %s", remedy)
	}
	slicing, declared, err := s.Study.Slicing(s)
	if err != nil {
		return nil, err
	} else if len(declared) == 0 {
		return nil, fmt.Errorf("this study states no claim, so nothing says when to stop; state one, or %s", remedy)
	}
	return looks.New(slicing, s.Params.Adaptive, declared, s.Params.OnlyClaims), nil
}

// takeLooks settles Study.Purchase, which the protocol then follows. It runs the protocol for each
// look before the last, with tables in memory, in a session that run opens and closes.
// After an error, the purchase is that of the look which could not be finished.
func (s *Scope) takeLooks(ctx context.Context, run func(protocol func(*ask.Session) error) error) (err error) {
	if s.Study.Purchase, err = s.firstLook(); err != nil {
		return err
	}
	purchase := s.Study.Purchase
	if s.Params.Adaptive && purchase.IsSettled() {
		s.Notef("%s cannot be cut into looks, so all are bought", words.Count(purchase.Count, purchase.Noun))
	}
	for !purchase.IsSettled() {
		s.Notef("look %d of at most %d", purchase.Look(), len(purchase.Slices))
		pass := *s
		pass.Engine, pass.tables = s.silent(), overSources{memory{}, s.tables, s.Paths.Sources()}
		if err := run(func(session *ask.Session) error { return pass.observe(ctx, session) }); err != nil {
			return err
		}
		a, err := pass.analysis(true)
		if err != nil {
			return err
		}
		if len(a.Look.Cases) == 0 {
			return errors.New("its claims were decided without regard to the look; pass its claims.Report through Analyze.Reporting")
		}
		purchase.Advance(a.Look)
	}
	return nil
}

// buyLooks takes the looks with the study's journals, so that the stage replays them.
func (s *Scope) buyLooks(ctx context.Context, shard ask.Shard) error {
	return s.takeLooks(ctx, func(protocol func(*ask.Session) error) error {
		return s.buy(ctx, shard, s.Command.Totals.ObserveNew, protocol)
	})
}

// replayLooks takes the looks that the journals hold, and leaves the purchase at the first that they lack.
func (s *Scope) replayLooks(ctx context.Context) error {
	err := s.takeLooks(ctx, func(protocol func(*ask.Session) error) error {
		config := s.SessionConfig(s.Study.Name)
		config.Shard, config.Observe = ask.NoJobs, nil
		session, err := ask.Open(config)
		if err != nil {
			return err
		}
		return errors.Join(protocol(session), session.Close())
	})
	if _, lacking := errors.AsType[*ask.Waiting](err); lacking {
		return nil
	}
	return err
}

// observe runs the protocol, and adds the tables that every study has.
func (s *Scope) observe(ctx context.Context, session *ask.Session) error {
	if err := s.protocol(ctx, session); err != nil {
		return err
	}
	if purchase := s.Study.Purchase; purchase != nil {
		if err := s.PutObservations(looks.Table, tabular.FromStructs(purchase.Stops(s.sourceOf))); err != nil {
			return err
		}
	}
	return s.PutObservations(CallsTable, tabular.FromStructs(session.Calls()))
}

func (s *Scope) sourceOf(model string) string {
	if slices.ContainsFunc(s.Params.Models, func(m params.Model) bool { return m.Name == model && !m.Simulated() }) {
		return lineage.Recorded
	}
	return lineage.Simulated
}

// stops returns how far each model was asked. A run of the whole design, tested once, has none.
func (s *Scope) stops() ([]looks.Stop, error) {
	return Rows[looks.Stop](s, s.Paths.Observations(looks.Table))
}

// overSources keeps tables in memory, and reads those of ingest from another store.
type overSources struct {
	memory
	sources tableStore
	folder  string
}

func (o overSources) get(path string) (*tabular.Table, error) {
	if strings.HasPrefix(path, o.folder) {
		return o.sources.get(path)
	}
	return o.memory.get(path)
}
