package ask

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"trolley/pipeline/journal"
	"trolley/pipeline/params"
	"trolley/pipeline/progress"
	"trolley/pipeline/seed"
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
	*batch
	job   *Job
	asked int
	calls []Call
}

// A batch is some jobs that run together.
type batch struct {
	ctx        context.Context
	session    *Session
	bar        *progress.Bar
	replayOnly bool // the jobs are another shard's
	models     int

	mu    sync.Mutex
	leads map[*line]lead
	stops map[string]error // by message, which several models may share
	short map[string]bool  // the queues in which a job was stopped
}

// A lead is a batch's use of a line. It ends when the line's model must stop.
type lead struct {
	ctx  context.Context
	stop context.CancelCauseFunc
}

// A modelStopped is an error that ends one model's work, and lets the others go on.
type modelStopped struct{ error }

func (e *modelStopped) Unwrap() error { return e.error }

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
	threads := make([]Thread, len(jobs))
	for i := range jobs {
		threads[i].job = &jobs[i]
	}
	if s.rehearsal != nil {
		return s.rehearsal.run(&batch{ctx: ctx, session: s}, threads)
	}
	mine, others, questions := s.deal(label, threads)
	bar := s.Log.Start(s.Study+": "+label, questions)
	err := (&batch{session: s, bar: bar}).run(ctx, mine)
	bar.Finish()
	if err != nil {
		return err
	}
	// What follows may need the results of all jobs.
	if err := (&batch{session: s, replayOnly: true}).run(ctx, others); errors.Is(err, errNotRecorded) {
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

// deal makes a queue for each model, and divides it between this shard and the
// rest. The order is random, so that a shard, or a run that stopped early, is a
// fair sample of the design, and a model's drift over time favours no condition.
func (s *Session) deal(label string, threads []Thread) (mine, others map[string][]*Thread, questions int) {
	mine, others = map[string][]*Thread{}, map[string][]*Thread{}
	order := seed.Stream(s.Seed, s.Study, "order", label).Perm(len(threads))
	owned := s.Shard.pick(threads, order)
	for _, i := range order {
		t := &threads[i]
		if name := t.job.Model.Name; owned[i] {
			mine[name], questions = append(mine[name], t), questions+t.job.Questions
		} else {
			others[name] = append(others[name], t)
		}
	}
	return mine, others, questions
}

func (b *batch) run(outer context.Context, queues map[string][]*Thread) error {
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	b.ctx, b.models, b.leads, b.stops = ctx, len(queues), map[*line]lead{}, map[string]error{}
	b.short = map[string]bool{}
	var workers sync.WaitGroup
	var failure atomic.Pointer[error]
	for _, queue := range queues {
		var taken atomic.Int64
		for range min(len(queue), max(1, queue[0].job.Model.Limits.Concurrency)) {
			workers.Go(func() {
				for i := taken.Add(1); i <= int64(len(queue)) && ctx.Err() == nil; i = taken.Add(1) {
					// A failure after Ctrl-C, such as a reply that could not be kept, must still be told.
					if err := b.do(queue[i-1]); err != nil && (outer.Err() == nil || !errors.Is(err, context.Cause(outer))) {
						failure.CompareAndSwap(nil, &err)
						abort(err)
					}
				}
			})
		}
	}
	workers.Wait()
	var errs []error
	for _, message := range slices.Sorted(maps.Keys(b.stops)) {
		errs = append(errs, b.stops[message])
	}
	if err := failure.Load(); err != nil {
		errs = append(errs, *err)
	} else if outer.Err() != nil {
		errs = append(errs, errInterrupted)
	} else if len(errs) > 0 && len(b.short) < len(queues) {
		return &Partial{errors.Join(errs...)}
	}
	return errors.Join(errs...)
}

// do runs a job, and returns only the errors that end the whole batch.
func (b *batch) do(t *Thread) error {
	t.batch = b
	err := t.job.Run(t)
	if err == nil {
		b.bar.Expect(min(0, t.asked-t.job.Questions))
	}
	stopped, ok := errors.AsType[*modelStopped](err)
	if !ok {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stops[stopped.Error()], b.short[t.job.Model.Name] = stopped, true
	return nil
}

func (b *batch) leadOn(l *line) lead {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, ok := b.leads[l]; !ok {
		ctx, stop := context.WithCancelCause(b.ctx)
		b.leads[l] = lead{ctx, stop}
	}
	return b.leads[l]
}

// stop ends a model's part in the batch, and returns the first reason for that.
func (b *batch) stop(l *line, m params.Model, why error) error {
	lead, stopped := b.leadOn(l), &modelStopped{why}
	lead.stop(stopped)
	first, ok := errors.AsType[*modelStopped](context.Cause(lead.ctx))
	if !ok { // the batch had ended already
		return stopped
	}
	if first == stopped && b.models > 1 {
		b.session.Log.Printf("%s: %s stops here, and any other models go on: %v", b.session.Study, m.Name, why)
	}
	return first
}

func ofModel(m params.Model, err error) error { return fmt.Errorf("model %s: %w", m.Name, err) }
