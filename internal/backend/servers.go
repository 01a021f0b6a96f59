package backend

import (
	"fmt"
	"sync"
	"sync/atomic"

	"trolley/pipeline/limit"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/connect"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// Servers holds the connections, limits and ledger that the sessions of a process may share.
type Servers struct {
	Ledger *limit.Ledger
	Paid   atomic.Bool // some call entered the ledger

	dir       workspace.Dir
	mu        sync.Mutex
	endpoints map[endpointID]*endpoint
}

// NewServers contacts no server. A nil cap is none.
func NewServers(dir workspace.Dir, cap *float64) *Servers {
	return &Servers{Ledger: limit.NewLedger(dir.Path(workspace.Ledger), cap), dir: dir, endpoints: map[endpointID]*endpoint{}}
}

// An endpoint is one real model at one address. It is set up at the first call
// that the journal cannot answer, so replay needs neither key nor server.
type endpoint struct {
	provider llm.Provider
	broken   error // why there is no provider
	paid     bool
	gate     *limit.Gate
	rate     *limit.Rate
	replies  atomic.Int64
	reached  atomic.Bool
}

type endpointID struct{ provider, model, address, keyEnv string }

func idOf(m params.Model) endpointID { return endpointID{m.Provider, m.Model, m.BaseURL, m.KeyEnv} }

func (s *Servers) endpointOf(m params.Model) *endpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := idOf(m)
	if s.endpoints[id] == nil {
		rates := s.dir.Path(workspace.Derived(".rates", workspace.Sum(fmt.Append(nil, id))[:16]+".json"))
		e := &endpoint{
			paid: connect.Paid(m),
			gate: limit.NewGate(m.Limits.Concurrency),
			rate: limit.NewRate(rates, m.Limits.RequestsPerMinute, m.Limits.TokensPerMinute),
		}
		e.provider, e.broken = connect.To(m)
		s.endpoints[id] = e
	}
	return s.endpoints[id]
}
