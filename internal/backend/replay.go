package backend

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/singleflight"

	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// A Journal is an open journal, with the calls that are on their way into it.
type Journal struct {
	*journal.Journal
	Folder    string
	inFlight  singleflight.Group
	appending sync.Mutex
}

// otherVersion returns the version that the journal began with, if a reply is of another.
func (j *Journal) otherVersion(m params.Model, reply llm.Reply) string {
	if known := j.Version(m.Provider, m.Model); !m.Simulated() && reply.Version != "" && reply.Version != known {
		return known
	}
	return ""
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
	made := false
	shared, err, _ := r.Journal.inFlight.Do(c.Key, func() (any, error) {
		if recorded, found, err := r.Journal.find(c, r.Reparse); found {
			return recorded, err
		}
		made = true
		outcome, err := r.Otherwise.Answer(ctx, c)
		return outcome.Outcome, err
	})
	return Outcome{shared.(journal.Outcome), made}, err
}

func (j *Journal) find(c *Call, reparse bool) (outcome journal.Outcome, found bool, err error) {
	outcome, found, err = j.Find(c.Key)
	if !found || err != nil {
		return outcome, found, err
	}
	// Shards, or the machines whose journals were merged, cannot check each other as they run.
	if known := j.otherVersion(c.Model, outcome.Reply); known != "" {
		return outcome, true, ofModel(c.Model, fmt.Errorf("the journal holds replies of two versions, %q and %q, under the name %s; "+
			"move the files with one of them out of %s, so that they are not mixed",
			known, outcome.Reply.Version, c.Model.ID(), j.Folder))
	}
	if reparse {
		outcome.Read = c.Reader(outcome.Reply)
	}
	return outcome, true, nil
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
