package backend

import (
	"cmp"
	"errors"
	"fmt"

	"trolley/internal/generate/batches"
	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// ErrBatched ends a job whose call is to go in a batch. When that is back, the protocol runs again from its start.
var ErrBatched = errors.New("the call waits for a batch")

// Batched buys replies in batches. It returns the reply that a batch has brought, if there is one.
// Otherwise it queues the request for the next wave, unless the request has to go live.
type Batched struct {
	Waves *Waves
	Live  Live
}

// InBatches reports whether a model's calls go in batches. All is the common parameter.
func InBatches(m params.Model, all bool) bool {
	return *cmp.Or(m.Batch, &all) && provider.HasBatches(m.Provider)
}

// Buy implements Buyer.
func (b Batched) Buy(r *Request, terms Terms) (Result, error) {
	if r.void != "" {
		return b.Live.Buy(r, terms)
	}
	id, err := b.lineID(r)
	if err != nil {
		return Result{}, b.Live.stop(r.Model, err)
	}
	if collected, err := b.Waves.inbox.Find(id); err != nil {
		return Result{}, err
	} else if collected != nil {
		return b.keep(r, terms, collected)
	}
	model := b.Waves.of(r.Model)
	if why := model.whyStopped(); why != nil {
		return Result{}, b.Live.Stops.Stop(r.Model, why)
	}
	if !InBatches(r.Model, b.Waves.All) || r.Embed != nil || terms.Live || model.isStraggler(id) {
		return b.Live.Buy(r, terms)
	}
	if batch := b.Waves.rejectedBy[id]; batch != nil {
		return b.tryRejected(r, terms, batch)
	}
	if result, tried, err := b.tryStep(r, terms, model); tried {
		return result, err
	}
	// One live call before each wave shows an alias that has moved, before the wave is bought.
	if !model.scouted.Swap(true) {
		return b.Live.Buy(r, terms)
	}
	return Result{}, cmp.Or(b.queue(r, id, model), ErrBatched)
}

// lineID names a request in a batch. It is the request's key. A request for a pinned
// version gets another id, because it has the same key as a request for the alias.
func (b Batched) lineID(r *Request) (string, error) {
	name, err := b.Live.Journal.nameToAsk(r.Model)
	if len(r.Model.Versions) == 0 || name == r.Model.Model {
		return r.Key(), nil // a reply that is paid for is kept, even while the model cannot be asked
	}
	return workspace.Sum([]byte(r.Key() + name))[:len(r.Key())], err
}

func (b Batched) keep(r *Request, terms Terms, collected *batches.Reply) (Result, error) {
	result := r.Answered(collected.Reply, collected.Time, 0)
	if !settings.RanOutOfRoom(result.Reply) {
		terms.NeedsRoom = nil // its settings were accepted before it was sent
	}
	if b.Waves.StopIfUnusable && !terms.needsRoom(result.Reply) {
		if err := b.Waves.watch.hold(collected, heldReply{result, b.Live}); errors.Is(err, ErrBatched) {
			return Result{}, err
		} else if err != nil {
			return Result{}, b.Live.Stops.Stop(r.Model, err)
		}
		b.Waves.watch.see(collected.Batch, result)
	}
	result, err := b.Live.keep(result, terms)
	result.Spent = collected.Cost
	if _, stopped := errors.AsType[*ModelStopped](err); err == nil || stopped {
		b.Waves.journaled.Store(collected.ID, true)
	}
	return result, err
}

// A batch that rejects more calls than this, and more than it answers, may be at fault itself.
const fewRejected = 3

// tryRejected makes a call live that a batch has rejected. That shows whether the cause lies with the prompt, the model or the batch.
func (b Batched) tryRejected(r *Request, terms Terms, batch *batches.Collected) (Result, error) {
	result, err := b.Live.Buy(r, terms)
	if err != nil || result.Reply.Finish == provider.Rejected || len(batch.Rejected) <= max(fewRejected, batch.Answered) {
		return result, err
	}
	return result, b.Live.stop(r.Model, fmt.Errorf("%s; it rejected %d calls, though such a call passes live: %s; %s",
		batch, len(batch.Rejected), batch.Rejection, withoutBatches(r.Model)))
}

// tryStep makes a call live unless the model has shown that it can do the step. Such calls go one at a time.
func (b Batched) tryStep(r *Request, terms Terms, model *batchedModel) (result Result, tried bool, err error) {
	step := model.step(r.Step)
	step.turn.Lock()
	defer step.turn.Unlock()
	if step.isOver() {
		return result, false, nil
	}
	model.scouted.Store(true)
	if result, err = b.Live.Buy(r, terms); err == nil && result.Void == "" {
		step.see(result)
	}
	return result, true, err
}

func (b Batched) queue(r *Request, id string, model *batchedModel) error {
	request, err := b.Live.permit(r)
	if err != nil {
		return err
	}
	m := r.Model
	request.Model = cmp.Or(m.BatchDeployment, request.Model)
	// Nothing is to be cached: an entry would be gone before the next wave.
	request.Billing = llm.Billing{SteersCache: steersCache(r), Version: r.lastVersion}
	host := batches.Host{Provider: m.Provider, Model: request.Model, BaseURL: m.BaseURL, KeyEnv: m.KeyEnv}
	body, err := model.body(host, m.TokenField, request)
	if err != nil {
		return b.Live.stop(m, err)
	}
	_, highestCost := mostOf(r)
	model.enqueue(host, batches.Call{Line: provider.Line{ID: id, Body: body}, HighestCost: provider.Discounted * highestCost})
	return nil
}
