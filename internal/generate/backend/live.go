package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/limit"
	"trolley/internal/generate/settings"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

const (
	firstWait   = 500 * time.Millisecond
	longestWait = time.Minute
	// A longer wait than this means a spent quota, and stops the model.
	longestAsked = time.Hour
	// A server that has never answered is more likely off than busy.
	retriesUntilReached = 1
)

// Live sends a request to a real model, within all limits, and journals the reply.
type Live struct {
	Servers *Servers
	Budget  Budget
	Journal *Journal
	Stops   *Stops
	Before  func() error // must agree to every call
	Notef   func(format string, args ...any)
}

// A rejection is a server's refusal of a tentative request.
type rejection struct{ error }

// Buy implements Buyer. It retries transient failures, and stops the model at any other.
func (l Live) Buy(r *Request, terms Terms) (Result, error) {
	m := r.Model
	e, provider, err := l.Servers.connect(m)
	if err != nil {
		return Result{}, l.stop(m, err)
	}
	content, err := l.permit(r)
	if err != nil {
		return Result{}, err
	}
	content.Billing = e.cache.billing(r, time.Now())
	send := func(ctx context.Context) (llm.Reply, error) { return connect.Answer(ctx, provider, content) }
	ctx := l.Stops.scopeOf(m).ctx
	failures, repliesBefore := 0, e.replies.Load()
	spent := 0.0
	for {
		result, transient, err := l.try(ctx, e, r, terms, send)
		spent += result.Spent
		result.Spent = spent
		if transient == nil || err != nil {
			return result, err
		}
		// A 429 while other calls get through is a queue, and no sign that the server is down.
		replies := e.replies.Load()
		if !transient.Throttled || replies == repliesBefore {
			failures++
		}
		repliesBefore = replies
		switch {
		case transient.Unreachable && !e.reached.Load() && failures > min(retriesUntilReached, *m.Limits.Retries):
			return result, l.stop(m, transient)
		case transient.After > longestAsked:
			return result, l.stop(m,
				fmt.Errorf("%w; it asks for a wait of %s, so run the same command then", transient, transient.After.Round(time.Minute)))
		case failures > *m.Limits.Retries:
			return result, l.stop(m, fmt.Errorf("gave up after %d tries: %w; run the same command to go on from here", failures, transient))
		}
		wait := backoff(transient, failures)
		if wait > 5*time.Second {
			l.Notef("model %s: %v; trying again in %s", m.Name, transient, wait.Round(time.Second))
		}
		end := l.delay(m, terms, delayAfter(m, transient, wait))
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
		end()
	}
}

// permit returns what to send, once all guards have agreed to the request.
func (l Live) permit(r *Request) (request llm.Request, err error) {
	request = r.Content()
	if request.Model, err = l.Journal.nameToAsk(r.Model); err != nil {
		return request, l.stop(r.Model, err)
	}
	if err := l.Before(); err != nil {
		return request, err
	}
	return request, l.Budget.MayPay(r.Model)
}

func (l Live) stop(m params.Model, why error) error { return l.Stops.Stop(m, ofModel(m, why)) }

// backoff grows faster after a 429, so that the default retries outlast a limit by the minute.
func backoff(transient *llm.Transient, failures int) time.Duration {
	growth := 2.0
	if transient.Throttled {
		growth = 3
	}
	wait := time.Duration(min(float64(firstWait)*math.Pow(growth, float64(failures-1)), float64(longestWait)))
	return max(transient.After, wait/2+rand.N(wait/2))
}

// A sender makes one HTTP call.
type sender func(context.Context) (llm.Reply, error)

// try sends a request once. Cancelling ctx ends the waiting, but not a request; see Abandonable.
func (l Live) try(ctx context.Context, e *endpoint, r *Request, terms Terms, send sender) (result Result, transient *llm.Transient, err error) {
	m := r.Model
	// The place is held until the reply is journaled, so a crash loses no more
	// replies than the model's concurrency. A cancelled call gives it up at once.
	leave, err := e.gate.Enter(ctx)
	if err != nil {
		return result, nil, err
	}
	stillHeld := context.AfterFunc(ctx, func() { leave(false) })
	defer func() {
		if stillHeld() {
			leave(transient != nil && transient.Throttled)
		}
	}()
	book, err := l.admit(ctx, e, r)
	if _, atCap := errors.AsType[*limit.CapReached](err); atCap {
		return result, nil, l.Stops.Stop(m, err)
	} else if err != nil {
		return result, nil, err
	}

	started := time.Now()
	timeout := time.Duration(m.Limits.TimeoutSeconds) * time.Second
	deadline, cancel := flight(ctx, timeout)
	answered := l.delayIfSlow(m, terms, timeout)
	reply, failure := send(deadline)
	answered()
	cancel()
	errors.As(failure, &transient)
	if transient == nil || !transient.Unreachable {
		e.reached.Store(true)
	}
	switch {
	case failure == nil:
		e.replies.Add(1)
		result, err = l.keep(r.Answered(reply, time.Now().UTC(), time.Since(started)), terms)
	case transient == nil && terms.Tentative:
		err = &rejection{failure}
	case transient == nil:
		err = l.stop(m, settings.WithRemedy(failure, r.Wish, r.Settings))
	case transient.Throttled && transient.After > 0 && transient.After <= longestAsked:
		err = e.rate.Pause(transient.After)
		l.delayAll(m, transient)
	}
	cost, bookingErr := book(reply, failure)
	result.Spent = cost
	return result, transient, cmp.Or(bookingErr, err)
}

// keep journals a new reply, and returns it as it is kept.
// A reply of a version that the model's entry does not accept stops the model, and so does one without the probabilities asked for.
func (l Live) keep(result Result, terms Terms) (Result, error) {
	// One lock covers the check and the append, or two first replies could each set the version.
	l.Journal.appending.Lock()
	defer l.Journal.appending.Unlock()
	unwanted := l.Journal.checkVersion(result.Model, result.Reply.Version)
	if result.lacksProbabilities() {
		result.Void, unwanted = "the server returned no probabilities", cmp.Or(unwanted, errNoProbabilities)
	}
	if unwanted == nil && terms.needsRoom(result.Reply) {
		result.Void = "this reply showed that the model reasons, so it was asked again with a higher max_tokens"
	}
	// The reply is paid for, so it is appended even if its key could not be checked.
	request, keyErr := l.Journal.keyedForVersion(result.Request, result.Reply.Version)
	result.Request = request
	if err := cmp.Or(l.Journal.add(result), keyErr); err != nil {
		return result, err
	}
	if unwanted != nil {
		return result, l.stop(result.Model, unwanted)
	}
	return result, nil
}
