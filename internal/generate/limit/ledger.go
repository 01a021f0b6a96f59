// Package limit holds calls within what the user allows: a sum of money, rates
// by the minute, and a number at once. Money and rates are kept in files, so
// that they bind all processes of a workspace together.
package limit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const (
	ledgerLock   = ".spending"
	pollInterval = 100 * time.Millisecond
)

// A Ledger counts what a workspace has spent, and holds it under a cap.
// Each process and each batch has an account of its own, and the count is their sum.
type Ledger struct {
	dir     workspace.Dir
	cap     *float64
	turn    chan struct{} // one call at a time asks for money
	settled chan struct{}
	told    sync.Once // that calls wait for a batch

	mu       sync.Mutex
	notes    workspace.Notes[books]
	own      *openAccount      // nil before the first live call
	attended map[string]func() // releases the lock of each batch's account that this process is to settle
}

// NewLedger returns a workspace's ledger. It reads and writes nothing yet. A nil cap is none.
func NewLedger(dir workspace.Dir, cap *float64) *Ledger {
	return &Ledger{
		dir: dir, cap: cap, notes: notesIn(dir), attended: map[string]func(){},
		turn: make(chan struct{}, 1), settled: make(chan struct{}, 1),
	}
}

// Migrate moves the count of an earlier release into the Folder.
func Migrate(dir workspace.Dir) error { return new(notesIn(dir)).Migrate(ledgerLock) }

// CapReached is the error for a call that could take spending over the cap.
type CapReached struct {
	Spent, Cap float64
	Pending    float64  // the part of Spent that pending batches hold
	Studies    []string // of those batches

	// Passing says that a running process is about to settle something, which may make room.
	Passing  bool
	forBatch bool // what it is to settle is a batch
}

func (e *CapReached) Error() string {
	text := fmt.Sprintf("stopped at the spending cap: %s of %s is spent, and another call could pass it; "+
		"raise spending_cap or --cap, and the same command goes on from here", Dollars(e.Spent), Dollars(e.Cap))
	if e.Pending > 0 {
		text += fmt.Sprintf(". %s of that is the highest cost of pending batches, which mostly cost less; `%s` collects them",
			Dollars(e.Pending), words.ForShell(append([]string{"trolley", "generate"}, e.Studies...)...))
	}
	return text
}

// Dollars writes a sum in cents, or more finely if it is small.
func Dollars(sum float64) string {
	if sum > 0 && sum < 0.1 {
		return fmt.Sprintf("$%.4f", sum)
	}
	return fmt.Sprintf("$%.2f", sum)
}

// Reserve books the most that a call can cost. The caller must call settle once, with the true cost.
// If the call does not fit, Reserve waits as WhenThereIsRoom does.
func (l *Ledger) Reserve(ctx context.Context, most float64, notef func(string, ...any)) (settle func(cost float64) error, err error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	err = l.WhenThereIsRoom(ctx, notef, func() error { return l.locked(func() error { return l.reserve(most) }) })
	if err != nil {
		return nil, err
	}
	return func(cost float64) error { return l.settle(most, cost) }, nil
}

// WhenThereIsRoom calls try again for as long as that ends at the cap, and running processes hold money for
// calls or batches. Those mostly cost less than was booked for them.
func (l *Ledger) WhenThereIsRoom(ctx context.Context, notef func(string, ...any), try func() error) error {
	for ctx.Err() == nil {
		err := try()
		reached, atCap := errors.AsType[*CapReached](err)
		if !atCap || !reached.Passing {
			return err
		}
		if reached.forBatch {
			l.told.Do(func() {
				notef("pending batches hold %s of the cap of %s, so this run waits until they are collected; a higher cap would save time",
					Dollars(reached.Pending), Dollars(reached.Cap))
			})
		}
		sleep(ctx, pollInterval, l.settled)
	}
	return context.Cause(ctx)
}

func (l *Ledger) reserve(most float64) error {
	if l.cap != nil {
		if _, err := l.fitting([]float64{most}); err != nil {
			return err
		}
	}
	if l.own == nil {
		if err := l.open(); err != nil {
			return err
		}
	}
	if err := l.book(0, most); err != nil {
		l.own.Held -= most
		return err
	}
	l.own.inFlight++
	return nil
}

func (l *Ledger) settle(most, cost float64) error {
	release, err := l.lock()
	if l.own != nil { // an account that is closed keeps the highest cost
		l.own.inFlight--
		if err == nil {
			err = l.book(cost, -most)
		}
	}
	release()
	select {
	case l.settled <- struct{}{}:
	default:
	}
	return explained(err)
}

// fitting returns how many of the first calls fit under the cap. It is a *CapReached if none does.
func (l *Ledger) fitting(most []float64) (calls int, err error) {
	v, err := l.read()
	if err != nil {
		return 0, err
	}
	for total := v.spent(); calls < len(most) && (l.cap == nil || total+most[calls] <= *l.cap); calls++ {
		total += most[calls]
	}
	if calls > 0 || len(most) == 0 {
		return calls, nil
	}
	reached := &CapReached{Spent: v.spent(), Cap: *l.cap}
	awaited := 0.0 // what running processes hold
	for name, a := range v.all() {
		if a.Held == 0 {
			continue
		}
		alive, err := l.dir.IsHeld(lockOf(name))
		if err != nil {
			return 0, err
		}
		if l.own != nil && name == l.own.name {
			alive = l.own.inFlight > 0
		}
		if alive {
			awaited += a.Held
		}
		if strings.HasPrefix(name, batchPrefix) {
			reached.Pending += a.Held
			reached.forBatch = reached.forBatch || alive
			lists.Include(&reached.Studies, a.Study)
		}
	}
	reached.Studies = slices.DeleteFunc(slices.Sorted(slices.Values(reached.Studies)), func(study string) bool { return study == "" })
	// A process with batches of its own does not wait, or two could wait for each other.
	reached.Passing = awaited > 0 && len(l.attended) == 0 && most[0] <= *l.cap
	return 0, reached
}

// lock keeps out other goroutines and processes. Release must be called even with an error.
func (l *Ledger) lock() (release func(), err error) {
	l.mu.Lock()
	unlock, err := l.dir.Lock(ledgerLock, func() {})
	if err != nil {
		return l.mu.Unlock, err
	}
	return func() { unlock(); l.mu.Unlock() }, nil
}

func (l *Ledger) locked(do func() error) error {
	release, err := l.lock()
	defer release()
	if err == nil {
		err = do()
	}
	return explained(err)
}

func explained(err error) error {
	if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
		return fmt.Errorf("cannot keep count of spending (%w); free some space or correct the folder's permissions", err)
	}
	return err
}

// look reads the ledger and writes nothing, unless it has met a file just as another process changed it.
func (l *Ledger) look() (v view, err error) {
	l.mu.Lock()
	v, err = l.read()
	l.mu.Unlock()
	if err != nil {
		err = l.locked(func() error { v, err = l.read(); return err })
	}
	return v, err
}

// Spent returns the dollars spent so far, with the calls in flight and the pending batches at their highest cost.
func (l *Ledger) Spent() (dollars float64, err error) {
	v, err := l.look()
	return v.spent(), err
}

// Add counts money that the ledger does not know of.
func (l *Ledger) Add(dollars float64) error {
	return l.locked(func() error { return l.notes.Add(entry("added-"+newName(), account{Revision: 1, Spent: dollars})) })
}

// Reset counts from zero, but for pending batches. What other copies of the workspace have spent unseen counts once it is merged.
func (l *Ledger) Reset() error {
	return l.locked(func() error {
		v, err := l.read()
		if err != nil {
			return err
		}
		cleared := v.all()
		maps.DeleteFunc(cleared, func(name string, a account) bool {
			return v.counted(name, a) == 0 || strings.HasPrefix(name, batchPrefix) && Stage(a.Revision).isPending()
		})
		if len(cleared) == 0 {
			return nil
		}
		return l.notes.Add(books{Cleared: cleared})
	})
}

// Close makes the count durable, and leaves the pending batches to other processes.
func (l *Ledger) Close() error {
	l.LeaveBatches()
	l.mu.Lock()
	own := l.own
	l.mu.Unlock()
	if own == nil {
		return nil
	}
	return l.locked(func() error {
		own.syncing.Stop()
		own.release()
		l.own = nil
		return l.closeAccount(own.name, entry(own.name, own.account))
	})
}

// sleep ends early if ctx does, or something arrives on wake.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}
