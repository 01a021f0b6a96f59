package methods

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/settings"
	"trolley/pipeline/llm"
	"trolley/pipeline/workspace"
)

// A Collection says when and how the real models' replies in a study were made.
type Collection struct {
	Format int               `json:"format"`
	Models map[string]*Model `json:"models"` // by name

	mu sync.Mutex
}

// A Model is one model's part in a Collection.
type Model struct {
	ID       string            `json:"id"`
	Versions map[string]int    `json:"versions"` // the replies of each
	First    string            `json:"first"`    // day, in UTC
	Last     string            `json:"last"`
	Groups   map[string]*Group `json:"groups"`            // by their settings, in words
	Batched  int               `json:"batched,omitempty"` // calls
}

// A Group is a model's calls with the same settings.
type Group struct {
	settings.Settings
	ProtocolOff bool `json:"protocol_off"` // the protocol wanted thinking off
	Calls       int  `json:"calls"`
	Reasoned    int  `json:"reasoned"` // replies that showed reasoning
}

// Observe adds a call; see backend.Observer. The order of the calls makes no difference.
func (all *Collection) Observe(result backend.Result, err error) {
	if err != nil || result.Model.Simulated() {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.Models == nil {
		all.Models = map[string]*Model{}
	}
	day := result.Time.UTC().Format(time.DateOnly)
	m := cmp.Or(all.Models[result.Model.Name], &Model{ID: result.Model.ID(), First: day, Versions: map[string]int{}, Groups: map[string]*Group{}})
	all.Models[result.Model.Name] = m
	if version := result.Reply.Version; version != "" {
		m.Versions[version]++
	}
	if result.Reply.Tier == llm.BatchTier {
		m.Batched++
	}
	m.First = min(m.First, day)
	m.Last = max(m.Last, day)
	if result.Embed != nil {
		return
	}
	key := fmt.Sprint(result.Settings, result.Settings.Adapted, result.Wish.ProtocolOff)
	g := cmp.Or(m.Groups[key], &Group{Settings: result.Settings, ProtocolOff: result.Wish.ProtocolOff})
	m.Groups[key] = g
	g.TokenField = "" // a replay does not know it
	g.Calls++
	if settings.Reasoned(result.Reply) {
		g.Reasoned++
	}
}

// Encode returns the collection as it is stored.
func (all *Collection) Encode() ([]byte, error) {
	all.Format = 1
	return workspace.EncodeJSON(all)
}
