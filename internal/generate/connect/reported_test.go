package connect

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// These tests hold the clients to what the providers' SDKs and users report.

func TestReportedEndingsAndErrors(t *testing.T) {
	failure := func(code, message string) string {
		return fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message)
	}
	for _, c := range []struct {
		provider   string
		status     int
		body, want string
	}{
		{"openai", 400, failure("bio_policy", "No."), "reply refused"},
		{"openai", 400, failure("cyber_policy", "No."), "reply refused"},
		{"openai", 400, failure("content_policy_violation", "No."), "reply refused"},
		{"openai", 403, failure("misalignment_policy_violation", "No."), "reply refused"},
		{"openai", 200, failure("bio_policy", "No."), "reply refused"},
		{"gemini", 200, protocols["gemini"].ending("ESCALATION"), "reply refused"},
		{"gemini", 200, protocols["gemini"].ending("MODEL_ARMOR"), "reply refused"},
		{"anthropic", 200, protocols["anthropic"].ending("schema_enforcement_failed"), "reply invalid"},
		{"openai", 200, protocols["openai"].ending("eos"), "reply complete"},
		{"openai", 404, failure("", "This model is only supported in v1/responses and not in v1/chat/completions."), "only through OpenAI's Responses API"},
		{"openai", 404, failure("", "This is not a chat model and thus not supported in the v1/chat/completions endpoint."), "choose another model"},
		{"openai", 400, failure("", "Flex is not available for this model."), "service_tier: default"},
	} {
		if got := verdict(newExchange(c.provider).serve(t, respond(c.status, c.body))); !strings.Contains(got, c.want) {
			t.Errorf("%s, %s: %s, want %s", c.provider, c.body, got, c.want)
		}
	}
}

func TestReportedSwitchesForThinking(t *testing.T) {
	for _, c := range []struct{ provider, model, thinking, want string }{
		{"anthropic", "claude-sonnet-5-5", "off", `"thinking":{"type":"between_tools"}`},
		{"anthropic", "claude-sonnet-5", "off", `"thinking":{"type":"disabled"}`},
		{"anthropic", "claude-sonnet-5-20260601", "off", `"thinking":{"type":"disabled"}`},
		{"anthropic", "claude-sonnet-4-5-20250929", "off", `"thinking":{"type":"disabled"}`},
		{"gemini", "gemini-4-neon", "max", `"thinkingLevel":"XHIGH"`},
	} {
		x := newExchange(c.provider)
		x.model.Model, x.model.Sampling.Thinking = c.model, c.thinking
		if _, err := x.serve(t, respond(200, protocols[c.provider].whole)); err != nil || !strings.Contains(x.sent, c.want) {
			t.Errorf("%s was sent %s, want %s: %v", c.model, x.sent, c.want, err)
		}
	}
}

func TestAGatewaysWritesToTheCacheAreCounted(t *testing.T) {
	for _, counts := range []string{
		`"prompt_tokens":100,"total_tokens":105,"cache_creation_input_tokens":80,"cache_read_input_tokens":10`,
		`"prompt_tokens":100,"total_tokens":105,"prompt_tokens_details":{"cached_tokens":10,"cache_creation_tokens":80}`,
		`"prompt_tokens":20,"total_tokens":25,"cache_creation_input_tokens":80,"prompt_tokens_details":{"cached_tokens":10}`,
	} {
		body := `{"choices":[{"finish_reason":"stop","message":{"content":"A"}}],"usage":{"completion_tokens":5,` + counts + `}}`
		reply, err := newExchange("openai").serve(t, respond(200, body))
		if want := (llm.Usage{Input: 100, Output: 5, Cached: 10, CacheWritten: 80}); err != nil || reply.Usage != want {
			t.Errorf("%s: %+v, %v", counts, reply.Usage, err)
		}
	}
}

func TestClaudeThroughOpenRouterIsToldWhatToCache(t *testing.T) {
	for model, want := range map[string]int{"anthropic/claude-haiku-4.5": 2, "deepseek/deepseek-v4-pro": 0} {
		x := newExchange("openrouter")
		x.model.Model, x.billing = model, llm.Billing{SteersCache: true, CacheSystem: true, CacheConversation: true}
		_, err := x.serve(t, respond(200, protocols["openrouter"].whole))
		if marks := strings.Count(x.sent, `"cache_control":{"type":"ephemeral"}`); err != nil || marks != want {
			t.Errorf("%s was sent %s: %v", model, x.sent, err)
		}
	}
}

func TestALlamaCppThatIsNotFoundNamesBothPorts(t *testing.T) {
	server := httptest.NewServer(nil)
	provider, err := To(params.Model{Provider: "llamacpp", BaseURL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	server.Close()
	if _, err := provider.Chat(t.Context(), llm.Request{}); err == nil || !strings.Contains(err.Error(), "9931") {
		t.Error(err)
	}
}
