package limit

import (
	"context"
	"sync"
)

// A Gate limits how many calls run at once. Like TCP, it halves its width when the
// server asks for fewer, and adds one each time that a full width of calls succeeds.
type Gate struct {
	most float64

	mu       sync.Mutex
	room     sync.Cond
	width    float64
	inside   int
	halvings int
}

// NewGate returns a gate that is never wider than most.
func NewGate(most int) *Gate {
	g := &Gate{most: float64(max(1, most)), width: float64(max(1, most))}
	g.room.L = &g.mu
	return g
}

// Enter waits for room, or until ctx ends. Unless it fails, the caller must call leave once.
func (g *Gate) Enter(ctx context.Context) (leave func(throttled bool), err error) {
	defer context.AfterFunc(ctx, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.room.Broadcast()
	})()
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.inside >= int(g.width) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		g.room.Wait()
	}
	g.inside++
	halvingsAtEntry := g.halvings
	return func(throttled bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.inside--
		switch {
		case !throttled:
			g.width = min(g.most, g.width+1/g.width)
		case halvingsAtEntry == g.halvings: // calls that were turned away together count once
			g.width = max(1, g.width/2)
			g.halvings++
		}
		for range min(2, int(g.width)-g.inside) { // its own place, and one more if the gate widened
			g.room.Signal()
		}
	}, nil
}
