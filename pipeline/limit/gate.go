package limit

import "sync"

// A Gate lets so many calls through at once. Like TCP, it halves that number when
// the server asks for fewer, and widens by one for each round of calls that pass.
type Gate struct {
	most float64

	mu        sync.Mutex
	left      sync.Cond
	width     float64
	inside    int
	narrowing int // how often it was halved
}

// NewGate returns a gate that is never wider than most.
func NewGate(most int) *Gate {
	g := &Gate{most: float64(max(1, most)), width: float64(max(1, most))}
	g.left.L = &g.mu
	return g
}

// Enter waits for room. The caller must call leave once.
func (g *Gate) Enter() (leave func(throttled bool)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.inside >= int(g.width) {
		g.left.Wait()
	}
	g.inside++
	entered := g.narrowing
	return func(throttled bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.inside--
		switch {
		case !throttled:
			g.width = min(g.most, g.width+1/g.width)
		case entered == g.narrowing: // calls that were turned away together count once
			g.width, g.narrowing = max(1, g.width/2), g.narrowing+1
		}
		for range min(2, int(g.width)-g.inside) { // its own place, and one more if the gate widened
			g.left.Signal()
		}
	}
}
