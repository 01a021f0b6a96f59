package backend

import (
	"context"
	"errors"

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
}

// A Buyer gets a new reply to a request, and journals it. Live and Batched are the two.
// With an error, the result still says what was spent.
type Buyer interface {
	Buy(r *Request, terms Terms) (Result, error)
}

// Terms say how a Buyer treats a request. The zero value is for settings that the model has accepted.
type Terms struct {
	// Tentative has a rejection returned as a *rejection, without stopping the model.
	Tentative bool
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
		return r.Journal.findOr(request, func() (Result, error) { return r.buy(request, Terms{}) })
	}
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
		return r.buy(request, Terms{})
	})
}

func (r Real) buy(request *Request, terms Terms) (Result, error) {
	defer r.Servers.Delays.ask(r.Journal, request.Model)()
	return r.Buyer.Buy(request, terms)
}
