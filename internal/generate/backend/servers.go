package backend

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/limit"
	"trolley/internal/generate/settings"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// Servers holds the connections, limits and ledger that the sessions of a process may share.
type Servers struct {
	Ledger *limit.Ledger
	Delays Delays
	Paid   atomic.Bool // some call entered the ledger

	dir             workspace.Dir
	settingsAtStart func() (settings.List, error)
	trials          sync.Map // of *trial, by trialID
	noCacheSwitch   sync.Map // the endpoints that have rejected instructions on what to cache
	told            sync.Map // the notices that were given
	mu              sync.Mutex
	endpoints       map[endpointID]*endpoint
}

// NewServers contacts no server. A nil cap means no cap.
func NewServers(dir workspace.Dir, cap *float64) *Servers {
	return &Servers{
		Ledger: limit.NewLedger(dir, cap), dir: dir, endpoints: map[endpointID]*endpoint{},
		settingsAtStart: sync.OnceValues(func() (settings.List, error) { return settings.Read(dir) }),
	}
}

// An endpoint is one real model at one address. It is set up at the first call
// that the journal cannot answer, so replay needs neither key nor server.
type endpoint struct {
	providers map[string]llm.Provider // by token field
	cache     promptCache
	gate      *limit.Gate
	rate      *limit.Rate
	replies   atomic.Int64
	reached   atomic.Bool
}

type endpointID struct{ provider, model, address, keyEnv string }

func idOf(m params.Model) endpointID { return endpointID{m.Provider, m.Model, m.BaseURL, m.KeyEnv} }

// An entryID also tells apart the versions of a model that count as different models.
type entryID struct {
	endpointID
	versions string
}

func entryOf(m params.Model) entryID { return entryID{idOf(m), strings.Join(m.Versions, " ")} }

func (s *Servers) connect(m params.Model) (*endpoint, llm.Provider, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := idOf(m)
	if s.endpoints[id] == nil {
		rates := s.dir.Path(workspace.Local("rates", workspace.Sum(fmt.Append(nil, id))[:16]+".json"))
		s.endpoints[id] = &endpoint{
			providers: map[string]llm.Provider{},
			gate:      limit.NewGate(m.Limits.Concurrency),
			rate:      limit.NewRate(rates, m.Limits.RequestsPerMinute, m.Limits.TokensPerMinute),
		}
	}
	e := s.endpoints[id]
	if e.providers[m.TokenField] == nil {
		provider, err := connect.To(m)
		if err != nil {
			return nil, nil, err
		}
		e.providers[m.TokenField] = provider
	}
	return e, e.providers[m.TokenField], nil
}
