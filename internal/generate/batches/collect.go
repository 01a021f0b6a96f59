package batches

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// clockSkew is how far the provider's clock may be behind ours.
const clockSkew = 24 * time.Hour

// ErrInterrupted is the error of a wait that the user has ended.
var ErrInterrupted = errors.New("interrupted; the provider goes on with the batches, and the same command collects them. `trolley cancel` stops them")

// Await collects every pending batch of the study. A lost connection only makes it wait longer.
func (d Desk) Await(ctx context.Context) error { return d.await(ctx, false) }

// Cancel is Await, but asks the provider to end each batch now.
func (d Desk) Cancel(ctx context.Context) error { return d.await(ctx, true) }

// A watch is what one wait has learnt of a batch.
type watch struct {
	toCancel   bool
	firstMiss  time.Time // when the provider first did not know it
	lastReason string    // for waiting, as the user was told
}

func (d Desk) await(ctx context.Context, cancel bool) error {
	watches := map[string]*watch{}
	defer d.Ledger.LeaveBatches()
	for wait := d.Poll / 16; ; wait = min(2*wait, d.Poll) {
		pending, err := d.Pending()
		if err != nil {
			return err
		}
		var failures []error
		waiting := false
		for _, intent := range pending {
			w := cmp.Or(watches[intent.Name], &watch{toCancel: cancel})
			watches[intent.Name] = w
			done, err := d.look(ctx, intent.Name, w)
			_, passing := errors.AsType[*llm.Transient](err)
			switch {
			case ctx.Err() != nil:
				return ErrInterrupted
			case passing, errors.Is(err, provider.ErrCannotTell):
				d.explainWait(w, fmt.Sprintf("still waiting for a batch of %s: %v", intent.Host, err))
				waiting = true
			case err != nil:
				failures = append(failures, fmt.Errorf("cannot collect a batch of %s: %w\nIf it is gone for good, delete %s; --without-missing then buys its calls again",
					intent.Host, err, d.Dir.Path(d.file(intent.Name, intentSuffix))))
			case !done:
				d.explainWait(w, fmt.Sprintf("waiting for a batch of %s, which may take a day. Stopping trolley loses nothing", intent.Host))
				waiting = true
			}
		}
		if !waiting {
			return errors.Join(failures...)
		}
		select {
		case <-ctx.Done():
			return ErrInterrupted
		case <-time.After(wait):
		}
	}
}

func (d Desk) explainWait(w *watch, reason string) {
	if reason != w.lastReason {
		d.Notef("%s", reason)
	}
	w.lastReason = reason
}

// look takes a batch as far as it can go now.
func (d Desk) look(ctx context.Context, name string, w *watch) (done bool, err error) {
	release, err := d.lock()
	if err != nil {
		return false, err
	}
	defer release()
	intent, err := d.intent(name)
	switch {
	case err != nil || intent == nil:
		return true, err
	case len(intent.HighestCost) == 0: // in format 1, its process died before submitting it
		return true, d.abandon(intent)
	}
	if collected, err := d.wasCollected(name); err != nil {
		return false, err
	} else if collected {
		return true, d.removeIntent(name)
	}
	if err := d.hold(intent); err != nil {
		return false, err
	}
	api, err := intent.Host.Connect("")
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	if intent.ID == "" {
		if intent.ID, err = api.Find(ctx, name, len(intent.HighestCost), intent.Created.Add(-clockSkew)); err != nil {
			return false, err
		} else if intent.ID == "" {
			return d.missed(intent, w)
		}
		if err := errors.Join(d.writeID(intent), d.hold(intent)); err != nil {
			return false, err
		}
	}
	status, err := api.Status(ctx, intent.ID)
	switch {
	case err != nil:
		return false, err
	case status.State != provider.Running:
		return true, d.collect(ctx, api, intent, status)
	case w.toCancel:
		err = api.Cancel(ctx, intent.ID)
		w.toCancel = err != nil
	}
	return false, err
}

// wasCollected reports whether an intent is one that a kill has left, or that an older copy has brought back.
// The provider may have deleted such a batch by now.
func (d Desk) wasCollected(name string) (bool, error) {
	booked, err := d.Ledger.Batches()
	if stage := booked[name].Stage; err != nil || stage != limit.Collected {
		return stage == limit.Finished, err
	}
	stems, err := d.stems(repliesSuffix)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(stem, name) }), err
}

// missed gives a provider one whole interval to list a batch that it has just taken.
func (d Desk) missed(intent *Intent, w *watch) (done bool, err error) {
	if w.firstMiss.IsZero() {
		w.firstMiss = time.Now()
	} else if time.Since(w.firstMiss) >= d.Poll {
		return true, d.abandon(intent)
	}
	return false, nil
}

// collect stores a batch's replies, then books their cost, and only then removes the intent.
func (d Desk) collect(ctx context.Context, api provider.Batches, intent *Intent, status provider.BatchStatus) error {
	ending := Ending{Format: format, Host: intent.Host, State: status.State, Calls: len(intent.HighestCost)}
	if status.State == provider.Failed {
		ending.Failure = provider.Explanation([]byte(cmp.Or(status.Reason, "the provider gives no reason")))
	}
	seen := map[string]bool{}
	var downloading error
	err := workspace.Replace(d.Dir.Path(d.file(intent.Name+"."+randomName(8), repliesSuffix)), func(out io.Writer) error {
		lines := json.NewEncoder(out)
		lines.SetEscapeHTML(false)
		downloading = api.Results(ctx, intent.ID, func(r provider.Result) error {
			if _, ours := intent.HighestCost[r.ID]; !ours || seen[r.ID] {
				return nil
			}
			seen[r.ID] = true
			cost := intent.costOf(r)
			ending.Cost += cost
			if r.Err != nil {
				if _, passing := errors.AsType[*llm.Transient](r.Err); !passing {
					ending.Failure = r.Err.Error()
				}
				return nil
			}
			ending.Answered++
			r.Reply.Tier = llm.BatchTier
			return lines.Encode(line{Reply: &Reply{r.ID, time.Now().UTC(), cost, r.Reply}})
		})
		if downloading == nil && len(seen) < status.Succeeded {
			downloading = &llm.Transient{Err: fmt.Errorf("the provider counts %d replies, and has sent %d", status.Succeeded, len(seen))}
		}
		return cmp.Or(downloading, lines.Encode(line{Ending: &ending}))
	})
	if err != nil {
		return cmp.Or(downloading, err)
	}
	if err := d.book(intent.Name, limit.Collected, ending.Cost); err != nil {
		return err
	}
	d.Notef("%s", ending)
	return d.removeIntent(intent.Name)
}

// costOf follows the rules for a live call, at the batches' price.
func (i *Intent) costOf(r provider.Result) float64 {
	switch {
	case provider.TurnedDown(r.Err), r.Reply.Finish == provider.Filtered:
		return 0
	case r.Reply.Usage.Input == 0: // it came without counts
		return i.HighestCost[r.ID]
	}
	return cmp.Or(i.Prices, new(params.Prices)).DiscountedBill(r.Reply.Usage)
}
