package batches

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

const (
	// clockSkew is how far the provider's clock may be behind ours.
	clockSkew = 24 * time.Hour
	// answerTime is for news of a batch, which at Gemini holds all its results.
	answerTime = 10 * time.Minute
)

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
	api, err := intent.Host.withCredentials(d.Entries).Connect("")
	if err != nil {
		return false, err
	}
	brief, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	if intent.ID == "" {
		if intent.ID, err = api.Find(brief, name, len(intent.HighestCost), intent.Created.Add(-clockSkew)); err != nil {
			return false, err
		} else if intent.ID == "" {
			return d.missed(intent, w)
		}
		if err := errors.Join(d.writeID(intent), d.hold(intent)); err != nil {
			return false, err
		}
	}
	status, err := api.Status(brief, intent.ID)
	switch {
	case err != nil:
		return false, err
	case status.State != provider.Running:
		return true, d.collect(ctx, api, intent, status, w)
	case w.cancelling && !w.told:
		err = api.Cancel(brief, intent.ID)
		w.told = err == nil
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
func (d Desk) collect(ctx context.Context, api provider.Batches, intent *Intent, status provider.BatchStatus, w *watch) error {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	t := &tally{intent: intent, unseen: maps.Clone(intent.HighestCost), lacking: status.Succeeded}
	t.Ending = Ending{Format: format, Host: intent.Host, State: status.State, Calls: len(intent.HighestCost)}
	if status.State == provider.Failed {
		t.Failure = provider.Explanation([]byte(cmp.Or(status.Reason, "the provider gives no reason")))
	}
	var downloading error
	err := workspace.Replace(d.Dir.Path(d.file(intent.Name+"."+randomName(8), repliesSuffix)), func(out io.Writer) error {
		lines := json.NewEncoder(out)
		lines.SetEscapeHTML(false)
		var writing error
		downloading = api.Results(ctx, intent.ID, func(r provider.Result) error {
			if reply := t.take(r); reply != nil {
				writing = lines.Encode(line{Reply: reply})
			}
			return writing
		})
		switch {
		case writing != nil, errors.Is(ctx.Err(), context.Canceled):
		case downloading == nil && t.lacking > 0 && !w.isLastChance():
			downloading = &llm.Transient{Err: fmt.Errorf("the provider counts %d replies, and has sent %d", status.Succeeded, status.Succeeded-t.lacking)}
		case w.cancelling && !w.glancing && w.isLastChance() && t.Answered > 0:
			downloading = nil
		}
		t.countLacking()
		return cmp.Or(downloading, lines.Encode(line{Ending: &t.Ending}))
	})
	if err != nil {
		return cmp.Or(downloading, err)
	}
	if err := d.book(intent.Name, limit.Collected, t.Cost); err != nil {
		return err
	}
	d.Notef("%s", t.Ending)
	if uploader, ok := api.(provider.Uploader); ok && status.Upload != "" {
		if err := uploader.Delete(ctx, status.Upload); err != nil {
			d.Notef("cannot delete the file of prompts %s, which will expire by itself: %v", status.Upload, err)
		}
	}
	return d.removeIntent(intent.Name)
}

// A tally makes a batch's Ending from its results.
type tally struct {
	Ending
	intent  *Intent
	unseen  map[string]float64 // the highest costs of the calls without a result
	lacking int                // replies that the provider counts, and has not sent
}

// take returns a result's reply. A call without one is left for a later wave, or if it was rejected, for a live try.
func (t *tally) take(r provider.Result) *Reply {
	if _, awaited := t.unseen[r.ID]; !awaited {
		return nil
	}
	delete(t.unseen, r.ID)
	if r.Counted {
		t.lacking--
	}
	cost := t.intent.costOf(r)
	t.Cost += cost
	if r.Err == nil {
		t.Answered++
		r.Reply.Tier = llm.BatchTier
		return &Reply{ID: r.ID, Time: time.Now().UTC(), Cost: cost, Reply: r.Reply}
	}
	if _, passing := errors.AsType[*llm.Transient](r.Err); !passing {
		t.Rejected = append(t.Rejected, r.ID)
		t.Rejection = r.Err.Error()
	}
	return nil
}

// countLacking books the replies that never came at their highest cost, as is done with a live one that is lost.
func (t *tally) countLacking() {
	if t.Lost = min(max(0, t.lacking), len(t.unseen)); t.Lost > 0 {
		t.Cost += float64(t.Lost) * lo.Mean(lists.SortedByKey(t.unseen))
	}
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
