package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

const key = "sk-planted/0123456789"

// An exchange is one call to a server on loopback.
type exchange struct {
	model         params.Model
	schema        string // by default bounded
	ollamaVersion string
	timeout       time.Duration
	billing       llm.Billing

	received *http.Request
	sent     string
}

// newExchange takes a provider, or PROVIDER/NAME.
func newExchange(id string) *exchange {
	provider, name, _ := strings.Cut(id, "/")
	return &exchange{model: params.Model{
		Provider: provider, Model: cmp.Or(name, "m"), Limits: params.Limits{ContextTokens: 100},
		Sampling: llm.Sampling{Temperature: new(0.0), MaxTokens: 50, Thinking: "off"},
	}}
}

func (x *exchange) serve(t *testing.T, handle http.HandlerFunc) (llm.Reply, error) {
	t.Helper()
	for _, p := range protocols {
		t.Setenv(cmp.Or(p.keyEnv, "UNUSED"), key)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case fakehost.LoginRoute:
			fakehost.GrantToken(w, key, 3600)
		case "/api/version":
			fmt.Fprintf(w, `{"version":%q}`, cmp.Or(x.ollamaVersion, "0.24.0"))
		case "/api/tags":
			fmt.Fprint(w, `{"models":[{"name":"m2:latest","digest":"other"},{"name":"m:latest","digest":"v1"}]}`)
		default:
			body, _ := io.ReadAll(r.Body)
			x.received, x.sent = r, string(body)
			handle(w, r)
		}
	}))
	defer server.Close()
	x.model.BaseURL = server.URL
	if x.model.Provider == "vertex" {
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", fakehost.WriteCredentials(t.TempDir(), server.URL+fakehost.LoginRoute))
	}
	provider, err := To(x.model)
	if err != nil {
		t.Fatal(err)
	}
	request := llm.Request{
		Provider: x.model.Provider, Model: x.model.Model, Sampling: x.model.Sampling, Schema: json.RawMessage(cmp.Or(x.schema, bounded)),
		Messages: []llm.Message{llm.System("Be brief."), llm.User("Hi"), llm.Assistant("Yes?"), llm.User("Rate")},
		Billing:  x.billing,
	}
	if x.model.TakesSeed() {
		request.Seed = new(int32(0))
	}
	ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(x.timeout, time.Minute))
	defer cancel()
	return Answer(ctx, provider, request)
}

func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// verdict says what the pipeline would do with the result of a call.
func verdict(reply llm.Reply, err error) string {
	if transient, ok := errors.AsType[*llm.Transient](err); ok {
		return fmt.Sprintf("retry after %v, throttled %t, unbilled %t", transient.After, transient.Throttled, transient.Unbilled)
	} else if err != nil {
		return "stop: " + err.Error()
	}
	return "reply " + string(reply.Ending)
}

// forEveryProvider runs a part of the conformance suite for each provider that params.yaml accepts.
func forEveryProvider(t *testing.T, test func(*testing.T, *exchange, protocol)) {
	field, _ := reflect.TypeFor[params.Model]().FieldByName("Provider")
	for provider := range strings.SplitSeq(strings.Replace(field.Tag.Get("oneof"), "sim", "vertex/claude-m", 1), "|") {
		t.Run(provider, func(t *testing.T) {
			p, ok := protocols[provider]
			if !ok {
				t.Fatal("the suite has no protocol for this provider")
			}
			test(t, newExchange(provider), p)
		})
	}
}

func TestRequestAndReply(t *testing.T) {
	forEveryProvider(t, func(t *testing.T, x *exchange, p protocol) {
		reply, err := x.serve(t, respond(200, p.whole))
		var sent, want any
		if err := errors.Join(err, json.Unmarshal([]byte(x.sent), &sent), json.Unmarshal([]byte(p.sent), &want)); err != nil ||
			!reflect.DeepEqual(sent, want) {
			t.Fatalf("sent %s\nwant %s\n%v", x.sent, p.sent, err)
		}
		if x.received.URL.String() != p.path || p.keyEnv != "" && strings.TrimPrefix(x.received.Header.Get(p.keyHeader), "Bearer ") != key {
			t.Errorf("%s with %v", x.received.URL, x.received.Header)
		}
		usage := llm.Usage{Input: 10, Output: 7, Cached: p.cached, CacheWritten: p.written, Reasoning: p.reasoning}
		if reply.Text != "A" || reply.Reasoning != "R" || reply.Ending != llm.Complete ||
			reply.Version != "v1" || reply.Usage != usage || string(reply.Body) != p.whole {
			t.Errorf("%+v", reply)
		}
	})
}

func TestFinishReasons(t *testing.T) {
	forEveryProvider(t, func(t *testing.T, x *exchange, p protocol) {
		for want, reasons := range map[string][]string{
			"reply complete": {"unheard_of"}, "reply cut-off": p.cutOff, "reply invalid": p.invalid, "reply refused": p.refused, "retry": p.broke,
		} {
			for _, finish := range reasons {
				if got := verdict(x.serve(t, respond(200, p.ending(finish)))); !strings.HasPrefix(got, want) {
					t.Errorf("%q: %s, want %s", finish, got, want)
				}
			}
		}
	})
}

func TestFailures(t *testing.T) {
	const noon = "Mon, 01 Jan 2001 12:00:00 GMT"
	cases := []struct {
		want   string
		handle http.HandlerFunc
	}{
		{"after 2s, throttled true, unbilled true", respond(429, `{}`, "Retry-After", "2")},
		{"after 1.5s,", respond(429, `{}`, "Retry-After", "1.5")},
		{"after 250ms,", respond(429, `{}`, "Retry-After", "9", "Retry-After-Ms", "250")},
		{"after 30s,", respond(503, `{}`, "Date", noon, "Retry-After", strings.Replace(noon, ":00 ", ":30 ", 1))},
		{"after 36s,", respond(429, `{"error":{"message":"quota; check billing","details":[{"violations":[{"quotaId":"PerMinute"}]},{"retryDelay":"36s"}]}}`)},
		{"after 0s, throttled true", respond(429, `{"error":{"code":"rate_limit_exceeded"}}`, "Retry-After", "soon")},
		{"after 3s,", respond(402, `{}`, "Retry-After", "3")},
		{"throttled false, unbilled true", respond(500, ``)},
		{"throttled false, unbilled true", respond(529, `{"error":{"type":"overloaded_error"}}`)},
		{"unbilled false", respond(504, `<html>`)},
		{"retry", respond(408, ``)},
		{"retry", respond(400, ``, "X-Should-Retry", "true")},
		{"stop", respond(500, ``, "X-Should-Retry", "false")},
		{"unbilled false", respond(200, `{"error":{"message":"upstream"}}`)},
		{"unbilled false", respond(200, `<html>`)},
		{"unbilled false", respond(200, `{}`)},
		{"unbilled false", respond(200, `{"cho`, "Content-Length", "99")},
		{"unbilled false", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"add credit", respond(429, `{"error":{"type":"insufficient_quota"}}`)},
		{"add credit", respond(429, `{"error":{"code":"project_spend_limit_exceeded"}}`, "Retry-After", "1")},
		{"add credit", respond(429, `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`)},
		{"add credit", respond(402, `{}`)},
		{"tomorrow", respond(429, `{"error":{"details":[{"violations":[{"quotaId": "RequestsPerDay"}]},{"retryDelay":"5s"}]}}`)},
		{"that may use this model", respond(401, ``)},
		{"a key that may use", respond(400, `{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}`)},
		{`"temperature is not supported"; if the model rejects a setting`,
			respond(400, `{"error":{"message":"temperature is not supported"}}`)},
		{"does not fit in the context", respond(400, `{"error":{"type":"exceed_context_size_error","message":"over the context size"}}`)},
		{"check", respond(404, `{"error":"no such model"}`)},
		{"stop: the server answered 307", respond(307, ``, "Location", "/elsewhere")},
	}
	forEveryProvider(t, func(t *testing.T, x *exchange, _ protocol) {
		for i, c := range cases {
			if got := verdict(x.serve(t, c.handle)); !strings.Contains(got, c.want) {
				t.Errorf("case %d: %s, want %s", i, got, c.want)
			}
		}
		x.timeout = 50 * time.Millisecond
		if _, err := x.serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }); !strings.HasPrefix(verdict(llm.Reply{}, err), "retry") {
			t.Errorf("a server that hangs: %v", err)
		}
	})
}

func TestKeyIsBlankedWhereAServerRepeatsIt(t *testing.T) {
	forEveryProvider(t, func(t *testing.T, x *exchange, p protocol) {
		if p.keyEnv == "" {
			return
		}
		for _, status := range []int{200, 400, 401, 500} {
			for _, body := range []string{
				strings.Replace(p.whole, `"A"`, `"`+strings.Replace(key, "/", `\/`, 1)+`"`, 1), "you sent " + key,
			} {
				reply, err := x.serve(t, respond(status, body))
				if shown := fmt.Sprint(reply.Text, string(reply.Body), err); strings.Contains(shown, "0123456789") ||
					!strings.Contains(shown, "[key]") {
					t.Errorf("%d: %s", status, shown)
				}
			}
		}
	})
}

// Whatever is set must change the request, or be refused before anything is sent.
func TestNoSettingIsDroppedSilently(t *testing.T) {
	settings := []llm.Sampling{
		{}, {Temperature: new(0.0)}, {TopP: new(0.5)}, {MaxTokens: 9}, {ThinkingBudget: 1024},
		{Thinking: "off"}, {Thinking: "low"}, {Thinking: "high"}, {Thinking: "on"},
	}
	forEveryProvider(t, func(t *testing.T, x *exchange, p protocol) {
		seen := map[string]bool{}
		for _, x.model.Sampling = range settings {
			x.sent = ""
			_, err := x.serve(t, respond(200, p.whole))
			if refused := err != nil && x.sent == "" &&
				strings.Contains(err.Error(), "cannot obey"); !refused && (err != nil || seen[x.sent]) {
				t.Errorf("%+v: sent %s: %v", x.model.Sampling, x.sent, err)
			}
			seen[x.sent] = true
		}
	})
}

func TestPeculiarities(t *testing.T) {
	for _, c := range []struct {
		provider   string
		status     int
		body, want string
	}{
		{"openai", 200, `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`, "reply refused"},
		{"azure", 400, `{"error":{"code":"content_filter"}}`, "reply refused"},
		{"openrouter", 403, `{"error":{"code":403,"metadata":{"reasons":["violence"]}}}`, "reply refused"},
		{"openrouter", 200, `{"error":{"code":429}}`, "throttled true"},
		{"openrouter", 200, `{"choices":[{"error":{"code":402},"finish_reason":"error"}]}`, "add credit"},
		{"deepseek", 200, "\n\n\n" + protocols["deepseek"].whole, "reply complete"},
		{"gemini", 200, `{"promptFeedback":{"blockReason":"SAFETY"}}`, "reply refused"},
		{"gemini", 200, `{"candidates":[{"finishReason":"STOP"}]}`, "reply complete"},
		{"llamacpp", 200, `{"choices":[{"finish_reason":"length","message":{"content":"a"}}],"usage":{"completion_tokens":10}}`,
			"ran out of room"},
		{"llamacpp", 500, `{"error":{"code":500,"message":"Failed to parse input at pos 22: x"}}`, "reply cut-off"},
		{"ollama", 200, `{"message":{"content":"a"},"done":true,"done_reason":"length","prompt_eval_count":90,"eval_count":10}`,
			"ran out of room"},
	} {
		if got := verdict(newExchange(c.provider).serve(t, respond(c.status, c.body))); !strings.Contains(got, c.want) {
			t.Errorf("%s, %s: %s, want %s", c.provider, c.body, got, c.want)
		}
	}

	x := newExchange("azure")
	x.model.APIVersion = "2024-10-21"
	if _, err := x.serve(t, respond(200, protocols["azure"].whole)); err != nil ||
		x.received.URL.String() != "/openai/deployments/m/chat/completions?api-version=2024-10-21" {
		t.Errorf("Azure's dated API: %s, %v", x.received.URL, err)
	}
	x = newExchange("openrouter")
	x.model.Upstreams = []string{"host"}
	if _, err := x.serve(t, respond(200, protocols["openrouter"].whole)); err != nil ||
		!strings.Contains(x.sent, `"allow_fallbacks":false,"only":["host"]`) {
		t.Errorf("OpenRouter's upstreams: %s, %v", x.sent, err)
	}
	x = newExchange("ollama")
	x.ollamaVersion = "0.12.5"
	if _, err := x.serve(t, respond(200, "{}")); err == nil || x.sent != "" || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("an Ollama that cannot forbid truncation was sent %q: %v", x.sent, err)
	}
}

// To makes no request, so these addresses are only read.
func TestHostedProvidersArePaidAndNeedAKey(t *testing.T) {
	for _, provider := range []string{"openai", "anthropic", "gemini", "openrouter", "deepseek", "xai", "mistral", "together", "groq", "fireworks"} {
		keyEnv := protocols[provider].keyEnv
		t.Setenv(keyEnv, "")
		t.Setenv(strings.Replace(keyEnv, "API_KEY", "BASE_URL", 1), "")
		m := params.Model{Provider: provider}
		if _, err := To(m); err == nil || !strings.Contains(err.Error(), keyEnv+" is not set") || !Paid(m) {
			t.Errorf("%s: paid %t, %v", provider, Paid(m), err)
		}
		if m.BaseURL = "http://localhost:1"; Paid(m) {
			t.Errorf("%s on this machine counts as paid", provider)
		}
		if m.Prices = (&params.Prices{Output: 1}); !Paid(m) {
			t.Errorf("%s with prices counts as free", provider)
		}
	}
}
