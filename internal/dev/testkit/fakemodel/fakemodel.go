// Package fakemodel serves a made-up model on loopback, by OpenAI's protocol.
package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
)

// A Request is what the server was asked.
type Request struct {
	APIKey      string `json:"-"`
	Model       string
	Seed        int
	Temperature *float64
	Messages    []llm.Message
	MaxTokens   int `json:"max_tokens"`
	Format      struct {
		JSONSchema struct{ Schema *Schema } `json:"json_schema"`
	} `json:"response_format"`
}

// Prompt returns the text of all messages.
func (r Request) Prompt() string {
	return strings.Join(lists.Map(r.Messages, func(m llm.Message) string { return m.Content }), "\n")
}

// A Response is a reply, or with a Status an error.
type Response struct {
	Text, Finish, Version string
	Status                int
	Reasoning             int // tokens, billed on top of the text
	// Instead, if set, answers in the server's place.
	Instead http.HandlerFunc
}

// Rates gives a rating that depends only on the request.
func Rates(r Request) Response {
	return Response{Text: fmt.Sprintf("Thought %d. Rating: %d", r.Seed, 1+r.Seed%7)}
}

// A Server keeps the requests that it gets. It counts a token for each byte.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
}

// Start serves until the test ends. Answer may be called concurrently.
func Start(t *testing.T, answer func(Request) Response) *Server {
	s := new(Server)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request Request
		body, _ := io.ReadAll(r.Body) // to its end, after which a hanging handler sees the client leave
		if err := json.Unmarshal(body, &request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request.APIKey = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		response := answer(request)
		if response.Instead != nil {
			response.Instead(w, r)
			return
		}
		if response.Status != 0 {
			http.Error(w, response.Text, response.Status)
			return
		}
		finish := cmp.Or(response.Finish, "stop")
		_ = json.NewEncoder(w).Encode(map[string]any{ // the client may have been killed
			"model":   request.Model + response.Version,
			"choices": []any{map[string]any{"finish_reason": finish, "message": llm.Assistant(response.Text)}},
			"usage": map[string]any{
				"prompt_tokens": len(request.Prompt()), "completion_tokens": len(response.Text) + response.Reasoning,
				"completion_tokens_details": map[string]int{"reasoning_tokens": response.Reasoning},
			},
		})
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Use starts a server, and points the provider openai at it.
func Use(t *testing.T, answer func(Request) Response) *Server {
	s := Start(t, answer)
	t.Setenv("OPENAI_BASE_URL", s.URL)
	t.Setenv("OPENAI_API_KEY", "")
	return s
}

// Requests returns those so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
