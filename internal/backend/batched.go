package backend

import (
	"cmp"
	"context"
	"errors"

	"trolley/internal/batches"
	"trolley/internal/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// ErrBatched ends a job whose call is to go in a batch. When that is back, the protocol runs again from its start.
var ErrBatched = errors.New("the call waits for a batch")

// Batched stands in the place of Live. It answers a call with a reply that a batch has
// brought, or else queues it for the next wave, or else makes it live.
type Batched struct {
	Waves *Waves
	Live  Live
}

// InBatches reports whether a model's calls go in batches. All is the common parameter.
func InBatches(m params.Model, all bool) bool {
	return *cmp.Or(m.Batch, &all) && provider.HasBatches(m.Provider)
}

// Answer implements Backend.
func (b Batched) Answer(ctx context.Context, c *Call) (Outcome, error) {
	id, err := b.lineID(c)
	if err != nil {
		return Outcome{}, b.Live.stop(c.Model, err)
	}
	if collected, err := b.Waves.inbox.Find(id); err != nil {
		return Outcome{}, err
	} else if collected != nil {
		return b.keep(c, collected)
	}
	model := b.Waves.of(c.Model)
	if why := model.whyStopped(); why != nil {
		return Outcome{}, b.Live.Stops.Stop(c.Model, why)
	}
	findsSettings := c.search != nil && !c.search.Proven
	if !InBatches(c.Model, b.Waves.All) || c.Embed != nil || findsSettings || model.isStraggler(id) {
		return b.Live.Answer(ctx, c)
	}
	if outcome, tried, err := b.tryStep(ctx, c, model.step(c.Step)); tried {
		return outcome, err
	}
	return Outcome{}, cmp.Or(b.queue(c, id, model), ErrBatched)
}

// lineID is the call's key, unless it asks for a pinned version, which has the key in common with its alias.
func (b Batched) lineID(c *Call) (string, error) {
	name, err := b.Live.Journal.nameToAsk(c.Model)
	if len(c.Model.Versions) == 0 || name == c.Model.Model {
		return c.Key, nil // a reply that is paid for is kept, even while the model cannot be asked
	}
	return workspace.Sum([]byte(c.Key + name))[:len(c.Key)], err
}

func (b Batched) keep(c *Call, collected *batches.Reply) (Outcome, error) {
	c.search = nil // its settings were settled before it was sent
	c.Spent += collected.Cost
	outcome := c.Answered(collected.Reply, collected.Time, 0)
	err := b.Live.keep(c)
	if _, stopped := errors.AsType[*ModelStopped](err); err == nil || stopped {
		b.Waves.journaled.Store(collected.ID, true)
	}
	return outcome, err
}

// tryStep makes a call live unless the model has shown that it can do the step. Such calls go one at a time.
func (b Batched) tryStep(ctx context.Context, c *Call, step *stepTrial) (outcome Outcome, tried bool, err error) {
	step.turn.Lock()
	defer step.turn.Unlock()
	if step.isOver() {
		return outcome, false, nil
	}
	if outcome, err = b.Live.Answer(ctx, c); err == nil {
		step.see(c.Key, outcome)
	}
	return outcome, true, err
}

func (b Batched) queue(c *Call, id string, model *batchedModel) error {
	request, err := b.Live.permit(c)
	if err != nil {
		return err
	}
	m := c.Model
	request.Model = cmp.Or(m.BatchDeployment, request.Model)
	// Nothing is to be cached: an entry would be gone before the next wave.
	request.Billing = llm.Billing{SteersCache: steersCache(c)}
	host := batches.Host{Provider: m.Provider, Model: request.Model, BaseURL: m.BaseURL, KeyEnv: m.KeyEnv}
	body, err := model.body(host, m.TokenField, request)
	if err != nil {
		return b.Live.stop(m, err)
	}
	_, highestCost := mostOf(c)
	model.enqueue(host, batches.Call{Line: provider.Line{ID: id, Body: body}, HighestCost: provider.Discounted * highestCost})
	return nil
}
