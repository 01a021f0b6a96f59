// Package ask lets a protocol be plain sequential Go. A protocol calls For and
// gets an answer; concurrency, limits, retries, the journal and replay are behind
// that one call, so resuming a run is running it again.
package ask

import (
	"errors"
	"sync"

	"golang.org/x/sync/singleflight"

	"trolley/pipeline/journal"
	"trolley/pipeline/limit"
	"trolley/pipeline/progress"
	"trolley/pipeline/workspace"
)

// Config is what a Session needs to know.
type Config struct {
	Study    string
	Seed     int64
	Attempts int  // how often a question is put before its answer counts as missing
	Offline  bool // call no model but sim
	Reparse  bool // read recorded replies anew
	// The folders of the two journals. Real replies are irreplaceable, and are
	// kept apart from simulated ones. Without folders, nothing is kept, and a
	// simulated model answers in the place of every real one.
	Recorded, Simulated string
	Log                 *progress.Log

	// Workspace is where spending and rates are counted. Without it, no paid call is made.
	Workspace workspace.Dir
	Cap       *float64 // in dollars, on all that the workspace ever spends
	// Consent is asked before a paid call that no cap covers. Nil refuses.
	Consent func() error
	Shard   Shard
}

// A Session makes one study's calls.
type Session struct {
	Config
	*switchboard
	recorded, simulated *journal.Journal
	apart               bool       // the switchboard is another session's
	rehearsal           *rehearsal // if set, no call is made
	inFlight            singleflight.Group

	mu    sync.Mutex
	calls []Call
}

// Open reads the journals. It contacts no server.
func Open(config Config) (*Session, error) {
	board := &switchboard{lines: map[lineID]*line{}, ledger: limit.NewLedger(config.Workspace.Path(workspace.Ledger), config.Cap)}
	return (&Session{Config: config, switchboard: board}).open()
}

// Apart opens a session with journals of its own, which shares the concurrency,
// rates and cap of s. It must be closed before s is.
func (s *Session) Apart(recorded, simulated string) (*Session, error) {
	other := &Session{Config: s.Config, switchboard: s.switchboard, apart: true}
	other.Recorded, other.Simulated = recorded, simulated
	return other.open()
}

func (s *Session) open() (_ *Session, err error) {
	if s.Recorded == "" {
		return s, nil
	}
	note := func(text string) { s.Log.Printf("%s", text) }
	if s.recorded, err = journal.Open(s.Recorded, note); err != nil {
		return nil, err
	}
	if s.simulated, err = journal.Open(s.Simulated, note); err != nil {
		return nil, errors.Join(err, s.recorded.Close())
	}
	return s, nil
}

// Close closes the journals.
func (s *Session) Close() (err error) {
	if s.recorded != nil {
		err = errors.Join(s.recorded.Close(), s.simulated.Close())
	}
	if s.apart {
		return err
	}
	if s.paid.Load() {
		s.tellSpending()
	}
	return errors.Join(err, s.ledger.Close())
}

// Calls lists the calls of all finished runs, in the order of their jobs.
func (s *Session) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}
