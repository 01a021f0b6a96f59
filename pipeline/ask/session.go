// Package ask lets a protocol be plain sequential Go. A protocol calls For and
// gets an answer; concurrency, retries, the journal and replay are behind that
// one call, so resuming a run is running it again.
package ask

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"trolley/pipeline/journal"
	"trolley/pipeline/params"
	"trolley/pipeline/progress"
)

// Config is what a Session needs to know.
type Config struct {
	Study    string
	Seed     int64
	Attempts int  // how often a question is put before its answer counts as missing
	Offline  bool // call no model but sim
	Reparse  bool // read recorded replies anew
	// The folders of the two journals. Real replies are irreplaceable, and are
	// kept apart from simulated ones.
	Recorded, Simulated string
	Log                 *progress.Log
}

// A Session makes one study's calls.
type Session struct {
	Config
	recorded, simulated *journal.Journal
	inFlight            singleflight.Group
	calls               []Call

	mu    sync.Mutex
	lines map[string]*line
}

// Open reads the journals. It contacts no server.
func Open(config Config) (*Session, error) {
	note := func(text string) { config.Log.Printf("%s", text) }
	recorded, err := journal.Open(config.Recorded, note)
	if err != nil {
		return nil, err
	}
	simulated, err := journal.Open(config.Simulated, note)
	if err != nil {
		return nil, errors.Join(err, recorded.Close())
	}
	return &Session{Config: config, recorded: recorded, simulated: simulated, lines: map[string]*line{}}, nil
}

// Close closes the journals.
func (s *Session) Close() error { return errors.Join(s.recorded.Close(), s.simulated.Close()) }

// A Job is one unit of a design, such as a conversation. Its calls are made in
// order; different jobs run at the same time.
type Job struct {
	Model     params.Model        // whose queue the job waits in, and whom it asks by default
	At        journal.Coordinates // never a display name
	Condition string              // for the failures table
	Role      string              // for the usage table; by default "subject"
	Questions int                 // how many it expects to put, for the progress bar
	Run       func(*Thread) error
}

// A Thread is a running Job.
type Thread struct {
	ctx     context.Context
	session *Session
	job     Job
	bar     *progress.Bar
	asked   int
	calls   []Call
}

// Run runs jobs, as many at once for each model as its concurrency allows.
// After an error, or once ctx is done, no call starts, but those in flight
// finish and are journaled: they have been paid for.
func (s *Session) Run(ctx context.Context, label string, jobs []Job) error {
	total, queues := 0, map[string][]*Thread{}
	threads := make([]Thread, len(jobs))
	for _, job := range jobs {
		total += job.Questions
	}
	bar := s.Log.Start(s.Study+": "+label, total)
	defer bar.Finish()
	workers, ctx := errgroup.WithContext(ctx)
	for i, job := range jobs {
		threads[i] = Thread{ctx: ctx, session: s, job: job, bar: bar}
		queues[job.Model.Name] = append(queues[job.Model.Name], &threads[i])
	}
	for _, queue := range queues {
		var taken atomic.Int64
		for range min(len(queue), max(1, queue[0].job.Model.Limits.Concurrency)) {
			workers.Go(func() error {
				for i := taken.Add(1); i <= int64(len(queue)); i = taken.Add(1) {
					t := queue[i-1]
					if err := t.job.Run(t); err != nil {
						return err
					}
					bar.Expect(min(0, t.asked-t.job.Questions))
				}
				return nil
			})
		}
	}
	if err := workers.Wait(); errors.Is(err, context.Canceled) {
		return errors.New("interrupted; every reply so far is in the journal, and the same command goes on from there")
	} else if err != nil {
		return err
	}
	for i := range threads {
		s.calls = append(s.calls, threads[i].calls...)
	}
	return nil
}

// Calls lists the calls of all finished runs, in the order of their jobs.
func (s *Session) Calls() []Call { return s.calls }
