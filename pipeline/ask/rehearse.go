package ask

import (
	"cmp"
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"

	"trolley/internal/generate/forecast"
)

// Rehearse opens a session that makes no call and writes nothing. It replays what
// the journal holds, has the study's simulated scripts stand in for the rest, and
// counts. So a protocol with any number of steps is planned by running it.
func Rehearse(config Config) (*Session, error) {
	s, err := Open(config)
	if err == nil {
		if !s.unjournaled {
			s.recorded.ReadOnly = true
		}
		s.rehearsal = forecast.New(s.observed(s.replaying()))
	}
	return s, err
}

// Forecast returns the result of a session opened by Rehearse, once its jobs have run.
func (s *Session) Forecast() (forecast.Forecast, error) {
	return s.rehearsal.Forecast(s.Recorded, s.Attempts)
}

// Rehearses reports whether the session was opened by Rehearse.
func (s *Session) Rehearses() bool { return s.rehearsal != nil }

// rehearse runs jobs on all processors. It returns the error of the first job in the list that failed.
func (s *Session) rehearse(ctx context.Context, jobs iter.Seq[Job]) error {
	defer s.rehearsal.EndStep()
	running, untilFailure := errgroup.WithContext(ctx)
	running.SetLimit(4 * runtime.GOMAXPROCS(0)) // most of them wait for their turn to be counted
	for job := range jobs {
		if untilFailure.Err() != nil {
			break
		}
		counted := s.rehearsal.NextJob()
		t := &Thread{jobSet: &jobSet{ctx: ctx, session: s, backend: counted}, job: &job}
		running.Go(func() error {
			err := job.Run(t)
			return counted.End(forecast.Kind{Model: job.Model.Name, Condition: job.Condition, Role: job.Role, Questions: job.Questions}, t.asked, err)
		})
	}
	err := running.Wait()
	return cmp.Or(context.Cause(ctx), err)
}
