package batches

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Every wait ends. The pause between two looks starts at a sixteenth of Desk.Poll, and doubles up to it.
const (
	looksForAllLines  = 6  // at a finished batch that lacks some
	looksWhileFailing = 64 // in a row
	looksToCancel     = 20 // OpenAI takes up to ten minutes

	// Providers promise a day, and Gemini gives up after two.
	longestRun = 72 * time.Hour
	// longestKept is how long a provider keeps a batch's results.
	longestKept = 45 * 24 * time.Hour
)

// ErrInterrupted is the error of a wait that the user has ended.
var ErrInterrupted = errors.New("interrupted; the provider goes on with the batches, and the same command collects them. `trolley cancel` stops them")

// Await collects every pending batch of the study. One that is set aside gets a single look.
func (d Desk) Await(ctx context.Context) error { return d.await(ctx, false) }

// Cancel is Await, but asks the provider to end each batch now. It sets aside those that the provider does not end.
func (d Desk) Cancel(ctx context.Context) error { return d.await(ctx, true) }

// A watch is what one wait has learnt of a batch.
type watch struct {
	cancelling bool
	glancing   bool // nobody waits, so a download that breaks off can be left for another run
	told       bool // the provider has taken the request to cancel
	looks      int
	failures   int       // looks in a row
	firstMiss  time.Time // when the provider first did not know it
	lastReason string    // for waiting, as the user was told
	over       bool
}

// isLastChance reports whether this look is to keep what there is, even if some is lacking.
func (w *watch) isLastChance() bool { return w.failures >= looksForAllLines-1 }

func (d Desk) await(ctx context.Context, cancel bool) error {
	watches := map[string]*watch{}
	var failures []error
	defer d.Ledger.LeaveBatches()
	for pause := d.Poll / 16; ; pause = min(2*pause, d.Poll) {
		pending, err := d.Pending()
		if err != nil {
			return err
		}
		waiting := false
		for _, intent := range pending {
			w := cmp.Or(watches[intent.Name], &watch{cancelling: cancel})
			watches[intent.Name] = w
			if w.over {
				continue
			}
			w.over, err = d.attend(ctx, intent, w)
			if ctx.Err() != nil {
				return ErrInterrupted
			}
			failures = append(failures, err)
			waiting = waiting || !w.over
		}
		if !waiting {
			return errors.Join(failures...)
		}
		select {
		case <-ctx.Done():
			return ErrInterrupted
		case <-time.After(pause):
		}
	}
}

// attend looks at a batch once, and reports whether the wait for it is over.
func (d Desk) attend(ctx context.Context, intent *Intent, w *watch) (over bool, err error) {
	if intent.SetAside && !w.cancelling {
		return true, d.glance(ctx, intent)
	}
	done, err := d.look(ctx, intent.Name, w)
	reason := fmt.Sprintf("waiting for a batch of %s, which may take a day. Stopping trolley loses nothing", intent.Host)
	if err != nil {
		reason = fmt.Sprintf("still waiting for a batch of %s: %v", intent.Host, err)
	} else if w.cancelling {
		reason = fmt.Sprintf("waiting for the provider to end a batch of %s", intent.Host)
	}
	if errors.Is(err, provider.ErrCannotTell) {
		err = nil
	}
	w.looks++
	w.failures++
	if err == nil {
		w.failures = 0
	}
	_, passing := errors.AsType[*llm.Transient](err)
	_, answered := errors.AsType[*provider.StatusError](err)
	switch {
	case done && err == nil, ctx.Err() != nil:
		return true, nil
	case err != nil && !passing && !answered:
		return true, fmt.Errorf("cannot collect a batch of %s: %w", intent.Host, err)
	case w.cancelling && (w.failures >= looksForAllLines || w.looks >= looksToCancel && err == nil):
		return true, d.setAside(intent, err)
	case w.cancelling:
	case err != nil && (!passing || w.failures >= looksWhileFailing):
		return true, fmt.Errorf("cannot collect a batch of %s: %w\nThe same command tries again. To go on without it, run `trolley cancel %s`", intent.Host, err, d.Study)
	case err == nil && w.looks > looksForAllLines && time.Since(intent.Created) > longestRun:
		return true, fmt.Errorf("a batch of %s has not ended since %s, which is longer than any should take. `trolley cancel %s` ends it, and keeps what it has finished",
			intent.Host, intent.Created.Format(time.DateOnly), d.Study)
	}
	if reason != w.lastReason {
		d.Notef("%s", reason)
	}
	w.lastReason = reason
	return false, nil
}

// setAside ends all waiting for a batch. Its intent stays, so that replies which turn up are still kept.
func (d Desk) setAside(intent *Intent, why error) error {
	d.Notef("the provider has not handed over a batch of %s (%v), so it is set aside. Runs no longer wait for it, and ask its calls again. "+
		"It counts at its highest cost until a run can collect it", intent.Host, cmp.Or(why, errors.New("it does not end")))
	return d.Dir.Write(d.file(intent.Name, asideSuffix), []byte(intent.Name+"\n"))
}

// glance collects a batch that was set aside, if that can now be done. Once its results must be gone, it forgets the batch.
func (d Desk) glance(ctx context.Context, intent *Intent) error {
	done, err := d.look(ctx, intent.Name, &watch{cancelling: true, glancing: true, failures: looksForAllLines})
	if done && err == nil || time.Since(intent.Created) < longestKept {
		return nil // a failure is why it was set aside
	}
	if err := d.book(intent.Name, limit.Finished, intent.highestCost()); err != nil {
		return err
	}
	return d.removeIntent(intent.Name)
}
