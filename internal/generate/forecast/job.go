package forecast

import (
	"cmp"
	"context"
	"errors"

	"trolley/internal/generate/backend"
)

// A Job is the back end of one job in a rehearsal. Jobs replay side by side, which
// is most of the work. They are counted in turn, so that the counts are the same every time.
type Job struct {
	rehearsal *Rehearsal
	turn      <-chan struct{} // is closed when the job before has ended
	ended     chan struct{}
	uncounted []backend.Result // replayed calls
}

// NextJob returns a job that is counted after all earlier ones. Its End must be called.
func (r *Rehearsal) NextJob() *Job {
	j := &Job{rehearsal: r, turn: r.lastEnded, ended: make(chan struct{})}
	r.lastEnded = j.ended
	return j
}

// Answer implements backend.Backend.
func (j *Job) Answer(ctx context.Context, c backend.Call) (backend.Result, error) {
	result, err := j.rehearsal.replay.Answer(ctx, c)
	if errors.Is(err, backend.ErrNotRecorded) {
		j.takeTurn()
		return j.rehearsal.answerInPlace(ctx, result.Request)
	}
	if err == nil {
		j.uncounted = append(j.uncounted, result)
	}
	return result, err
}

// End closes the count of a job that has put so many questions, and ended with err.
// It returns the first error of the step's jobs so far, in their order.
func (j *Job) End(kind Kind, asked int, err error) error {
	j.takeTurn()
	defer close(j.ended)
	j.rehearsal.endJob(kind, asked)
	j.rehearsal.stepError = cmp.Or(j.rehearsal.stepError, err)
	return j.rehearsal.stepError
}

// takeTurn waits for the earlier jobs, and counts what this one has replayed so far.
func (j *Job) takeTurn() {
	<-j.turn
	for _, r := range j.uncounted {
		j.rehearsal.countRecorded(r)
	}
	j.uncounted = nil
}
