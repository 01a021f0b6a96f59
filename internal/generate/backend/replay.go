package backend

import (
	"context"
	"errors"
	"fmt"
)

// Replay answers from a journal alone. It fails every call that the journal lacks with
// ErrNotRecorded, and the result then has the request that a run would most likely send.
type Replay struct {
	Journal *Journal
	Servers *Servers
}

// Answer implements Backend.
func (r Replay) Answer(_ context.Context, c Call) (Result, error) {
	if c.hasFixedSettings() {
		request, err := c.asAsked()
		if err != nil {
			return Result{}, err
		}
		return r.Journal.find(request)
	}
	recorded := r.Journal.settingsOf(c)
	if result, err := r.Journal.findWithAny(c, recorded.all); !errors.Is(err, ErrNotRecorded) {
		return result, err
	}
	if recorded.frozen {
		request, err := c.with(recorded.all[0])
		if err != nil {
			return Result{}, err
		}
		return Result{Request: request}, ErrNotRecorded
	}
	list, err := r.Servers.settingsAtStart()
	if err != nil {
		return Result{}, err
	}
	request, err := c.with(newSearch(list, c).Current)
	if err != nil {
		return Result{}, err
	}
	// The reply may be recorded with these very settings, from a run that asked for them outright.
	return r.Journal.find(request)
}

// Offline is a Replay whose error tells the user what to do about a call that the journal lacks.
type Offline struct{ Replay Replay }

// Answer implements Backend.
func (o Offline) Answer(ctx context.Context, c Call) (Result, error) {
	result, err := o.Replay.Answer(ctx, c)
	if errors.Is(err, ErrNotRecorded) {
		return Result{}, ofModel(c.Model, fmt.Errorf("the journal has no reply for step %s at %s, and the run is offline; "+
			"restore the prompts and parameters that it was recorded with, or allow calls", c.Step, c.At))
	}
	return result, err
}
