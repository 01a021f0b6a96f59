package backend

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/workspace"
)

// A trial finds the settings that one model accepts for one wish. The first
// new call runs it, and the model's other new calls wait until it is over.
type trial struct {
	turn     chan struct{} // is full while a call has the turn
	accepted atomic.Pointer[settings.Settings]
}

type trialID struct {
	entryID
	wish string
}

func (s *Servers) trialOf(c Call) *trial {
	wish, _ := json.Marshal(c.Model.Wish()) // plain values cannot fail
	id := trialID{entryOf(c.Model), string(wish)}
	t, known := s.trials.Load(id)
	if !known {
		t, _ = s.trials.LoadOrStore(id, &trial{turn: make(chan struct{}, 1)})
	}
	return t.(*trial)
}

func (t *trial) isOver() bool { return t.accepted.Load() != nil }

// takeTurn waits until no other call has the turn. The turn lasts until end is called or ctx is done.
func (t *trial) takeTurn(ctx context.Context) (end func(), err error) {
	select {
	case t.turn <- struct{}{}:
		return alsoWhenDone(ctx, func() { <-t.turn }), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// alsoWhenDone returns a function that calls release, and has that happen by itself when ctx is done.
// A cancelled call may stay in flight, and must not hold others back. Release runs only once.
func alsoWhenDone(ctx context.Context, release func()) func() {
	release = sync.OnceFunc(release)
	stop := context.AfterFunc(ctx, release)
	return func() {
		stop()
		release()
	}
}

// runTrial sends a call with one set of settings after another, until the model answers or none is left.
func (r Real) runTrial(c Call, t *trial) (Result, error) {
	recorded := r.Journal.settingsOf(c)
	releaseShards, err := r.holdOtherShards(c, recorded)
	if err != nil {
		return Result{}, err
	}
	defer releaseShards()
	list, err := settings.Read(r.Servers.dir)
	if err != nil {
		return Result{}, err
	}
	search := newSearch(list, c)
	if search.Proven { // there is nothing left for the other shards to wait for
		releaseShards()
	}
	if recorded.frozen {
		search.Freeze(recorded.all[0])
	}
	result, err := r.tryUntilAnswered(c, search)
	// A call that a filter turned down says nothing of its settings, so the next call runs the trial again.
	if err != nil || !r.Journal.settingsOf(c).frozen {
		return result, err
	}
	accepted, err := c.with(search.Current) // the result may have more room than other calls get
	if err != nil {
		return result, err
	}
	return result, r.accept(accepted, t, search.Frozen)
}

// holdOtherShards makes them wait with their own trials, so that they read what this one finds.
func (r Real) holdOtherShards(c Call, recorded recordedSettings) (release func(), err error) {
	if r.Servers.dir == "" || recorded.frozen {
		return func() {}, nil
	}
	unlock, err := r.Servers.dir.Lock(c.Study+"-first-"+workspace.Sum([]byte(c.Model.ID()))[:16], func() {})
	if err != nil {
		return nil, err
	}
	return alsoWhenDone(r.Stops.scopeOf(c.Model).ctx, unlock), nil
}

// tryUntilAnswered is the only place that moves a search on. The result's Spent covers all tries.
func (r Real) tryUntilAnswered(c Call, search *settings.Search) (Result, error) {
	r.isFirst, r.staysLive = true, r.staysLive || !search.Proven
	spent := 0.0
	for {
		request, err := c.with(search.Current)
		if err != nil {
			return Result{Spent: spent}, err
		}
		result, err := r.Journal.findOr(request, func() (Result, error) {
			if search.Frozen || search.Proven {
				return r.buyWithRoom(c, request)
			}
			return r.buy(request, Terms{NeedsRoom: search.NeedsRoom})
		})
		spent += result.Spent
		result.Spent = spent

		rejected, isRejection := errors.AsType[*rejection](err)
		switch {
		case isRejection:
			if err := search.Rejected(rejected.error); err != nil {
				return result, r.settle(request, rejected, err)
			}
		case err == nil && result.Void != "":
			search.AddRoom()
			// The void reply was paid for. Store what it showed now, so that no later run pays again.
			untried := settings.Entry{Study: c.Study, Model: c.Model.ID(), Settings: search.Current, Untried: true}
			if _, err := settings.Record(r.Servers.dir, search.Wish, untried); err != nil {
				return result, err
			}
		default:
			return result, err
		}
	}
}

// accept stores the settings of an answered request, ends the trial, and tells the user of new adaptations.
func (r Real) accept(request *Request, t *trial, wereFrozen bool) error {
	entry := settings.Entry{Study: request.Study, Model: request.Model.ID(), Settings: request.Settings}
	before, err := settings.Record(r.Servers.dir, request.Wish, entry)
	if err != nil {
		return err
	}
	t.accepted.Store(&entry.Settings)
	var reasons []string
	for _, adaptation := range before.NewAdaptations(entry) {
		if !wereFrozen || adaptation == settings.TokenField {
			reasons = append(reasons, entry.Explain(adaptation))
		}
	}
	if len(reasons) > 0 {
		r.Notef("adapted the settings of %s: %s. %s lists those in force", request.Model.Name, strings.Join(reasons, "; "), settings.Folder)
	}
	return nil
}

// newSearch starts from what the list and the table of models know of a call's model.
func newSearch(list settings.List, c Call) *settings.Search {
	listing, _ := provider.Lookup(c.Model.Provider, c.Model.Model)
	search := list.Search(c.Study, c.Model.ID(), c.Model.Wish(), listing.Thinks, roomFor(c.Model))
	search.ThinksLow = provider.HostOf(c.Model.Provider, c.Model.Model).Protocol == provider.Gemini
	return search
}
