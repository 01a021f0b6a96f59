package limit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"trolley/pipeline/workspace"
)

const (
	rateFormat = 1
	// A sleep ends a little late. Delays up to lateness are made up for; otherwise high rates could not be reached.
	lateness = 10 * time.Millisecond
)

// recent is what a Rate knows of the last minute.
type recent struct {
	Format  int           `json:"format"`
	Written time.Time     `json:"written"`
	Next    time.Time     `json:"next"`             // no call starts before this
	Tokens  map[int64]int `json:"tokens,omitempty"` // by the second in which their call started
}

// A Rate spaces one model's requests evenly, and keeps the tokens of any minute
// within a limit. It also holds all calls back for as long as a server asks.
type Rate struct {
	requests, tokens int // a minute; 0 is no limit
	turn             chan struct{}

	file  workspace.Shared[recent]
	mu    sync.Mutex
	local recent // in place of the file, if there is no limit to share
}

// NewRate returns limits that hold for all who name the same file.
func NewRate(file string, requests, tokens int) *Rate {
	return &Rate{requests: requests, tokens: tokens, turn: make(chan struct{}, 1), file: workspace.Shared[recent]{File: file}}
}

// Wait returns when a call of up to the given tokens may start. Afterwards, the
// caller must pass the number that it really used to correct.
func (r *Rate) Wait(ctx context.Context, tokens int) (correct func(used int) error, err error) {
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer func() { <-r.turn }()
	for ctx.Err() == nil {
		var wait time.Duration
		var second int64
		err := r.update(func(s *recent) bool {
			now := time.Now()
			second = now.Unix()
			wait = r.admit(s, now, tokens)
			return wait <= 0
		})
		if err != nil || wait <= 0 {
			return func(used int) error { return r.correct(second, used-tokens) }, err
		}
		sleep(ctx, wait, nil)
	}
	return nil, context.Cause(ctx)
}

// admit books a call, or says how long to wait before asking again.
func (r *Rate) admit(s *recent, now time.Time, tokens int) time.Duration {
	if now.Before(s.Next) {
		return s.Next.Sub(now)
	}
	if r.tokens > 0 {
		maps.DeleteFunc(s.Tokens, func(second int64, _ int) bool { return second < now.Unix()-60 })
		used := 0
		for _, n := range s.Tokens {
			used += n
		}
		// A call that may exceed the limit by itself gets a minute of its own.
		if used > 0 && used+tokens > r.tokens {
			return pollInterval
		}
		if s.Tokens == nil {
			s.Tokens = map[int64]int{}
		}
		s.Tokens[now.Unix()] += tokens
	}
	if r.requests > 0 {
		if now.Sub(s.Next) > lateness {
			s.Next = now
		}
		s.Next = s.Next.Add((time.Minute + 2*lateness) / time.Duration(r.requests))
	}
	return 0
}

func (r *Rate) correct(second int64, more int) error {
	if r.tokens == 0 {
		return nil
	}
	return r.update(func(s *recent) bool {
		_, counted := s.Tokens[second]
		if counted {
			s.Tokens[second] += more
		}
		return counted
	})
}

// Pause lets no call start for a while.
func (r *Rate) Pause(d time.Duration) error {
	return r.update(func(s *recent) bool {
		until := time.Now().Add(d)
		if until.After(s.Next) {
			s.Next = until
		}
		return true
	})
}

func (r *Rate) update(change func(*recent) bool) error {
	if r.requests == 0 && r.tokens == 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		change(&r.local)
		return nil
	}
	stamped := func(s *recent) bool {
		if time.Until(s.Written) > time.Minute { // it has come from a machine with a faster clock
			*s = recent{}
		}
		s.Format, s.Written = rateFormat, time.Now()
		return change(s)
	}
	err := r.file.Update(stamped)
	if errors.Is(err, workspace.ErrDamaged) { // starting afresh forgets only the last minute
		err = errors.Join(os.Truncate(r.file.File, 0), r.file.Update(stamped))
	}
	if err != nil {
		return fmt.Errorf("cannot share the rate limits (%w); free some space or correct the folder's permissions", err)
	}
	return nil
}
