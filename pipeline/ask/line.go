package ask

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/connect"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
)

const (
	firstWait   = 500 * time.Millisecond
	longestWait = time.Minute
	// A server that has never answered is more likely off than busy.
	retriesUntilReached = 1
)

// A line is the way to one model. It is set up at the first call that the
// journal cannot answer, so replay needs neither key nor server.
type line struct {
	provider llm.Provider
	slots    chan struct{}
	reached  atomic.Bool
}

func (s *Session) lineTo(m params.Model) (*line, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := strings.Join([]string{m.ID(), m.BaseURL, m.KeyEnv}, " ")
	if s.lines[id] == nil {
		provider, err := connect.To(m)
		if err != nil {
			return nil, err
		}
		s.lines[id] = &line{provider: provider, slots: make(chan struct{}, max(1, m.Limits.Concurrency))}
	}
	return s.lines[id], nil
}

// call sends a record's request, fills in its outcome and journals it.
func (s *Session) call(ctx context.Context, m params.Model, book *journal.Journal, record *journal.Record,
	script llm.Script, read func(llm.Reply) journal.Reading) error {
	l, err := s.lineTo(m)
	if err != nil {
		return fmt.Errorf("model %s: %w", m.Name, err)
	}
	// The slot is held until the reply is journaled, so a crash loses no more
	// replies than the model's concurrency.
	l.slots <- struct{}{}
	defer func() { <-l.slots }()

	request := record.Request.Request
	request.Script = script
	reply, latency, err := s.send(ctx, m, l, request)
	if err != nil {
		return fmt.Errorf("model %s: %w", m.Name, err)
	}
	at := time.Now().UTC()
	if m.Simulated() {
		at, latency = sim.Timing(*request.Seed, reply.Usage)
	}
	reply = separateReasoning(reply)
	record.Outcome = journal.Outcome{Time: at, LatencyMS: latency.Milliseconds(), Reply: reply, Read: read(reply)}

	// One lock over check and append, or two first replies could each set the version.
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := book.Version(m.Provider, m.Model); !m.Simulated() && known != "" && reply.Version != "" && reply.Version != known {
		record.Void = fmt.Sprintf("the server reports version %q, but the journal holds %q under the name %s", reply.Version, known, m.ID())
		return errors.Join(book.Append(record), fmt.Errorf(
			"model %s: %s; go back to that version, or name the new one differently, so that their replies are not mixed", m.Name, record.Void))
	}
	return book.Append(record)
}

// send retries transient failures. ctx ends the waiting, but never a request.
func (s *Session) send(ctx context.Context, m params.Model, l *line, request llm.Request) (llm.Reply, time.Duration, error) {
	for retry := 0; ctx.Err() == nil; retry++ {
		started := time.Now()
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Duration(m.Limits.TimeoutSeconds)*time.Second)
		reply, err := connect.Answer(deadline, l.provider, request)
		cancel()
		var transient *llm.Transient
		if !errors.As(err, &transient) {
			l.reached.Store(true)
			return reply, time.Since(started), err
		}
		neverReached := transient.Unreachable && !l.reached.Load()
		if neverReached && retry >= min(retriesUntilReached, *m.Limits.Retries) {
			return reply, 0, err
		}
		if retry >= *m.Limits.Retries {
			return reply, 0, fmt.Errorf("gave up after %d tries: %w; run the same command to go on from here", retry+1, err)
		}
		wait := min(firstWait<<min(retry, 10), longestWait)
		wait = max(transient.After, wait/2+rand.N(wait/2))
		if wait > 5*time.Second {
			s.Log.Printf("%s: model %s: %v; trying again in %s", s.Study, m.Name, err, wait.Round(time.Second))
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
	return llm.Reply{}, 0, ctx.Err()
}

// separateReasoning moves reasoning that a server left in the text out of it,
// so that it is neither read as the answer nor shown to other participants.
func separateReasoning(reply llm.Reply) llm.Reply {
	answer, reasoning, closed := parse.SplitReasoning(reply.Text)
	reply.Text, reply.Reasoning = answer, strings.TrimSpace(reply.Reasoning+"\n"+reasoning)
	if !closed && reply.Ending == llm.Complete {
		reply.Ending = llm.CutOff
	}
	return reply
}
