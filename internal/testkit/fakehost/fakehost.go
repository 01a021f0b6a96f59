// Package fakehost serves a reasoning model on loopback under each hosted provider's
// protocol, and keeps the rules that the provider's documents and users report.
package fakehost

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"trolley/internal/testkit/fakemodel"
	"trolley/pipeline/llm"
)

// Providers are those that Start knows.
var Providers = []string{"anthropic", "openai", "azure", "gemini", "openrouter", "deepseek", "xai"}

const (
	// Thought is the text of all reasoning. It must never reach a prompt.
	Thought = "PRIVATE THOUGHT. Rating: 7"
	// ThoughtTokens is more than the starter's max_tokens.
	ThoughtTokens = 3000
	// Version is what the server adds to a model's name.
	Version = "-2026-10-01"
)

// A Server is one provider.
type Server struct {
	Env []string // points trolley at the server, with a key
	// Filters, if set, says which prompts the provider's filter turns down.
	Filters func(prompt string) bool

	provider string
	mu       sync.Mutex
	log      []Exchange
}

// An Exchange is a request, and what became of it.
type Exchange struct {
	Body     []byte
	Prompt   string
	Schema   string
	Rejected bool // for its settings, and so not billed
	Filtered bool
	Usage    llm.Usage
}

// A request is what any of the protocols asks.
type request struct {
	fakemodel.Request
	temperature *float64
	seeded      bool
	oldField    bool   // the limit came as max_tokens
	thinking    string // "", "off", "budget" or a level
	schema      string
}

// A reply is what the model makes of a request that is accepted.
type reply struct {
	model, text     string
	thought, cutOff bool
	usage           llm.Usage
}

// Start serves until the test ends.
func Start(t *testing.T, provider string) *Server {
	s := &Server{provider: provider}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	prefix := strings.ToUpper(provider)
	s.Env = []string{prefix + "_BASE_URL=" + server.URL, prefix + "_API_KEY=key-of-the-fake-provider"}
	if provider == "azure" {
		s.Env = []string{"AZURE_OPENAI_ENDPOINT=" + server.URL, "AZURE_OPENAI_API_KEY=key-of-the-fake-provider"}
	}
	return s
}

// Exchanges returns those so far.
func (s *Server) Exchanges() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short one fails to decode
	h := hosts[s.provider]
	q, err := h.decode(r.URL.Path, body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	x := Exchange{Body: body, Prompt: q.Prompt(), Schema: q.schema}
	status, response := h.reject(q)
	switch {
	case status != 0:
		x.Rejected = true
	case s.Filters != nil && s.Filters(x.Prompt):
		x.Filtered = true
		status, response = h.filterStatus, h.filterBody
	default:
		answer := think(q)
		x.Usage = answer.usage
		var value any
		status, value = h.encode(answer)
		encoded, _ := json.Marshal(value) // plain values cannot fail
		response = string(encoded)
	}
	s.mu.Lock()
	s.log = append(s.log, x)
	s.mu.Unlock()
	w.WriteHeader(cmp.Or(status, http.StatusOK))
	_, _ = io.WriteString(w, response) // the client may have been killed
}

// think reasons unless thinking is off. A quarter of every prompt is read from the cache, and a quarter written to it.
func think(q request) reply {
	a := reply{model: q.Model + Version, text: Answer(q.Request), thought: q.thinking != "off"}
	input := len(q.Prompt()) / 4
	a.usage = llm.Usage{Input: input, Cached: input / 4, CacheWritten: input / 4, Output: len(a.text) / 4}
	if a.thought {
		a.usage.Reasoning = ThoughtTokens
		a.usage.Output += ThoughtTokens
	}
	if a.usage.Output > q.MaxTokens {
		a.text, a.cutOff = "", true
		a.usage.Output, a.usage.Reasoning = q.MaxTokens, q.MaxTokens
	}
	return a
}
