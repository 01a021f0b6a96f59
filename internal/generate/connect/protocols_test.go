package connect

import (
	"fmt"
	"maps"
	"strings"
)

// A protocol is what one provider must be sent, and how its server speaks.
type protocol struct {
	keyEnv, keyHeader, path string
	sent                    string // for the suite's request
	// whole says "A" after reasoning "R", as version v1, for 10 tokens in and 7 out.
	whole                           string
	cached, written, reasoning      int
	ending                          func(finish string) string
	cutOff, refused, invalid, broke []string // finish reasons; broke is the server's own failure
}

const (
	chatMessages = `"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Hi"},{"role":"assistant","content":"Yes?"},{"role":"user","content":"Rate"}]`
	bounded      = `{"type":"object","properties":{"n":{"type":"integer","minimum":1},"minimum":{"type":"string"}}}`
	unbounded    = `{"type":"object","properties":{"n":{"type":"integer"},"minimum":{"type":"string"}}}`
	byTemplate   = `"chat_template_kwargs":{"enable_thinking":false,"thinking":false}`
	usualUsage   = `"completion_tokens":7,"total_tokens":17,"prompt_tokens_details":{"cached_tokens":4},"completion_tokens_details":{"reasoning_tokens":5}`
)

func enforcing(schema string) string {
	return `"response_format":{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":` + schema + `}}`
}

func chatCompletions(keyEnv, reasoning, usage string, sent ...string) protocol {
	return protocol{
		keyEnv: keyEnv, keyHeader: "Authorization", path: "/chat/completions",
		sent:   `{"model":"m","stream":false,"temperature":0,` + chatMessages + `,` + strings.Join(sent, ",") + `}`,
		whole:  `{"model":"v1","choices":[{"finish_reason":"stop","message":{"content":"A",` + reasoning + `}}],"usage":{"prompt_tokens":10,` + usage + `}}`,
		cached: 4, reasoning: 5,
		ending: func(finish string) string {
			return fmt.Sprintf(`{"choices":[{"finish_reason":%q,"message":{"content":"3"}}],"usage":{"completion_tokens":50}}`, finish)
		},
		cutOff: []string{"length", "model_length", "repetition"}, invalid: []string{"tool_calls"}, refused: []string{"content_filter"},
		broke: []string{"error", "abort", "insufficient_system_resource"},
	}
}

var protocols = map[string]protocol{
	"openai": chatCompletions("OPENAI_API_KEY", `"reasoning":"R"`, usualUsage,
		`"max_tokens":50,"seed":0,"reasoning_effort":"none"`, enforcing(bounded)),
	"azure": func() protocol {
		p := chatCompletions("AZURE_OPENAI_API_KEY", `"reasoning":"R"`, usualUsage,
			`"max_completion_tokens":50,"seed":0,"reasoning_effort":"none"`, enforcing(unbounded))
		p.keyHeader, p.path = "Api-Key", "/openai/v1/chat/completions"
		return p
	}(),
	"openrouter": chatCompletions("OPENROUTER_API_KEY", `"reasoning_details":[{"text":"R"}]`, usualUsage, enforcing(unbounded),
		`"max_tokens":50,"seed":0,"reasoning":{"effort":"none"},"provider":{"require_parameters":true},"plugins":[{"id":"context-compression","enabled":false}]`),
	"deepseek": chatCompletions("DEEPSEEK_API_KEY", `"reasoning_content":"R"`,
		`"completion_tokens":7,"prompt_cache_hit_tokens":4,"completion_tokens_details":{"reasoning_tokens":5}`,
		`"max_tokens":50,"thinking":{"type":"disabled"},"response_format":{"type":"json_object"}`),
	"xai": chatCompletions("XAI_API_KEY", `"reasoning_content":"R"`, strings.Replace(usualUsage, ":7,", ":2,", 1),
		`"max_tokens":50,"seed":0,"reasoning_effort":"none"`, enforcing(unbounded)),
	"mistral": chatCompletions("MISTRAL_API_KEY", `"reasoning":"R"`, usualUsage,
		`"max_tokens":50,"random_seed":0,"reasoning_effort":"none"`, enforcing(unbounded)),
	"together": chatCompletions("TOGETHER_API_KEY", `"reasoning":"R"`, usualUsage,
		`"max_tokens":50,"seed":0,"reasoning":{"enabled":false},"context_length_exceeded_behavior":"error"`, enforcing(unbounded)),
	"groq": chatCompletions("GROQ_API_KEY", `"reasoning":"R"`, usualUsage,
		`"max_completion_tokens":50,"seed":0,"reasoning_effort":"none"`, enforcing(unbounded)),
	"fireworks": chatCompletions("FIREWORKS_API_KEY", `"reasoning_content":"R"`, usualUsage,
		`"max_tokens":50,"seed":0,"reasoning_effort":"none","context_length_exceeded_behavior":"error"`, enforcing(unbounded)),
	"vllm": chatCompletions("VLLM_API_KEY", `"reasoning":"R"`, usualUsage, `"max_tokens":50,"seed":0`, byTemplate, enforcing(bounded)),
	"llamacpp": chatCompletions("LLAMA_API_KEY", `"reasoning_content":"R"`,
		usualUsage, `"max_tokens":50,"seed":0`, byTemplate, enforcing(bounded)),
	"anthropic": {
		keyEnv: "ANTHROPIC_API_KEY", keyHeader: "X-Api-Key", path: "/v1/messages",
		sent: `{"model":"m","max_tokens":50,"temperature":0,"system":"Be brief.","thinking":{"type":"disabled"},
			"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Yes?"},{"role":"user","content":"Rate"}],
			"output_config":{"format":{"type":"json_schema","schema":` + unbounded + `}}}`,
		whole: `{"model":"v1","stop_reason":"end_turn","content":[{"type":"thinking","thinking":"R"},{"type":"redacted_thinking"},{"type":"text","text":"A"}],` +
			`"usage":{"input_tokens":5,"cache_read_input_tokens":4,"cache_creation_input_tokens":1,"output_tokens":7,"output_tokens_details":{"thinking_tokens":5}}}`,
		cached: 4, written: 1, reasoning: 5,
		ending: func(finish string) string { return fmt.Sprintf(`{"stop_reason":%q,"content":[]}`, finish) },
		cutOff: []string{"max_tokens", "model_context_window_exceeded", "pause_turn"}, invalid: []string{"tool_use"}, refused: []string{"refusal"},
	},
	"gemini": {
		keyEnv: "GEMINI_API_KEY", keyHeader: "X-Goog-Api-Key", path: "/v1beta/models/m:generateContent",
		sent: `{"systemInstruction":{"parts":[{"text":"Be brief."}]},
			"contents":[{"role":"user","parts":[{"text":"Hi"}]},{"role":"model","parts":[{"text":"Yes?"}]},{"role":"user","parts":[{"text":"Rate"}]}],
			"generationConfig":{"maxOutputTokens":50,"temperature":0,"seed":0,"thinkingConfig":{"includeThoughts":true,"thinkingLevel":"MINIMAL"},
			"responseMimeType":"application/json","responseJsonSchema":` + bounded + `}}`,
		whole: `{"modelVersion":"v1","candidates":[{"finishReason":"STOP","content":{"parts":[{"text":"R","thought":true},{"text":"A"}]}}],` +
			`"usageMetadata":{"promptTokenCount":10,"cachedContentTokenCount":4,"candidatesTokenCount":2,"thoughtsTokenCount":5}}`,
		cached: 4, reasoning: 5,
		ending: func(finish string) string { return fmt.Sprintf(`{"candidates":[{"finishReason":%q}]}`, finish) },
		cutOff: []string{"MAX_TOKENS", "CONTINUATION", ""}, invalid: []string{"OTHER"},
		refused: []string{"SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE"},
	},
	"ollama": {
		path: "/api/chat",
		sent: `{"model":"m",` + chatMessages + `,"format":` + bounded + `,"options":{"num_ctx":100,"num_predict":50,"seed":0,"temperature":0},
			"shift":false,"stream":false,"think":false,"truncate":false}`,
		whole: `{"message":{"content":"A","thinking":"R"},"done":true,"done_reason":"stop","prompt_eval_count":10,"eval_count":7}`,
		ending: func(finish string) string {
			return fmt.Sprintf(`{"message":{"content":"3"},"done":%t,"done_reason":%q,"eval_count":50}`, finish != "", finish)
		},
		cutOff: []string{"length", ""}, broke: []string{"load"},
	},
}

// The clouds speak the protocols of the models' makers, with small changes.
func init() {
	foundry, bedrock, claude, gemini := protocols["anthropic"], protocols["anthropic"], protocols["anthropic"], protocols["gemini"]
	foundry.keyEnv = "ANTHROPIC_FOUNDRY_API_KEY"
	bedrock.keyEnv, bedrock.keyHeader = "AWS_BEARER_TOKEN_BEDROCK", "Authorization"
	bedrock.sent = bedrock.sent[:strings.LastIndex(bedrock.sent, "],")] + "]}"
	claude.keyEnv, claude.keyHeader, claude.path = loggedIn, "Authorization", "/publishers/anthropic/models/claude-m:rawPredict"
	claude.sent = strings.Replace(claude.sent, `"model":"m"`, `"anthropic_version":"vertex-2023-10-16"`, 1)
	gemini.keyEnv, gemini.keyHeader, gemini.path = loggedIn, "Authorization", "/publishers/google/models/m:generateContent"
	maps.Copy(protocols, map[string]protocol{"foundry": foundry, "bedrock": bedrock, "vertex/claude-m": claude, "vertex": gemini})
}

// loggedIn stands for the key's variable where a login hands out the key.
const loggedIn = "UNUSED"
