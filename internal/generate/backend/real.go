package backend

import (
	"context"
	"errors"

	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/llm"
)

// Real answers a real model's calls. It replays those that the journal has, and buys the others.
type Real struct {
	Journal *Journal
	Servers *Servers
	Stops   *Stops
	Buyer   Buyer
	Notef   func(format string, args ...any) // is never given a server's words

	// These hold for one call.
	isFirst    bool // it runs the model's trial
	staysLive  bool
	othersPass bool // so a rejection that gives no reason is a refusal
}

// A Buyer gets a new reply to a request, and journals it. Live and Batched are the two.
// With an error, the result still says what was spent.
type Buyer interface {
	Buy(r *Request, terms Terms) (Result, error)
}

// Terms say how a Buyer treats a request. The zero value is for a call that is sent as it is asked.
type Terms struct {
	// Tentative has a rejection returned as a *rejection, without stopping the model.
	Tentative bool
	// First says that the model's other calls wait for this one.
	First bool
	// Live keeps the request out of batches.
	Live bool
	// NeedsRoom, if set, picks out a reply that is to be asked again with a higher max_tokens.
	// Such a reply is journaled and returned as void.
	NeedsRoom func(llm.Reply) bool
}

func (t Terms) needsRoom(reply llm.Reply) bool { return t.NeedsRoom != nil && t.NeedsRoom(reply) }

// Answer implements Backend.
func (r Real) Answer(_ context.Context, c Call) (Result, error) {
	if c.hasFixedSettings() {
		request, err := c.asAsked()
		if err != nil {
			return Result{}, err
		}
		return r.Journal.findOr(request, func() (Result, error) {
			defer r.Servers.Delays.ask(r.Journal, c.Model)()
			return r.Buyer.Buy(request, Terms{})
		})
	}
	step := r.Journal.stepOf(c)
	r.othersPass = step.wasRejected(c)
	r.staysLive = r.othersPass // a batch would only reject it a day later
	step.busy.Add(1)
	result, err := r.answer(c)
	step.busy.Add(-1)
	if rejected, isRejection := errors.AsType[*rejection](err); isRejection {
		spent := result.Spent
		result, err = r.afterRejection(c, step, rejected)
		result.Spent += spent
	}
	if err == nil {
		step.see(result)
	}
	return result, err
}

// answer returns a *rejection if the server has turned the call down, and may take others.
func (r Real) answer(c Call) (Result, error) {
	trial := r.Servers.trialOf(c)
	if !trial.isOver() {
		// A recorded call does not wait for the trial, so that replay needs no server.
		if result, err := r.Journal.findWithAny(c, r.Journal.settingsOf(c).all); !errors.Is(err, ErrNotRecorded) {
			return result, err
		}
		defer r.Servers.Delays.ask(r.Journal, c.Model)()
		endTurn, err := trial.takeTurn(r.Stops.scopeOf(c.Model).ctx)
		if err != nil {
			return Result{}, err
		}
		if !trial.isOver() {
			defer endTurn()
			return r.runTrial(c, trial)
		}
		endTurn()
	}
	return r.answerAfterTrial(c, *trial.accepted.Load())
}

// answerAfterTrial answers a call once the model has accepted some settings.
func (r Real) answerAfterTrial(c Call, accepted settings.Settings) (Result, error) {
	recorded := r.Journal.settingsOf(c)
	chosen, others := accepted, recorded.all
	if recorded.frozen {
		// The journal's own settings hold. The trial may have been in another journal, since each consultation has one.
		chosen, others = recorded.all[0], recorded.all[1:]
		chosen.TokenField = accepted.TokenField
	}
	request, err := c.with(chosen)
	if err != nil {
		return Result{}, err
	}
	return r.Journal.findOr(request, func() (Result, error) {
		if result, err := r.Journal.findWithAny(c, others); !errors.Is(err, ErrNotRecorded) {
			return result, err
		}
		result, err := r.buyWithRoom(c, request)
		if rejected, isRejection := errors.AsType[*rejection](err); isRejection {
			err = r.settle(request, rejected, settings.WithRemedy(rejected.error, request.Wish, request.Settings))
		}
		return result, err
	})
}

// buy gets a new reply. It returns a rejection as a *rejection, unless that is known to be a refusal.
func (r Real) buy(request *Request, terms Terms) (Result, error) {
	defer r.Servers.Delays.ask(r.Journal, request.Model)()
	terms.Tentative, terms.First, terms.Live = true, r.isFirst, terms.Live || r.staysLive
	sent := r.withCacheRules(request)
	result, err := r.Buyer.Buy(sent, terms)
	rejected, isRejection := errors.AsType[*rejection](err)
	switch {
	case !isRejection:
	case steersCache(sent) && provider.RejectsCacheSwitch(rejected.error):
		r.Servers.noCacheSwitch.Store(idOf(request.Model), true)
		r.tellOnce(request, "cache", "%s does not take instructions on what to cache, so none are sent", request.Model.Name)
		return r.buy(request, terms)
	case r.othersPass && mayBeOwnFault(request, rejected):
		return r.refuse(request, rejected)
	}
	return result, err
}

// tellOnce gives a notice the first time that its topic comes up for a model.
func (r Real) tellOnce(request *Request, topic, format string, args ...any) {
	if _, told := r.Servers.told.LoadOrStore(topic+" "+request.Model.Name, true); !told {
		r.Notef(format, args...)
	}
}
