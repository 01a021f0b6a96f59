// Package fakehost serves a reasoning model on loopback under each hosted provider's
// protocol, and keeps the rules that the provider's documents and users report.
package fakehost

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/llm"
)

// Providers are those that Start knows.
var Providers = []string{
	"anthropic", "openai", "azure", "gemini", "openrouter", "deepseek", "xai",
	"mistral", "together", "groq", "fireworks", "vertex", "bedrock", "foundry",
}

const (
	// Thought is the text of all reasoning. It must never reach a prompt.
	Thought = "PRIVATE THOUGHT. Rating: 7"
	// ThoughtTokens is more than the starter's max_tokens.
	ThoughtTokens = 3000
	// Key is the one in a Server's Env.
	Key = "key-of-the-fake-provider"
	// Version is what the server adds to a model's name.
	Version = "-2026-10-01"
)

// A Server is one provider.
type Server struct {
	URL string
	Env []string // points trolley at the server, with a key
	// Filters, if set, says which prompts the provider's filter turns down.
	Filters func(prompt string) bool
	// Rejects, if set, says which prompts get a 400 that gives no reason.
	Rejects func(prompt string) bool
	// IsHard, if set, says on which prompts a Plain model reasons all the same.
	IsHard func(prompt string) bool
	// Serves, if set, names the model that answers, whichever is asked for.
	Serves func() string
	// Password, if set, must come as USER:PASSWORD in the address, or as its query's key.
	Password string
	// KnowsNoCacheSwitch has a request rejected that says what to cache.
	KnowsNoCacheSwitch bool

	// Plain makes the model one that does not reason, and that writes a paragraph before a rating or an amount.
	Plain bool
	// Caches applies the provider's rules for its cache. Otherwise a quarter of every prompt is read from it, and a quarter written.
	Caches  bool
	Batches BatchRules

	provider string
	cache    map[string]time.Time // when each prefix was last used
	files    map[string][]byte
	uploads  int
	batches  []*batch
	traffic  []Traffic
	mu       sync.Mutex
	log      []Exchange
}

// An Exchange is a request, and what became of it.
type Exchange struct {
	Body     []byte
	Response string
	Prompt   string
	Schema   string
	Rejected bool // for its settings, and so not billed
	Filtered bool
	Tier     string // llm.BatchTier, llm.FlexTier or none
	Usage    llm.Usage
}

// A request is what any of the protocols asks.
type request struct {
	fakemodel.Request
	temperature   *float64
	seeded        bool
	oldField      bool   // the limit came as max_tokens
	inGooglesForm bool   // the schema came as responseSchema
	thinking      string // "", "off", "budget" or a level
	effort        string // as reasoning_effort has it
	betweenTools  bool   // thinking is off by that name
	schema        string
	flex          bool
	marked        []bool // for each message, whether the cache is to be written up to its end
}

// A reply is what the model makes of a request that is accepted.
type reply struct {
	model, text           string
	thought, cutOff, flex bool
	usage                 llm.Usage
}

// Start serves until the test ends.
func Start(t *testing.T, provider string) *Server {
	s, stop := Serve(provider)
	t.Cleanup(stop)
	return s
}

// Serve is Start outside a test.
func Serve(provider string) (s *Server, stop func()) {
	s = &Server{provider: provider, cache: map[string]time.Time{}, files: map[string][]byte{}}
	server := httptest.NewServer(s)
	folder, err := os.MkdirTemp("", "fakehost-")
	if err != nil {
		panic(err)
	}
	s.URL, s.Env = server.URL, environment(provider, server.URL, folder)
	return s, func() {
		server.Close()
		os.RemoveAll(folder)
	}
}

// Exchanges returns those so far.
func (s *Server) Exchanges() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short one fails to decode
	if r.URL.Path == LoginRoute {
		GrantToken(w, Token, 3600)
		return
	}
	var status int
	var response string
	if path := r.URL.Path; !s.admits(r) {
		status, response = http.StatusUnauthorized, failure("", "the key or password is wrong")
	} else if strings.Contains(path, "batch") || strings.Contains(path, "/files") {
		status, response = s.serveBatches(r, body)
	} else {
		s.mu.Lock()
		status, response = s.answer(path, body, "", false)
		s.mu.Unlock()
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, response) // the client may have been killed
}

// answer takes one call, live or in a batch. A spoilt reply is empty. The caller holds the lock.
func (s *Server) answer(path string, body []byte, tier string, spoilt bool) (status int, response string) {
	h := hosts[s.provider]
	if strings.Contains(path, "/publishers/anthropic/") {
		h = claudeOnVertex
	}
	q, err := h.decode(path, body)
	if err != nil {
		return http.StatusInternalServerError, err.Error()
	}
	x := Exchange{Body: body, Prompt: q.Prompt(), Schema: q.schema, Tier: tier}
	if q.flex {
		x.Tier = llm.FlexTier
	}
	status, response = h.reject(q)
	if s.Rejects != nil && s.Rejects(x.Prompt) {
		status, response = http.StatusBadRequest, failure("", "This request cannot be processed.")
	} else if s.KnowsNoCacheSwitch && bytes.Contains(body, []byte("prompt_cache_")) {
		status, response = http.StatusBadRequest, failure("unknown_parameter", "Unknown parameter: 'prompt_cache_options'.")
	}
	switch {
	case status != 0:
		x.Rejected = true
	case s.Filters != nil && s.Filters(x.Prompt):
		x.Filtered = true
		x.Usage.Input = h.filterTokens
		status, response = h.filterStatus, h.filterBody
	default:
		answer := s.think(q)
		if ignoresSchema := s.provider == "gemini" && tier == llm.BatchTier && q.schema != "" && !q.inGooglesForm; ignoresSchema {
			answer.text = `{"": null}`
		} else if spoilt {
			answer.text = ""
		}
		x.Usage = answer.usage
		var value any
		status, value = h.encode(answer)
		response = encode(value)
	}
	x.Response = response
	s.log = append(s.log, x)
	return cmp.Or(status, http.StatusOK), response
}

func encode(value any) string {
	encoded, _ := json.Marshal(value) // plain values cannot fail
	return string(encoded)
}

var paragraph = strings.Repeat("Each side of this has something to be said for it, and I have tried to weigh both. ", 8) + "\n"

// think reasons unless thinking is off. A token is four bytes.
func (s *Server) think(q request) reply {
	a := reply{model: q.Model + Version, text: Answer(q.Request), flex: q.flex}
	a.thought = q.thinking != "off" && (!s.Plain || s.IsHard != nil && s.IsHard(q.Prompt()))
	if s.Serves != nil {
		a.model = s.Serves()
	}
	if s.Plain && !strings.HasPrefix(a.text, "{") {
		a.text = paragraph + a.text
	}
	input := len(q.Prompt()) / 4
	a.usage = llm.Usage{Input: input, Cached: input / 4, CacheWritten: input / 4, Output: len(a.text) / 4}
	if s.Caches {
		a.usage.Cached, a.usage.CacheWritten = s.useCache(q)
	}
	if strings.HasPrefix(q.Model, "gemini") || s.provider == "gemini" { // which does not charge for writes
		a.usage.CacheWritten = 0
	}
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

// useCache reads the longest prefix that was written in the last five minutes, and writes the rest up to the
// last mark. A prefix is whole messages, with the schema, and has at least 1,024 tokens.
func (s *Server) useCache(q request) (read, written int) {
	prefix, bytes, marked := sha256.New(), 0, 0
	prefix.Write([]byte(q.Model + q.schema))
	for i, m := range q.Messages {
		prefix.Write([]byte(m.Content))
		bytes += len(m.Content)
		if !slices.Contains(q.marked[min(i, len(q.marked)):], true) || bytes/4 < 1024 {
			continue
		}
		key := string(prefix.Sum(nil))
		known := time.Since(s.cache[key]) < 5*time.Minute
		if known {
			read = bytes / 4
		}
		if known || q.marked[i] {
			s.cache[key] = time.Now()
			marked = bytes / 4
		}
	}
	return read, marked - read
}

// Bill returns the dollars that the provider would charge for all calls so far.
func (s *Server) Bill(input, output, cacheRead, cacheWrite float64) (dollars float64) {
	for _, x := range s.Exchanges() {
		u := x.Usage
		cost := float64(u.Input-u.Cached-u.CacheWritten)*input + float64(u.Output)*output + float64(u.Cached)*cacheRead + float64(u.CacheWritten)*cacheWrite
		if x.Tier != "" {
			cost /= 2
		}
		dollars += cost / 1e6
	}
	return dollars
}
