package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"trolley/internal/generate/batches"
	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// A model is stopped after so many waves in a row that brought no reply.
const mostFruitless = 3

// Waves takes a protocol through batches. It runs the protocol until each job needs a
// reply, submits those calls as one wave, waits for them, and runs it again.
type Waves struct {
	All            bool // batch every model that can be
	Stragglers     int
	StopIfUnusable bool

	desk       batches.Desk
	inbox      batches.Inbox
	cancelled  bool     // a batch was cancelled while this process waited for it
	journaled  sync.Map // the ids of the collected replies that this process has journaled
	watch      waveWatch
	awaited    map[string]bool               // the names of the batches that this process has waited for
	rejectedBy map[string]*batches.Collected // by the id of a line

	mu     sync.Mutex
	models map[entryID]*batchedModel
}

// Run calls pass, which runs the protocol with Batched as its Buyer, until it no longer ends in ErrBatched.
func (w *Waves) Run(ctx context.Context, desk batches.Desk, pass func() error) error {
	w.desk, w.inbox = desk, batches.Inbox{Store: desk.Store}
	w.awaited, w.rejectedBy = map[string]bool{}, map[string]*batches.Collected{}
	for number := 1; ; {
		// No batch is pending during a pass, so no call can be bought while one has it.
		if err := w.collect(ctx); err != nil {
			return err
		}
		if err := pass(); !errors.Is(err, ErrBatched) {
			return err
		}
		if someHeld, err := w.judge(); err != nil {
			return err
		} else if someHeld { // their jobs go on in another pass, so that the wave has their next calls too
			for _, m := range w.models {
				clear(m.queue)
			}
			continue
		}
		if w.cancelled {
			return errors.New("a batch was cancelled; the replies that it had finished are kept, and the same command goes on from there")
		}
		if w.submit(ctx, number) {
			number++
		}
	}
}

// Finish closes a session, and then removes the files of replies that its journal has.
func (w *Waves) Finish(recorded *Journal, closeSession func() error) error {
	spare := w.inbox.Spare(func(id string) bool {
		_, taken := w.journaled.Load(id)
		_, found, _ := recorded.FindAnswer(id) // an error only keeps the file
		return taken || found
	})
	if err := errors.Join(closeSession(), w.inbox.Close()); err != nil {
		return err
	}
	return w.desk.Finish(spare)
}

// Observe learns from replayed calls too, so that a run that goes on decides as an unbroken one would.
func (w *Waves) Observe(result Result, err error) {
	if err != nil || result.Model.Simulated() {
		return
	}
	if batch := w.inbox.BatchOf(result.Key()); batch != nil && !result.Made && result.Reply.Tier == llm.BatchTier {
		w.watch.see(batch, result)
	}
	if InBatches(result.Model, w.All) {
		w.of(result.Model).step(result.Step).see(result)
	}
}

// Stop keeps a model stopped in all later passes.
func (w *Waves) Stop(m params.Model, why error) { w.of(m).stop(why) }

func (w *Waves) of(m params.Model) *batchedModel {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.models == nil {
		w.models = map[entryID]*batchedModel{}
	}
	if w.models[entryOf(m)] == nil {
		w.models[entryOf(m)] = newBatchedModel(m)
	}
	return w.models[entryOf(m)]
}

// submit empties the queues, and reports whether it has sent anything.
func (w *Waves) submit(ctx context.Context, number int) (sent bool) {
	byName := func(a, b *batchedModel) int { return cmp.Compare(a.model.Name, b.model.Name) }
	for _, m := range slices.SortedFunc(maps.Values(w.models), byName) {
		calls := lists.SortedByKey(m.queue)
		clear(m.queue)
		if len(calls) == 0 || m.stopped != nil {
			continue
		}
		if len(calls) <= w.Stragglers {
			for _, call := range calls {
				m.stragglers[call.ID] = true
			}
			continue
		}
		if m.overQuota {
			w.desk.Notef("the account has no room in its queue for %s of %s; trying %d", words.Count(m.offered, "call"), m.model.Name, min(len(calls), m.mostInWave))
			select {
			case <-ctx.Done():
			case <-time.After(w.desk.Poll):
			}
		}
		m.offered, m.overQuota = min(len(calls), m.mostInWave), false
		desk := w.desk
		desk.Notef = func(format string, args ...any) { w.desk.Notef("wave %d: %s", number, fmt.Sprintf(format, args...)) }
		names, err := desk.Submit(ctx, m.host, m.model.Prices, calls[:m.offered])
		m.submitted, m.inWave = names, true
		sent = sent || len(names) > 0
		w.submitFailed(m, err, sent)
	}
	return sent
}

// submitFailed stops a model, unless its remaining calls can go in a later wave.
func (w *Waves) submitFailed(m *batchedModel, err error, othersPending bool) {
	_, atCap := errors.AsType[*limit.CapReached](err)
	_, passing := errors.AsType[*llm.Transient](err)
	switch {
	case err == nil:
	case atCap && othersPending:
		m.inWave = len(m.submitted) > 0
		w.desk.Notef("the cap has no room for all calls of %s at their highest cost, so the rest wait for a later wave; a higher cap would save time", m.model.Name)
	case atCap:
		m.stop(err)
	case provider.IsOverQuota(err):
		m.overQuota, m.lastFailure = true, err.Error()
	case passing:
		m.lastFailure = err.Error()
		w.desk.Notef("model %s: %v; its calls wait for the next wave", m.model.Name, err)
		time.Sleep(w.desk.Poll / 16)
	default:
		m.stop(ofModel(m.model, fmt.Errorf("cannot submit a batch: %w; %s", err, withoutBatches(m.model))))
	}
}

func withoutBatches(m params.Model) string {
	remedy := "to make its calls live, leave out --batch, or set batch: false in its entry"
	if m.Provider == "azure" {
		return "batch_deployment must name a batch deployment; " + remedy
	}
	return remedy
}

// collect waits for all pending batches, and draws the consequences for each model of the last wave.
func (w *Waves) collect(ctx context.Context) error {
	before, err := w.desk.Pending()
	if err != nil {
		return err
	}
	for _, intent := range before {
		w.awaited[intent.Name] = !intent.SetAside
	}
	if err := w.desk.Await(ctx); err != nil {
		return err
	}
	setAside, err := w.desk.Pending()
	if err != nil {
		return err
	}
	// Only the run that was waiting for a cancelled batch stops. A later run goes on.
	for _, intent := range setAside {
		w.cancelled = w.cancelled || intent.SetAside && w.awaited[intent.Name]
	}
	added, err := w.inbox.Refresh()
	for _, c := range added {
		w.cancelled = w.cancelled || c.State == provider.Cancelled && w.awaited[c.Name]
		for _, id := range c.Rejected {
			w.rejectedBy[id] = c
		}
	}
	for _, m := range w.models {
		if m.inWave {
			m.learnFrom(lists.Filter(added, func(c *batches.Collected) bool { return slices.Contains(m.submitted, c.Name) }))
		}
	}
	return cmp.Or(err, w.desk.Book(added))
}
