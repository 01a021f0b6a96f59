package ask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"trolley/pipeline/limit"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/connect"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

const (
	firstWait   = 500 * time.Millisecond
	longestWait = time.Minute
	// A server that asks for more than this has a quota in mind, not a rate.
	longestAsked = time.Hour
	// A server that has never answered is more likely off than busy.
	retriesUntilReached = 1
)

// A line is the way to one real model. It is set up at the first call that the
// journal cannot answer, so replay needs neither key nor server.
type line struct {
	provider llm.Provider
	broken   error // why there is no provider
	paid     bool
	gate     *limit.Gate
	rate     *limit.Rate
	replies  atomic.Int64
	reached  atomic.Bool
}

type lineID struct{ provider, model, address, keyEnv string }

// A switchboard holds the limits that sessions may share.
type switchboard struct {
	ledger *limit.Ledger
	paid   atomic.Bool // some call entered the ledger

	linesMu sync.Mutex
	lines   map[lineID]*line
}

func (s *Session) lineTo(m params.Model) *line {
	s.linesMu.Lock()
	defer s.linesMu.Unlock()
	id := lineID{m.Provider, m.Model, m.BaseURL, m.KeyEnv}
	if s.lines[id] == nil {
		rates := s.Workspace.Path(workspace.Derived(".rates", workspace.Sum(fmt.Append(nil, id))[:16]+".json"))
		l := &line{
			paid: connect.Paid(m), gate: limit.NewGate(m.Limits.Concurrency),
			rate: limit.NewRate(rates, m.Limits.RequestsPerMinute, m.Limits.TokensPerMinute),
		}
		l.provider, l.broken = connect.To(m)
		s.lines[id] = l
	}
	return s.lines[id]
}

// send makes a call to a real model, and retries transient failures.
func (t *Thread) send(c *call) error {
	m := c.model
	l := t.session.lineTo(m)
	if l.broken != nil {
		return t.stop(l, m, ofModel(m, l.broken))
	}
	if l.paid {
		if err := t.session.mayPay(m); err != nil {
			return err
		}
	}
	ctx := t.leadOn(l).ctx
	for failures, replies := 0, l.replies.Load(); ; {
		transient, err := t.try(ctx, l, c)
		if transient == nil || err != nil {
			return err
		}
		// A 429 while other calls get through is a queue, and no sign that the server is down.
		before := replies
		replies = l.replies.Load()
		if !transient.Throttled || replies == before {
			failures++
		}
		switch {
		case transient.Unreachable && !l.reached.Load() && failures > min(retriesUntilReached, *m.Limits.Retries):
			return t.stop(l, m, ofModel(m, transient))
		case transient.After > longestAsked:
			return t.stop(l, m, ofModel(m,
				fmt.Errorf("%w; it asks for a wait of %s, so run the same command then", transient, transient.After.Round(time.Minute))))
		case failures > *m.Limits.Retries:
			return t.stop(l, m, ofModel(m,
				fmt.Errorf("gave up after %d tries: %w; run the same command to go on from here", failures, transient)))
		}
		wait := backoff(transient, failures)
		if wait > 5*time.Second {
			t.session.Log.Printf("%s: model %s: %v; trying again in %s", t.session.Study, m.Name, transient, wait.Round(time.Second))
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// backoff grows faster after a 429, so that the default retries outlast a limit by the minute.
func backoff(transient *llm.Transient, failures int) time.Duration {
	growth := 2.0
	if transient.Throttled {
		growth = 3
	}
	wait := time.Duration(min(float64(firstWait)*math.Pow(growth, float64(failures-1)), float64(longestWait)))
	return max(transient.After, wait/2+rand.N(wait/2))
}

// try sends a request once, within all limits, and journals the reply. ctx ends
// the waiting, but never a request.
func (t *Thread) try(ctx context.Context, l *line, c *call) (transient *llm.Transient, err error) {
	s, m := t.session, c.model
	// The place is held until the reply is journaled, so a crash loses no more
	// replies than the model's concurrency.
	leave := l.gate.Enter()
	defer func() { leave(transient != nil && transient.Throttled) }()
	book, err := s.admit(ctx, l, c)
	if reached := new(limit.CapReached); errors.As(err, &reached) {
		return nil, t.stop(l, m, err)
	} else if err != nil {
		return nil, err
	}

	started := time.Now()
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Duration(m.Limits.TimeoutSeconds)*time.Second)
	reply, failure := connect.Answer(deadline, l.provider, c.record.Request.Request)
	cancel()
	errors.As(failure, &transient)
	if transient == nil || !transient.Unreachable {
		l.reached.Store(true)
	}
	switch {
	case failure == nil:
		l.replies.Add(1)
		c.answered(reply, time.Now().UTC(), time.Since(started))
		err = t.keep(l, c)
	case transient == nil:
		err = t.stop(l, m, ofModel(m, failure))
	case transient.Throttled && transient.After > 0 && transient.After <= longestAsked:
		err = l.rate.Pause(transient.After)
	}
	return transient, cmp.Or(book(reply.Usage, failure), err)
}

// keep journals a reply.
func (t *Thread) keep(l *line, c *call) error {
	s, record := t.session, c.record
	// One lock over check and append, or two first replies could each set the version.
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.otherVersion(c.model, record.Reply); known != "" {
		record.Void = fmt.Sprintf("the server reports version %q, but the journal holds %q under the name %s",
			record.Reply.Version, known, c.model.ID())
	}
	if err := s.recorded.Append(record); err != nil || record.Void == "" {
		return err
	}
	return t.stop(l, c.model, ofModel(c.model,
		fmt.Errorf("%s; go back to that version, or name the new one differently, so that their replies are not mixed", record.Void)))
}
