package ask

import (
	"cmp"
	"context"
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

// rehearse runs jobs on all processors. It returns the error of the first job in the list that failed.
func (s *Session) rehearse(ctx context.Context, threads []Thread) error {
	defer s.rehearsal.EndStep()
	running, untilFailure := errgroup.WithContext(ctx)
	running.SetLimit(4 * runtime.GOMAXPROCS(0)) // most of them wait for their turn to be counted
	errs := make([]error, len(threads))
	for i, t := range threads {
		if untilFailure.Err() != nil {
			break
		}
		job := s.rehearsal.NextJob()
		t.jobSet = &jobSet{ctx: ctx, session: s, backend: job}
		running.Go(func() error {
			errs[i] = t.job.Run(&t)
			job.End(forecast.Kind{Model: t.job.Model.Name, Condition: t.job.Condition, Role: t.job.Role, Questions: t.job.Questions}, t.asked)
			return errs[i]
		})
	}
	_ = running.Wait() // errs has its error
	return cmp.Or(context.Cause(ctx), cmp.Or(errs...))
}
