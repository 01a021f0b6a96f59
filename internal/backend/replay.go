package backend

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"trolley/pipeline/journal"
)

// A Journal is an open journal, with the calls that are on their way into it.
type Journal struct {
	*journal.Journal
	Others    []string // the folders of the other studies' journals
	elsewhere sync.Map // what those know of each model's versions
	inFlight  singleflight.Group
	appending sync.Mutex
}

// Replay answers from a journal, and hands Otherwise the calls that it lacks.
type Replay struct {
	Journal   *Journal
	Reparse   bool // read recorded replies anew
	Otherwise Backend
}

// Answer implements Backend.
func (r Replay) Answer(ctx context.Context, c *Call) (Outcome, error) {
	if err := c.Identify(); err != nil {
		return Outcome{}, err
	}
	// Two jobs may share a call. It is made once, and counts as replayed for the second.
	type answer struct {
		journal.Outcome
		key string
	}
	made := false
	shared, err, _ := r.Journal.inFlight.Do(c.Key+strings.Join(c.Model.Versions, " "), func() (any, error) {
		if recorded, found, err := r.Journal.find(c, r.Reparse); found {
			return answer{recorded, c.Key}, err
		}
		made = true
		outcome, err := r.Otherwise.Answer(ctx, c)
		return answer{outcome.Outcome, c.Key}, err
	})
	c.Key = shared.(answer).key
	return Outcome{shared.(answer).Outcome, made}, err
}

// find looks an identified call up. If it is found, the call has the key of its record.
func (j *Journal) find(c *Call, reparse bool) (outcome journal.Outcome, found bool, err error) {
	outcome, found, err = j.FindAnswer(c.Key)
	if err == nil && !c.Model.Simulated() {
		outcome, found, err = j.ofAcceptedVersion(c, outcome, found)
	}
	if found && err == nil && reparse {
		outcome.Read = c.Reader(outcome.Reply)
	}
	return outcome, found || err != nil, err
}

// Offline refuses every call, with the remedy.
type Offline struct{}

// Answer implements Backend.
func (Offline) Answer(_ context.Context, c *Call) (Outcome, error) {
	return Outcome{}, ofModel(c.Model, fmt.Errorf("the journal has no reply for step %s at %s, and the run is offline; "+
		"restore the prompts and parameters that it was recorded with, or allow calls", c.Step, c.At))
}

// ErrNotRecorded is the error of Nobody.
var ErrNotRecorded = errors.New("the call is not in the journal")

// Nobody stands behind a Replay whose caller only wants to know what is recorded.
type Nobody struct{}

// Answer implements Backend.
func (Nobody) Answer(context.Context, *Call) (Outcome, error) { return Outcome{}, ErrNotRecorded }
