package backend

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"trolley/internal/generate/batches"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// A batchedModel is what Waves knows of one model. Its lock is for the jobs of a pass; between passes, nothing else runs.
type batchedModel struct {
	model params.Model

	mu         sync.Mutex
	stopped    error
	steps      map[string]*stepTrial
	encoders   map[string]provider.Batches // by token field
	host       batches.Host
	queue      map[string]batches.Call // by id
	stragglers map[string]bool         // the ids of calls that are to go live
	scouted    atomic.Bool             // it has made a live call since its last replies came

	mostInWave  int
	offered     int      // the calls in its last wave
	overQuota   bool     // the account had no room for them
	inWave      bool     // it took part in the last wave, or tried to
	submitted   []string // the names of its batches there
	fruitless   int      // waves in a row
	lastFailure string
}

func newBatchedModel(m params.Model) *batchedModel {
	return &batchedModel{
		model: m, steps: map[string]*stepTrial{}, encoders: map[string]provider.Batches{},
		queue: map[string]batches.Call{}, stragglers: map[string]bool{}, mostInWave: math.MaxInt,
	}
}

func (m *batchedModel) stop(why error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped = cmp.Or(m.stopped, why)
}

func (m *batchedModel) whyStopped() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stopped
}

// isStraggler needs no lock, since the stragglers change only between passes.
func (m *batchedModel) isStraggler(id string) bool { return m.stragglers[id] }

func (m *batchedModel) body(host batches.Host, tokenField string, request llm.Request) (body json.RawMessage, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.encoders[tokenField] == nil {
		if m.encoders[tokenField], err = host.Connect(tokenField); err != nil {
			return nil, err
		}
	}
	payload, err := m.encoders[tokenField].Payload(request)
	if err != nil {
		return nil, err
	}
	return json.Marshal(payload)
}

func (m *batchedModel) enqueue(host batches.Host, call batches.Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.queue) == 0 {
		m.host = host
	}
	if host == m.host { // if an alias moves within a pass, the call waits for the next wave
		m.queue[call.ID] = call
	}
}

// learnFrom stops the model, or halves its next wave, if its batches in the last wave went badly.
// After a wave that passed, it tries a whole one again: a quota is often full only for a while, and a refusal costs only minutes.
func (m *batchedModel) learnFrom(wave []*batches.Collected) {
	m.inWave = false
	settled := 0
	for _, c := range wave {
		settled += c.Answered + len(c.Rejected)
		m.overQuota = m.overQuota || c.State == provider.OverQuota
		m.lastFailure = c.String()
		if c.Failure != "" {
			m.stop(ofModel(m.model, fmt.Errorf("%s: %s; %s", c, c.Failure, withoutBatches(m.model))))
		}
	}
	switch {
	case settled > 0:
		m.fruitless, m.mostInWave, m.overQuota = 0, math.MaxInt, false
		m.scouted.Store(false)
	case m.overQuota && m.offered > 1:
		m.mostInWave = m.offered / 2
	default:
		m.fruitless++
	}
	if m.fruitless >= mostFruitless {
		m.stop(ofModel(m.model, fmt.Errorf("%d waves in a row brought no reply: %s; run the same command later, or %s",
			m.fruitless, m.lastFailure, withoutBatches(m.model))))
	}
}

func (m *batchedModel) step(name string) *stepTrial {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.steps[name] == nil {
		m.steps[name] = &stepTrial{seen: map[string]bool{}}
	}
	return m.steps[name]
}

// A stepTrial is a model's first calls in a step. They go live until a Watch could no longer stop the model.
type stepTrial struct {
	turn sync.Mutex

	mu     sync.Mutex
	seen   map[string]bool // keys, since every pass replays the same calls
	usable int
}

func (s *stepTrial) see(result Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen[result.Key()] || len(s.seen) == repliesWatched {
		return
	}
	s.seen[result.Key()] = true
	if result.isUsable() {
		s.usable++
	}
}

func (s *stepTrial) isOver() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usable > repliesWatched-mostUnusable || len(s.seen) == repliesWatched
}
