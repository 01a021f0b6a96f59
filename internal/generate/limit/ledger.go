// Package limit holds calls within what the user allows: a sum of money, rates
// by the minute, and a number at once. Money and rates are kept in files, so
// that they bind all processes of a workspace together.
package limit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"trolley/pipeline/workspace"
)

const (
	ledgerFormat = 2                      // only a file with pending batches needs it; any other stays at 1
	heartbeat    = 500 * time.Millisecond // how often a process with calls in flight renews BusyUntil
	busyFor      = 2 * time.Second        // how far ahead it sets it
	pollInterval = 100 * time.Millisecond
)

// An account is what the ledger's file holds. A call is booked at its highest
// possible cost before it is sent, and corrected when its reply comes. If the
// process crashes in between, the higher sum stays.
type account struct {
	Format    int     `json:"format"`
	Spent     float64 `json:"spent_usd"`
	BusyUntil int64   `json:"busy_until_ms"` // some process has calls in flight
	// Held is the part of Spent that each pending batch has, by its name.
	Held map[string]float64 `json:"held_usd,omitempty"`
}

// A Ledger counts what a workspace has spent, and holds it under a cap.
type Ledger struct {
	cap      *float64
	file     workspace.Shared[account]
	turn     chan struct{} // one call at a time asks for money
	settled  chan struct{}
	inFlight atomic.Int64
	unsynced atomic.Bool

	start   sync.Once
	closed  chan struct{}
	beating sync.WaitGroup
}

// NewLedger returns the ledger in a file, which the first call creates. A nil cap is none.
func NewLedger(file string, cap *float64) *Ledger {
	return &Ledger{
		cap: cap, file: workspace.Shared[account]{File: file},
		turn: make(chan struct{}, 1), settled: make(chan struct{}, 1), closed: make(chan struct{}),
	}
}

// CapReached is the error for a call that could take spending over the cap.
type CapReached struct{ Spent, Cap float64 }

func (e *CapReached) Error() string {
	return fmt.Sprintf("stopped at the spending cap: %s of %s is spent, and another call could pass it; "+
		"raise spending_cap or --cap, and the same command goes on from here", Dollars(e.Spent), Dollars(e.Cap))
}

// Dollars writes a sum in cents, or more finely if it is small.
func Dollars(sum float64) string {
	if sum > 0 && sum < 0.1 {
		return fmt.Sprintf("$%.4f", sum)
	}
	return fmt.Sprintf("$%.2f", sum)
}

// Reserve books the most that a call can cost. If that does not fit, it waits for
// the calls in flight, which mostly cost less than was booked for them. The
// caller must call settle once, with the true cost.
func (l *Ledger) Reserve(ctx context.Context, most float64) (settle func(cost float64) error, err error) {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	for ctx.Err() == nil {
		var fits, busy bool
		var spent float64
		err := l.update(func(a *account) bool {
			spent = a.Spent
			busy = time.Now().UnixMilli() < a.BusyUntil || l.inFlight.Load() > 0
			fits = l.cap == nil || a.Spent+most <= *l.cap
			if fits {
				a.add(most)
				a.markBusy()
			}
			return fits
		})
		switch {
		case err != nil:
			return nil, err
		case fits:
			l.inFlight.Add(1)
			l.start.Do(func() { l.beating.Go(l.runHeartbeat) })
			return func(cost float64) error { return l.settle(cost - most) }, nil
		case !busy || most > *l.cap:
			return nil, &CapReached{spent, *l.cap}
		}
		sleep(ctx, pollInterval, l.settled)
	}
	return nil, context.Cause(ctx)
}

func (l *Ledger) settle(correction float64) error {
	err := l.update(func(a *account) bool { a.add(correction); return true })
	l.inFlight.Add(-1)
	select {
	case l.settled <- struct{}{}:
	default:
	}
	return err
}

// Hold books the most that the first calls of a batch can cost, for as many of them as fit
// under the cap. The sum stays booked under the batch's name, whatever becomes of this process.
func (l *Ledger) Hold(name string, most []float64) (calls int, err error) {
	var spent float64
	err = l.update(func(a *account) bool {
		spent = a.Spent
		held := 0.0
		for calls < len(most) && (l.cap == nil || spent+held+most[calls] <= *l.cap) {
			held += most[calls]
			calls++
		}
		if held == 0 {
			return false
		}
		if a.Held == nil {
			a.Held = map[string]float64{}
		}
		a.Held[name] += held
		a.add(held)
		return true
	})
	if err == nil && calls == 0 && len(most) > 0 {
		return 0, &CapReached{spent, *l.cap}
	}
	return calls, cmp.Or(err, l.sync())
}

// Release puts a batch's true cost in the place of what Hold booked. Doing so again changes nothing.
func (l *Ledger) Release(name string, cost float64) error {
	err := l.update(func(a *account) bool {
		held, pending := a.Held[name]
		a.add(cost - held)
		delete(a.Held, name)
		return pending
	})
	return cmp.Or(err, l.sync())
}

func (a *account) add(dollars float64) { a.Spent = max(0, math.Round((a.Spent+dollars)*1e10)/1e10) }

func (a *account) markBusy() { a.BusyUntil = time.Now().Add(busyFor).UnixMilli() }

// update calls change with the file locked, and writes the account back if it returns true.
func (l *Ledger) update(change func(*account) bool) error {
	newer := false
	err := l.file.Update(func(a *account) bool {
		newer = a.Format > ledgerFormat
		if newer || !change(a) {
			return false
		}
		a.Format = 1
		if len(a.Held) > 0 {
			a.Format = ledgerFormat
		}
		l.unsynced.Store(true)
		return true
	})
	switch {
	case newer:
		return fmt.Errorf("%s: %w", l.file.File, workspace.ErrNewer)
	case errors.Is(err, workspace.ErrDamaged):
		return fmt.Errorf(`%w; make it {"spent_usd": N}, with what your provider has billed so far`, err)
	case err != nil:
		return fmt.Errorf("cannot keep count of spending (%w); free some space or correct the folder's permissions", err)
	}
	return nil
}

// runHeartbeat renews BusyUntil and syncs the file, until Close. It ignores
// errors, because the next call will report the same ones.
func (l *Ledger) runHeartbeat() {
	for {
		select {
		case <-l.closed:
			return
		case <-time.After(heartbeat):
		}
		if l.inFlight.Load() > 0 {
			_ = l.update(func(a *account) bool { a.markBusy(); return true })
		}
		_ = l.sync()
	}
}

func (l *Ledger) sync() error {
	if !l.unsynced.Swap(false) {
		return nil
	}
	return l.file.Sync()
}

// Spent returns the dollars spent so far, with the calls in flight at their highest cost.
func (l *Ledger) Spent() (dollars float64, err error) {
	if _, err := os.Stat(l.file.File); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	err = l.update(func(a *account) bool { dollars = a.Spent; return false })
	return dollars, err
}

// Close makes the count durable.
func (l *Ledger) Close() error {
	close(l.closed)
	l.beating.Wait()
	return l.sync()
}

// sleep ends early if ctx does, or something arrives on wake.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}
