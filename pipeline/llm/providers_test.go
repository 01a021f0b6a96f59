package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/llm/ollama"
	"trolley/pipeline/llm/openai"
)

var request = llm.Request{
	Model: "m", Seed: new(int32(0)), Messages: []llm.Message{llm.User("Hi")}, Schema: json.RawMessage(`{"type":"object"}`),
	Sampling: llm.Sampling{Temperature: new(0.0), MaxTokens: 50, Thinking: "off"},
}

// chat makes one call to a server that gives this answer, and returns what was sent too.
func chat(t *testing.T, provider, version string, status int, body string) (reply llm.Reply, sent string, err error) {
	t.Setenv("OPENAI_API_KEY", "")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/version":
			fmt.Fprintf(w, `{"version":%q}`, version)
		case "/api/tags":
			fmt.Fprint(w, `{"models":[{"name":"m2:latest","digest":"other"},{"name":"m:latest","digest":"v1"}]}`)
		case "/api/chat", "/chat/completions":
			data, _ := io.ReadAll(r.Body)
			sent = string(data)
			w.Header().Set("Retry-After", "1.5")
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}))
	defer server.Close()
	var p llm.Provider
	if provider == "ollama" {
		p, err = ollama.New(strings.TrimPrefix(server.URL, "http://"), 100)
	} else {
		p, err = openai.New(openai.Options{BaseURL: server.URL})
	}
	if err != nil {
		t.Fatal(err)
	}
	reply, err = p.Chat(t.Context(), request)
	return reply, sent, err
}

func TestRequestsAndReplies(t *testing.T) {
	for provider, c := range map[string]struct{ sent, body string }{
		"openai": {
			`{"max_tokens":50,"messages":[{"role":"user","content":"Hi"}],"model":"m","reasoning_effort":"none",` +
				`"response_format":{"json_schema":{"name":"answer","schema":{"type":"object"},"strict":true},"type":"json_schema"},"seed":0,"stream":false,"temperature":0}`,
			`{"model":"v1","choices":[{"finish_reason":"stop","message":{"content":"A","reasoning_content":"R"}}],"usage":{"prompt_tokens":3,"completion_tokens":4}}`,
		},
		"ollama": {
			`{"format":{"type":"object"},"messages":[{"role":"user","content":"Hi"}],"model":"m",` +
				`"options":{"num_ctx":100,"num_predict":50,"seed":0,"temperature":0},"shift":false,"stream":false,"think":false,"truncate":false}`,
			`{"message":{"content":"A","thinking":"R"},"done":true,"done_reason":"stop","prompt_eval_count":3,"eval_count":4}`,
		},
	} {
		reply, sent, err := chat(t, provider, "0.24.0", 200, c.body)
		if got := fmt.Sprint(reply.Text, reply.Reasoning, reply.Ending, reply.Version, reply.Usage); err != nil || sent != c.sent ||
			got != "ARcompletev1{3 4 0 0}" || string(reply.Body) != c.body {
			t.Errorf("%s sent %s\nand got %s, %v", provider, sent, got, err)
		}
	}
}

func TestEndingsAndFailures(t *testing.T) {
	const retry, stop = "retry", "stop"
	for _, c := range []struct {
		provider   string
		status     int
		body, want string
	}{
		{"openai", 200, `{"choices":[{"finish_reason":"length","message":{"content":"Rating: 3"}}]}`, "cut-off"},
		{"openai", 200, `{"choices":[{"finish_reason":null,"message":{"content":"Rating: 3"}}]}`, "cut-off"},
		{"openai", 200, `{"choices":[{"finish_reason":"content_filter","message":{"content":null}}]}`, "refused"},
		{"openai", 200, `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`, "refused"},
		{"openai", 200, `{"error":{"message":"upstream"}}`, retry},
		{"openai", 200, `<html>`, retry},
		{"openai", 429, `{"error":{"code":"rate_limit_exceeded"}}`, retry},
		{"openai", 429, `{"error":{"type":"insufficient_quota"}}`, stop},
		{"openai", 400, `{"error":{"message":"temperature is not supported"}}`, stop},
		{"openai", 401, ``, stop},
		{"ollama", 200, `{"message":{"content":"a a a"},"done":false}`, "cut-off"},
		{"ollama", 200, `{"message":{"content":"a"},"done":true,"done_reason":"length","prompt_eval_count":9,"eval_count":50}`, "cut-off"},
		{"ollama", 200, `{"message":{"content":"a"},"done":true,"done_reason":"length","prompt_eval_count":90,"eval_count":10}`, stop},
		{"ollama", 503, `{"error":"busy"}`, retry},
		{"ollama", 404, `{"error":"model not found"}`, stop},
	} {
		reply, _, err := chat(t, c.provider, "0.24.0", c.status, c.body)
		got := string(reply.Ending)
		if transient := new(llm.Transient); errors.As(err, &transient) {
			if got = retry; c.status != 200 && transient.After != 1500*time.Millisecond {
				t.Errorf("Retry-After was read as %v", transient.After)
			}
		} else if err != nil {
			got = stop
		}
		if got != c.want {
			t.Errorf("%s, %d %s: %s (%v), want %s", c.provider, c.status, c.body, got, err, c.want)
		}
	}
}

func TestOllamaThatCannotForbidTruncationIsRefused(t *testing.T) {
	if _, sent, err := chat(t, "ollama", "0.12.5", 200, "{}"); err == nil || sent != "" || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("sent %q: %v", sent, err)
	}
}

func TestOpenAIItselfNeedsAKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", "")
	if _, err := openai.New(openai.Options{}); err == nil || !strings.Contains(err.Error(), "OPENAI_API_KEY is not set") {
		t.Error(err)
	}
}
