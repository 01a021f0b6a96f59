package ask

import (
	"context"

	"trolley/internal/forecast"
	"trolley/pipeline/params"
)

// A Forecast is what a study has still to ask.
type Forecast struct {
	Models []Estimate
	Steps  int // that have calls to make, and must follow one another
}

// An Estimate is the range of what one model has still to be asked.
type Estimate struct {
	Model     params.Model
	Recorded  int // calls of the design that the journal holds
	Low, High Amount
	Measured  bool // recorded usage went into the range
}

// An Amount is a number of calls, with their tokens. Output includes reasoning.
type Amount struct{ Calls, Input, Output float64 }

// Rehearse opens a session that makes no call and writes nothing. It replays what
// the journal holds, has the study's simulated scripts stand in for the rest, and
// counts. So a protocol with any number of steps is planned by running it.
func Rehearse(config Config) (*Session, error) {
	s, err := Open(config)
	if err == nil {
		s.rehearsal = forecast.New(s.observed(s.replaying()))
	}
	return s, err
}

// Forecast returns the result of a session opened by Rehearse, once its jobs have run.
func (s *Session) Forecast() (Forecast, error) {
	rehearsed, err := s.rehearsal.Forecast(s.Recorded, s.Attempts)
	all := Forecast{Steps: rehearsed.Steps}
	for _, e := range rehearsed.Models {
		all.Models = append(all.Models, Estimate{e.Model, e.Recorded, Amount(e.Low), Amount(e.High), e.Measured})
	}
	return all, err
}

// rehearse runs one job at a time, so that the counts are the same every time.
func (s *Session) rehearse(ctx context.Context, threads []Thread) error {
	b := &batch{ctx: ctx, session: s, backend: s.rehearsal}
	defer s.rehearsal.EndStep()
	for _, t := range threads {
		t.batch = b
		if err := t.job.Run(&t); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return err
		}
		s.rehearsal.EndJob(forecast.Kind{Model: t.job.Model.Name, Condition: t.job.Condition, Role: t.job.Role, Questions: t.job.Questions}, t.asked)
	}
	return nil
}
