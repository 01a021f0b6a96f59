package backend

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"trolley/internal/settings"
	"trolley/pipeline/workspace"
)

// FirstAlone holds a model's other calls back until its first has been answered. That
// call finds the settings that the model accepts, and the others then use them.
type FirstAlone struct {
	Servers *Servers
	Journal *Journal
	Stops   *Stops
	Notef   func(format string, args ...any) // is never given a server's words
	Next    Backend
}

// A trial is the first call to one model with one wish.
type trial struct {
	turn     chan struct{}
	accepted atomic.Pointer[settings.Settings]
}

// errTryAgain is what Live returns if a call's search has other settings to try.
var errTryAgain = errors.New("the call is to be made with other settings")

// Answer implements Backend.
func (f FirstAlone) Answer(ctx context.Context, c *Call) (Outcome, error) {
	defer f.Servers.Delays.ask(f.Journal, c.Model)()
	if c.Embed != nil {
		return f.Next.Answer(ctx, c)
	}
	t := f.trialOf(c)
	if t.accepted.Load() == nil {
		scope := f.Stops.scopeOf(c.Model).ctx
		select {
		case t.turn <- struct{}{}:
		case <-scope.Done():
			return Outcome{}, context.Cause(scope)
		}
		if t.accepted.Load() == nil {
			// A call that is cancelled may stay in flight, and must not hold the others back.
			pass := sync.OnceFunc(func() { <-t.turn })
			defer pass()
			defer context.AfterFunc(scope, pass)()
			return f.first(ctx, c, t)
		}
		<-t.turn
	}
	s := *t.accepted.Load()
	if recorded, frozen := f.Journal.settingsFor(c); frozen { // each consultation has a journal of its own
		recorded[0].TokenField = s.TokenField
		s = recorded[0]
	}
	c.use(s)
	return f.Next.Answer(ctx, c)
}

func (f FirstAlone) trialOf(c *Call) *trial {
	wish, _ := json.Marshal(c.Wish) // plain values cannot fail
	type trialID struct {
		entryID
		wish string
	}
	t, _ := f.Servers.trials.LoadOrStore(trialID{entryOf(c.Model), string(wish)}, &trial{turn: make(chan struct{}, 1)})
	return t.(*trial)
}

func (f FirstAlone) first(ctx context.Context, c *Call, t *trial) (Outcome, error) {
	dir := f.Servers.dir
	recorded, frozen := f.Journal.settingsFor(c)
	release := func() {}
	if dir != "" && !frozen { // the other shards wait too, and then read what this one found
		unlock, err := dir.Lock(c.Study+"-first-"+workspace.Sum([]byte(c.Model.ID()))[:16], func() {})
		if err != nil {
			return Outcome{}, err
		}
		release = sync.OnceFunc(unlock)
	}
	defer release()
	defer context.AfterFunc(f.Stops.scopeOf(c.Model).ctx, release)()
	list, err := settings.Read(dir)
	if err != nil {
		return Outcome{}, err
	}
	search := searchFor(list, c)
	if search.Proven { // there is nothing left for the other shards to wait for
		release()
	}
	if frozen {
		search.Freeze(recorded[0])
	}
	c.search = search
	for {
		c.use(search.Current)
		outcome, err := f.Next.Answer(ctx, c)
		switch {
		case errors.Is(err, errTryAgain) && c.Void != "":
			// The reply that showed the need for room was paid for. Record it now, so that no later run pays again.
			c.Void = ""
			if _, err := settings.Record(dir, c.Wish, f.entry(c, search.Current, true)); err != nil {
				return Outcome{}, err
			}
		case errors.Is(err, errTryAgain):
		case err != nil:
			return outcome, err
		default:
			if _, answered := f.Journal.settingsFor(c); answered {
				err = f.accept(c, t)
			}
			return outcome, err
		}
	}
}

func (f FirstAlone) entry(c *Call, s settings.Settings, untried bool) settings.Entry {
	return settings.Entry{Study: c.Study, Model: c.Model.ID(), Settings: s, Untried: untried}
}

// accept lets the model's other calls go, and tells what is new about its settings.
func (f FirstAlone) accept(c *Call, t *trial) error {
	entry := f.entry(c, c.Settings, false)
	before, err := settings.Record(f.Servers.dir, c.Wish, entry)
	if err != nil {
		return err
	}
	t.accepted.Store(&entry.Settings)
	var reasons []string
	for _, adaptation := range before.News(entry) {
		if !c.search.Frozen || adaptation == settings.TokenField {
			reasons = append(reasons, entry.Explain(adaptation))
		}
	}
	if len(reasons) > 0 {
		f.Notef("adapted the settings of %s: %s. %s lists those in force", c.Model.Name, strings.Join(reasons, "; "), settings.File)
	}
	return nil
}
