package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"trolley/internal/settings"
	"trolley/pipeline/limit"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/connect"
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

// Live sends an identified call to a real model, within all limits, and journals the reply.
type Live struct {
	Servers *Servers
	Budget  Budget
	Journal *Journal
	Stops   *Stops
	Before  func() error // must agree to every call
	Notef   func(format string, args ...any)
}

// Answer implements Backend. It retries transient failures, and stops the model at any other.
func (l Live) Answer(_ context.Context, c *Call) (Outcome, error) {
	m := c.Model
	e, provider, err := l.Servers.connect(m)
	if err != nil {
		return Outcome{}, l.stop(m, err)
	}
	request, err := l.permit(c)
	if err != nil {
		return Outcome{}, err
	}
	request.Billing = e.cache.billing(c, time.Now())
	send := func(ctx context.Context) (llm.Reply, error) { return connect.Answer(ctx, provider, request) }
	ctx := l.Stops.scopeOf(m).ctx
	failures, repliesBefore := 0, e.replies.Load()
	for {
		transient, err := l.try(ctx, e, c, send)
		if transient == nil || err != nil {
			return Outcome{c.Outcome, true}, err
		}
		// A 429 while other calls get through is a queue, and no sign that the server is down.
		replies := e.replies.Load()
		if !transient.Throttled || replies == repliesBefore {
			failures++
		}
		repliesBefore = replies
		switch {
		case transient.Unreachable && !e.reached.Load() && failures > min(retriesUntilReached, *m.Limits.Retries):
			return Outcome{}, l.stop(m, transient)
		case transient.After > longestAsked:
			return Outcome{}, l.stop(m,
				fmt.Errorf("%w; it asks for a wait of %s, so run the same command then", transient, transient.After.Round(time.Minute)))
		case failures > *m.Limits.Retries:
			return Outcome{}, l.stop(m, fmt.Errorf("gave up after %d tries: %w; run the same command to go on from here", failures, transient))
		}
		wait := backoff(transient, failures)
		if wait > 5*time.Second {
			l.Notef("model %s: %v; trying again in %s", m.Name, transient, wait.Round(time.Second))
		}
		end := l.delay(c, delayAfter(m, transient, wait))
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
		end()
	}
}

// permit returns the request to send, once all guards have agreed to the call.
func (l Live) permit(c *Call) (request llm.Request, err error) {
	request = c.Request.Request
	if request.Model, err = l.Journal.nameToAsk(c.Model); err != nil {
		return request, l.stop(c.Model, err)
	}
	if err := l.Before(); err != nil || !connect.Paid(c.Model) {
		return request, err
	}
	return request, l.Budget.MayPay(c.Model)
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

// try sends a request once. Cancelling ctx ends the waiting, but never a request.
func (l Live) try(ctx context.Context, e *endpoint, c *Call, send func(context.Context) (llm.Reply, error)) (transient *llm.Transient, err error) {
	m := c.Model
	// The place is held until the reply is journaled, so a crash loses no more
	// replies than the model's concurrency. A cancelled call gives it up at once.
	leave, err := e.gate.EnterUntil(ctx)
	if err != nil {
		return nil, err
	}
	stillHeld := context.AfterFunc(ctx, func() { leave(false) })
	defer func() {
		if stillHeld() {
			leave(transient != nil && transient.Throttled)
		}
	}()
	book, err := l.admit(ctx, e, c)
	if _, atCap := errors.AsType[*limit.CapReached](err); atCap {
		return nil, l.Stops.Stop(m, err)
	} else if err != nil {
		return nil, err
	}

	started := time.Now()
	timeout := time.Duration(m.Limits.TimeoutSeconds) * time.Second
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	answered := l.delayIfSlow(c, timeout)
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
		c.Answered(reply, time.Now().UTC(), time.Since(started))
		err = l.keep(c)
	case transient == nil:
		err = l.rejected(c, failure)
	case transient.Throttled && transient.After > 0 && transient.After <= longestAsked:
		err = e.rate.Pause(transient.After)
		l.delayAll(m, transient)
	}
	return transient, cmp.Or(book(reply, failure), err)
}

// rejected stops the model, unless the call is its first and has other settings to try.
func (l Live) rejected(c *Call, failure error) error {
	search := c.search
	if search == nil { // it can change nothing, and only names the remedy
		search = &settings.Search{Wish: c.Wish, Current: c.Settings, Frozen: true}
	}
	remedied := search.Rejected(failure)
	if remedied == nil && c.search != nil {
		return errTryAgain
	}
	return l.stop(c.Model, cmp.Or(remedied, failure))
}

// keep journals a reply. One of a version that the entry does not accept stops the model.
func (l Live) keep(c *Call) error {
	// One lock covers the check and the append, or two first replies could each set the version.
	l.Journal.appending.Lock()
	defer l.Journal.appending.Unlock()
	unwanted, err := l.Journal.admitVersion(c)
	if unwanted == nil && c.search != nil && c.search.NeedsRoom(c.Reply) {
		c.Void = "this first reply showed that the model reasons, so it was asked again with a higher max_tokens"
		err = cmp.Or(err, errTryAgain)
	}
	if err := cmp.Or(l.Journal.Append(&c.Record), err); err != nil || unwanted == nil {
		return err
	}
	return l.stop(c.Model, unwanted)
}
