// Package ask lets a protocol be plain sequential Go. A protocol calls For and
// gets an answer; concurrency, limits, retries, the journal and replay are behind
// that one call, so resuming a run is running it again.
package ask

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/forecast"
	"trolley/internal/generate/limit"
	"trolley/internal/progress"
	"trolley/pipeline/journal"
	"trolley/pipeline/params"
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
	// kept apart from simulated ones. With neither folders nor a Workspace, the
	// session is a simulation: a simulated model answers in the place of every
	// real one, and nothing is kept. With only a Workspace, it is for Apart.
	Recorded, Simulated string
	Log                 *progress.Log

	// Workspace is where spending and rates are counted. Without it, no paid call is made.
	Workspace workspace.Dir
	Cap       *float64 // in dollars, on all that the workspace ever spends
	// Consent is asked before a paid call that no cap covers. Nil refuses.
	Consent func() error
	Shard   Shard

	// StopIfUnusable stops a real model nearly all of whose first new replies in a step cannot be used.
	StopIfUnusable bool
	// OtherJournals are the folders of the other studies' real replies, whose models' versions must agree.
	OtherJournals []string
	// BeforeFirstCall, if set, runs once, before a real model is first asked. An error stops the run.
	BeforeFirstCall func() error
	// Notices, if set, takes the messages about adapted settings in the place of Log.
	Notices *progress.Log
	// Observe, if set, is told of every call. It is for trolley's own commands.
	Observe backend.Observer
}

// A Session makes one study's calls.
type Session struct {
	Config
	servers             *backend.Servers
	apart               bool // the servers are another session's
	unjournaled         bool
	recorded, simulated *backend.Journal
	rehearsal           *forecast.Rehearsal // set by Rehearse
	waves               *backend.Waves      // set by InWaves

	watch  backend.Watch
	before func() error

	mu    sync.Mutex
	calls []Call
}

// Open reads the journals. It contacts no server.
func Open(config Config) (*Session, error) {
	return (&Session{Config: config, servers: backend.NewServers(config.Workspace, config.Cap)}).open()
}

// Apart opens a session with journals of its own, which shares the concurrency,
// rates and cap of s. It must be closed before s is.
func (s *Session) Apart(recorded, simulated string) (*Session, error) {
	other := &Session{Config: s.Config, servers: s.servers, apart: true}
	other.Recorded, other.Simulated = recorded, simulated
	return other.open()
}

func (s *Session) open() (*Session, error) {
	s.before = func() error { return nil }
	if s.BeforeFirstCall != nil {
		s.before = sync.OnceValue(s.BeforeFirstCall)
	}
	s.unjournaled = s.Recorded == ""
	if s.unjournaled {
		return s, nil
	}
	note := func(text string) { s.Log.Printf("%s", text) }
	recorded, err := journal.Open(s.Recorded, note)
	if err != nil {
		return nil, err
	}
	simulated, err := journal.Open(s.Simulated, note)
	if err != nil {
		return nil, errors.Join(err, recorded.Close())
	}
	s.recorded = &backend.Journal{Journal: recorded, Reparse: s.Reparse, Others: s.OtherJournals}
	s.simulated = &backend.Journal{Journal: simulated, Reparse: s.Reparse}
	return s, nil
}

// Close closes the journals.
func (s *Session) Close() (err error) {
	if !s.unjournaled {
		err = errors.Join(s.recorded.Close(), s.simulated.Close())
	}
	if s.apart {
		return err
	}
	if s.servers.Paid.Load() {
		if spent, err := s.servers.Ledger.Spent(); err == nil {
			s.notef("this workspace has now spent %s", limit.Dollars(spent))
		}
	}
	return errors.Join(err, s.servers.Ledger.Close())
}

// Journals reports whether the session keeps its replies, as a rehearsal and a simulation do not.
func (s *Session) Journals() bool { return s.rehearsal == nil && !s.unjournaled }

// Calls lists the calls of all finished runs, in the order of their jobs.
func (s *Session) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// Delay says what holds the session's calls up, or is nil. It is for trolley's own commands.
func (s *Session) Delay() *backend.Delay { return s.servers.Delays.Of(s.recorded) }

// OnDelay has tell called as a delay begins here or in a session from Apart, and with nil
// as one ends. It is for trolley's own commands, and must come before the first call.
func (s *Session) OnDelay(tell func(begun *backend.Delay)) { s.servers.Delays.OnChange = tell }

// MayCall makes now the check on spending that a model's first call would make.
func (s *Session) MayCall(m params.Model) error {
	if s.Offline {
		return nil
	}
	return s.budget().MayPay(m)
}

func (s *Session) budget() backend.Budget {
	return backend.Budget{Counted: s.Workspace != "", Cap: s.Cap, Consent: s.Consent}
}

func (s *Session) notef(format string, args ...any) {
	s.Log.Printf("%s: %s", s.Study, fmt.Sprintf(format, args...))
}

func (s *Session) notice(format string, args ...any) {
	cmp.Or(s.Notices, s.Log).Printf("%s: %s", s.Study, fmt.Sprintf(format, args...))
}
