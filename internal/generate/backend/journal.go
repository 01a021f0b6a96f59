package backend

import (
	"errors"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"trolley/internal/generate/settings"
	"trolley/pipeline/journal"
)

// ErrNotRecorded says that the journal has no reply to a call.
var ErrNotRecorded = errors.New("the call is not in the journal")

// A Journal is an open journal, with the calls that are on their way into it.
type Journal struct {
	*journal.Journal
	Reparse  bool     // read recorded replies anew
	ReadOnly bool     // for a rehearsal
	Others   []string // the folders of the other studies' journals

	elsewhere sync.Map // each model's versions in the other studies' journals
	steps     sync.Map // of *stepRecord, by stepID
	inFlight  singleflight.Group
	appending sync.Mutex
}

// find returns the recorded reply to a request, or the request with ErrNotRecorded.
func (j *Journal) find(r *Request) (Result, error) {
	result, err := j.findKey(r)
	if !r.Model.Simulated() {
		result, err = j.ofAcceptedVersion(result, err)
	}
	if err == nil && j.Reparse {
		result.Read = r.Reader(result.Reply)
	}
	return result, err
}

// findKey is find for the request's own key alone, whatever the reply's version.
func (j *Journal) findKey(r *Request) (Result, error) {
	outcome, found, err := j.FindAnswer(r.Key())
	if err == nil && !found {
		err = ErrNotRecorded
	}
	return Result{Request: r, Outcome: outcome}, err
}

// findWithAny returns the reply to a call with the first of some settings that has one, or ErrNotRecorded.
func (j *Journal) findWithAny(c Call, candidates []settings.Settings) (Result, error) {
	for _, s := range candidates {
		request, err := c.with(s)
		if err != nil {
			return Result{}, err
		}
		if result, err := j.find(request); !errors.Is(err, ErrNotRecorded) {
			return result, err
		}
	}
	return Result{}, ErrNotRecorded
}

// findOr returns the recorded reply to a request, and calls otherwise if there is none.
// Two jobs may have the same request. They take turns, so the second finds the reply that the first has bought.
func (j *Journal) findOr(r *Request, otherwise func() (Result, error)) (result Result, err error) {
	name := r.Key() + strings.Join(r.Model.Versions, " ")
	for hadTurn := false; !hadTurn; {
		// If another job has the turn, Do waits for that job and does not call the function.
		_, _, _ = j.inFlight.Do(name, func() (any, error) {
			hadTurn = true
			if result, err = j.find(r); errors.Is(err, ErrNotRecorded) {
				result, err = otherwise()
			}
			return nil, nil
		})
	}
	return result, err
}

// add appends a new reply.
func (j *Journal) add(result Result) error {
	record := result.record
	record.Outcome = result.Outcome
	return j.Append(&record)
}

// recordedSettings are the settings of a model's earlier replies that are adaptations of those requested.
// There are several if a filter turned down the first call, or if two machines' journals were merged.
type recordedSettings struct {
	all []settings.Settings // in the order in which to look for a reply
	// frozen says that the model has answered with all[0], so that new calls must use those too.
	frozen bool
}

// settingsOf returns the recorded settings that a call may have been made with.
func (j *Journal) settingsOf(c Call) recordedSettings {
	wish := c.Model.Wish()
	var answered, filtered []settings.Settings
	for _, setup := range j.Setups(c.Model.Provider, c.Model.Model) {
		s, ok := wish.AdaptedTo(settings.Settings{Sampling: setup.Sampling, Seeded: setup.Seeded, Adapted: setup.Adapted})
		if !ok {
			continue
		}
		if setup.Answered {
			answered = append(answered, s)
		} else {
			filtered = append(filtered, s)
		}
	}
	return recordedSettings{all: append(answered, filtered...), frozen: len(answered) > 0}
}
