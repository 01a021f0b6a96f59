package connect

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

func TestErrorsOfCurrentModels(t *testing.T) {
	relayed := func(code int, raw string) string {
		return fmt.Sprintf(`{"error":{"code":%d,"message":"Provider returned error","metadata":{"raw":%q}}}`, code, raw)
	}
	for _, c := range []struct {
		provider   string
		status     int
		body, want string
	}{
		{"openai", 400, `{"error":{"code":"invalid_prompt","message":"flagged"}}`, "reply refused"},
		{"anthropic", 400, `{"error":{"message":"Output blocked by content filtering policy"}}`, "reply refused"},
		{"xai", 403, `Content violates usage guidelines`, "reply refused"},
		{"openrouter", 400, relayed(400, `{"error":{"code":"invalid_prompt"}}`), "reply refused"},
		{"openrouter", 403, `{"error":{"code":403,"metadata":{"reasons":[]}}}`, "a key that may use"},
		{"openai", 400, `{"error":{"message":"Could not finish: max_tokens or model output limit was reached."}}`, "reply cut-off"},
		{"gemini", 200, `{"candidates":[{"finishReason":"PUP_LIMITED_DISABLED"}]}`, "stop: the account is disabled"},
		{"openai", 429, `{"error":{"message":"Request too large for m on tokens per min"}}`, "lower the model's max_tokens"},
		{"openrouter", 404, `{"error":{"message":"No endpoints found that can handle the requested parameters."}}`, "no host of this model takes"},
		{"openrouter", 400, relayed(400, `{"error":{"message":"the true reason"}}`), `400 Bad Request: "the true reason"`},
		{"openrouter", 400, `{"error":{"message":"Provider returned error","metadata":{"raw":{"error":{"message":"as an object"}}}}}`, `"as an object"`},
		{"openrouter", 400, relayed(400, `{"error":{"message":"Grammar compilation rate limit exceeded"}}`), "throttled true, unbilled true"},
	} {
		reply, err := newExchange(c.provider).serve(t, respond(c.status, c.body))
		if got := verdict(reply, err); !strings.Contains(got, c.want) || err == nil && !json.Valid(reply.Body) {
			t.Errorf("%s, %s: %s, want %s", c.provider, c.body, got, c.want)
		}
	}
}

func TestRequestsToCurrentModels(t *testing.T) {
	for _, c := range []struct{ provider, model, thinking, want string }{
		{"openai", "gpt-5.6", "", `"max_completion_tokens":50`},
		{"openai", "us.openai.gpt-6-sol", "", `"max_completion_tokens":50`},
		{"openai", "o3-mini", "", `"max_completion_tokens":50`},
		{"openai", "gpt-oss:20b", "", `"max_tokens":50`},
		{"deepseek", "deepseek-v4-pro", "max", `"reasoning_effort":"max"`},
		{"gemini", "gemini-2.5-flash", "off", `{"thinkingBudget":0}`},
		{"gemini", "gemini-3.6-flash", "on", `{"includeThoughts":true,"thinkingLevel":"MEDIUM"}`},
	} {
		x := newExchange(c.provider)
		x.model.Model, x.model.Sampling = c.model, llm.Sampling{MaxTokens: 50, Thinking: c.thinking}
		if _, err := x.serve(t, respond(200, protocols[c.provider].whole)); err != nil || !strings.Contains(x.sent, c.want) {
			t.Errorf("%s was sent %s, want %s: %v", c.model, x.sent, c.want, err)
		}
	}
}

func TestChunksAndTokensThatOnlyTheTotalShows(t *testing.T) {
	reply, err := newExchange("openai").serve(t, respond(200, `{"choices":[{"finish_reason":"stop","message":{"content":[
		{"type":"thinking","thinking":[{"type":"text","text":"Rating: 7"}]},{"type":"text","text":"Rating: 2"}]}}],
		"usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":905,"prompt_tokens_details":{"cached_tokens":10,"cache_write_tokens":80}}}`))
	usage := llm.Usage{Input: 100, Output: 805, Reasoning: 800, Cached: 10, CacheWritten: 80}
	if err != nil || reply.Text != "Rating: 2" || reply.Reasoning != "Rating: 7" || reply.Usage != usage {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestAzureGetsNoSchemaBeyondItsLimits(t *testing.T) {
	wide, deep := map[string]any{}, `{"type":"string"}`
	for i := range 101 {
		wide[fmt.Sprint(i)] = map[string]any{"type": "string"}
	}
	properties, _ := json.Marshal(wide)
	for range 6 {
		deep = `{"type":"object","properties":{"a":` + deep + `}}`
	}
	for _, large := range []string{`{"type":"object","properties":` + string(properties) + `}`, deep} {
		for provider, want := range map[string]string{"azure": `"json_object"`, "openai": `"json_schema"`} {
			x := newExchange(provider)
			x.schema = large
			if _, err := x.serve(t, respond(200, protocols[provider].whole)); err != nil || !strings.Contains(x.sent, want) {
				t.Errorf("%s was not sent %s: %v", provider, want, err)
			}
		}
	}
}

func TestChoicesAmongPostsShareASchema(t *testing.T) {
	for given, want := range map[string]string{`[7,4,5]`: `{}`, `[4,7]`: `{}`, `["b","a"]`: `{"enum":["b","a"]}`} {
		if got := (provider.SchemaLimits{FewSchemas: true}).Fit([]byte(`{"enum":` + given + `}`)); string(got) != want {
			t.Errorf("%s gives %s", given, got)
		}
	}
}
