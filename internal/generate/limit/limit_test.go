package limit

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"trolley/pipeline/workspace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// Two values on one file stand for two processes, here and below.
func TestRatesHoldInEveryMinuteAndAreUsed(t *testing.T) {
	for name, c := range map[string]struct{ requests, tokens, want int }{
		"requests": {30, 0, 30}, "tokens": {0, 3000, 30}, "both": {20, 3000, 20},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "rate.json")
			synctest.Test(t, func(t *testing.T) {
				var mu sync.Mutex
				var starts []time.Time
				var callers sync.WaitGroup
				for _, rate := range slices.Repeat([]*Rate{NewRate(file, c.requests, c.tokens), NewRate(file, c.requests, c.tokens)}, 3) {
					callers.Go(func() {
						for range 12 {
							correct, err := rate.Wait(t.Context(), 200)
							must(t, err)
							mu.Lock()
							starts = append(starts, time.Now())
							mu.Unlock()
							time.Sleep(time.Second)
							must(t, correct(100))
						}
					})
				}
				callers.Wait()
				for i, start := range starts[c.want:] {
					if start.Sub(starts[i]) < time.Minute {
						t.Fatalf("%d calls in %v", c.want+1, start.Sub(starts[i]))
					}
				}
				if took, ideal := time.Since(starts[0]).Minutes(), 72/float64(c.want); took > 1.05*ideal {
					t.Errorf("%.1f minutes, where %.1f would do", took, ideal)
				}
			})
		})
	}
}

func TestPauseReachesAnotherProcess(t *testing.T) {
	file := filepath.Join(t.TempDir(), "rate.json")
	must(t, os.WriteFile(file, []byte("{damaged"), 0o666))
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		must(t, NewRate(file, 600, 0).Pause(20*time.Second))
		if _, err := NewRate(file, 600, 0).Wait(t.Context(), 1); err != nil || time.Since(began) != 20*time.Second {
			t.Errorf("waited %v: %v", time.Since(began), err)
		}
	})
}

func TestRatesFromAFasterClockHoldNothingUp(t *testing.T) {
	file := filepath.Join(t.TempDir(), "rate.json")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(24 * time.Hour)
		_, err := NewRate(file, 600, 100).Wait(t.Context(), 100)
		must(t, err)
	})
	synctest.Test(t, func(t *testing.T) { // whose clock starts where the first one did
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := NewRate(file, 600, 100).Wait(ctx, 100); err != nil {
			t.Errorf("waited %v: %v", time.Since(began), err)
		}
	})
}

func TestCapCountsCallsInFlightAndIsUsedUp(t *testing.T) {
	dir := workspace.Dir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		const most, cap = 5, 40
		var exposed, billed atomic.Int64
		var callers sync.WaitGroup
		ledgers := []*Ledger{NewLedger(dir, new(float64(cap))), NewLedger(dir, new(float64(cap)))}
		for i, ledger := range slices.Repeat(ledgers, 10) {
			callers.Go(func() {
				for random := rand.New(rand.NewPCG(uint64(i), 0)); ; {
					settle, err := ledger.Reserve(t.Context(), most, t.Logf)
					if reached, ok := errors.AsType[*CapReached](err); err != nil {
						if !ok || reached.Spent <= cap-most || reached.Spent != float64(billed.Load()) {
							t.Errorf("stopped with %d billed: %v", billed.Load(), err)
						}
						return
					}
					if exposed.Add(most) > cap {
						t.Error("the calls in flight could pass the cap")
					}
					time.Sleep(time.Duration(random.IntN(5000)) * time.Millisecond)
					cost := 1 + random.Int64N(2)
					exposed.Add(cost - most)
					billed.Add(cost)
					must(t, settle(float64(cost)))
				}
			})
		}
		callers.Wait()
		must(t, errors.Join(ledgers[0].Close(), ledgers[1].Close()))
	})
}

func TestGateNarrowsToWhatAServerTakesAndWidensAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(32)
		load := func(room int64) (throttled, widest int64) {
			var inside, turnedAway, most atomic.Int64
			var callers sync.WaitGroup
			for range 32 {
				callers.Go(func() {
					for range 50 {
						leave, _ := gate.Enter(t.Context()) // which outlasts the callers
						now := inside.Add(1)
						if now > room {
							turnedAway.Add(1)
						} else if now == 32 {
							most.Store(now)
						}
						time.Sleep(time.Second)
						inside.Add(-1)
						leave(now > room)
					}
				})
			}
			callers.Wait()
			return turnedAway.Load(), most.Load()
		}
		if throttled, _ := load(4); throttled > 1600/2 {
			t.Errorf("%d of 1600 calls were turned away", throttled)
		}
		if _, widest := load(32); widest != 32 {
			t.Error("the gate stayed narrow")
		}
	})
}
