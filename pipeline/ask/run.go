package ask

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"trolley/internal/generate/backend"
	"trolley/internal/progress"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/seed"
	"trolley/pipeline/workspace"
)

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
	*jobSet
	job   *Job
	id    string
	asked int
	calls []Call
}

// A jobSet is some jobs that run together.
type jobSet struct {
	ctx     context.Context
	session *Session
	backend backend.Backend
	stops   *backend.Stops
	bar     *progress.Bar

	batched atomic.Bool // some job waits for a batch

	mu      sync.Mutex
	reasons map[string]error // why models stopped, by message, which several may share
	stopped map[string]bool  // the queues in which a job was stopped
}

// Partial is the error of a run in which some models stopped and others finished,
// so that further work for those is worth starting.
type Partial struct{ error }

func (e *Partial) Unwrap() error { return e.error }

var errInterrupted = errors.New("interrupted; every reply so far is in the journal, and the same command goes on from there")

// Run runs jobs, as many at once for each model as its concurrency allows. A
// model that fails is dropped, and the others finish before Run reports it. After
// any other error, or once ctx is done, no call starts, but those in flight
// finish and are journaled: they have been paid for.
func (s *Session) Run(ctx context.Context, label string, jobs []Job) error {
	return s.RunEach(ctx, label, slices.Values(jobs))
}

// RunEach is Run for jobs that are made one by one. A rehearsal then holds only those that are running.
func (s *Session) RunEach(ctx context.Context, label string, jobs iter.Seq[Job]) error {
	if s.unjournaled && s.Workspace != "" {
		return errors.New("this session has no journal to keep replies in; run the jobs in one from Apart")
	}
	if s.Rehearses() {
		return s.rehearse(ctx, jobs)
	}
	threads := newThreads(label, jobs)
	mine, others, questions := s.queue(label, threads)
	bar := s.Log.Start(s.Study+": "+label, questions)
	bar.Explain(func() string {
		if delay := s.Delay(); delay != nil {
			return delay.String()
		}
		return ""
	})
	err := s.runSet(ctx, mine, bar, s.calling)
	bar.Finish()
	if err != nil {
		return err
	}
	// What follows may need the results of all jobs, so those of other shards are replayed.
	err = s.runSet(ctx, others, nil, func(*backend.Stops) backend.Backend { return s.replaying() })
	if errors.Is(err, backend.ErrNotRecorded) {
		return &Waiting{label}
	} else if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range threads {
		s.calls = append(s.calls, threads[i].calls...)
	}
	return nil
}

// newThreads gives each job an id. It follows from the job's place in the design,
// so it stays the same when the design grows or a model is renamed.
func newThreads(label string, jobs iter.Seq[Job]) (threads []Thread) {
	seen := map[string]int{}
	for job := range jobs {
		place := strings.Join([]string{label, job.Model.ID(), job.Role, job.Condition, job.At.String()}, "\n")
		seen[place]++
		threads = append(threads, Thread{job: &job, id: workspace.Sum(fmt.Append(nil, place, "\n", seen[place]))[:16]})
	}
	return threads
}

// queue makes a queue for each model, and divides it between this shard and the
// rest. The order is random, so that a shard, or a run that stopped early, is a
// fair sample of the design, and a model's drift over time favours no condition.
func (s *Session) queue(label string, threads []Thread) (mine, others map[string][]*Thread, questions int) {
	mine, others = map[string][]*Thread{}, map[string][]*Thread{}
	order := seed.Stream(s.Seed, s.Study, "order", label).Perm(len(threads))
	owned := s.Shard.pick(threads, order)
	for _, i := range order {
		t := &threads[i]
		if name := t.job.Model.Name; owned[i] {
			mine[name] = append(mine[name], t)
			questions += t.job.Questions
		} else {
			others[name] = append(others[name], t)
		}
	}
	return mine, others, questions
}

func (s *Session) runSet(outer context.Context, queues map[string][]*Thread, bar *progress.Bar, compose func(*backend.Stops) backend.Backend) error {
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	stops := &backend.Stops{Jobs: ctx, OnStop: func(m params.Model, why error) {
		if s.waves != nil {
			s.waves.Stop(m, why)
		}
		if len(queues) > 1 {
			s.notef("%s stops here, and any other models go on: %v", m.Name, why)
		}
	}}
	set := &jobSet{ctx: ctx, session: s, backend: compose(stops), stops: stops, bar: bar, reasons: map[string]error{}, stopped: map[string]bool{}}
	var workers sync.WaitGroup
	var failure atomic.Pointer[error]
	for _, queue := range queues {
		var taken atomic.Int64 // how many of its jobs the workers have started
		for range min(len(queue), max(1, queue[0].job.Model.Limits.Concurrency)) {
			workers.Go(func() {
				for i := taken.Add(1); i <= int64(len(queue)) && ctx.Err() == nil; i = taken.Add(1) {
					err := set.do(queue[i-1])
					// Another failure after Ctrl-C, such as a reply that could not be kept, must still be reported.
					interrupted := outer.Err() != nil && errors.Is(err, context.Cause(outer))
					if err != nil && !interrupted {
						failure.CompareAndSwap(nil, &err)
						abort(err)
					}
				}
			})
		}
	}
	workers.Wait()
	errs := lists.SortedByKey(set.reasons)
	if err := failure.Load(); err != nil {
		errs = append(errs, *err)
	} else if outer.Err() != nil {
		errs = append(errs, errInterrupted)
	} else if set.batched.Load() { // a model that has stopped will say so again in the last pass
		return backend.ErrBatched
	} else if len(errs) > 0 && len(set.stopped) < len(queues) {
		return &Partial{errors.Join(errs...)}
	}
	return errors.Join(errs...)
}

// do runs a job, and returns only the errors that end the whole set.
func (set *jobSet) do(t *Thread) error {
	t.jobSet = set
	err := t.job.Run(t)
	if err == nil {
		set.bar.Expect(min(0, t.asked-t.job.Questions))
	}
	if errors.Is(err, backend.ErrBatched) {
		set.batched.Store(true)
		return nil
	}
	stopped, ok := errors.AsType[*backend.ModelStopped](err)
	if !ok {
		return err
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	set.reasons[stopped.Error()] = stopped
	set.stopped[t.job.Model.Name] = true
	return nil
}
