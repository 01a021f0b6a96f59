package fakehost

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A host is one provider's rules.
type host struct {
	decode       func(path string, body []byte) (request, error)
	reject       func(request) (status int, body string) // 0 accepts
	encode       func(reply) (status int, body any)      // 0 is 200
	filterStatus int
	filterBody   string
	filterTokens int // that are billed
}

func failure(code, message string) string {
	return fmt.Sprintf(`{"error":{"type":"invalid_request_error","code":%q,"message":%q}}`, code, message)
}

func warm(q request) bool { return q.temperature != nil && *q.temperature != 1 }

// rejectAsGPT has the rules of a GPT model that can stop reasoning.
func rejectAsGPT(q request) (int, string) {
	switch {
	case q.oldField:
		return 400, failure("unsupported_parameter", "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case warm(q) && q.thinking != "off":
		return 400, failure("unsupported_value", "Unsupported value: 'temperature' does not support that with this model. Only the default (1) value is supported.")
	}
	return 0, ""
}

func rejectAsClaude(q request) (int, string) {
	switch {
	case warm(q):
		return 400, failure("", "`temperature` is deprecated for this model.")
	case q.thinking == "off" && !q.betweenTools, q.betweenTools && !strings.Contains(q.Model, "sonnet"):
		return 400, failure("", `This "thinking.type" is not supported for this model.`)
	case strings.Contains(q.schema, `"minimum"`), strings.Contains(q.schema, `"maxItems"`):
		return 400, failure("", "output_config.format.schema: bounds are not supported")
	}
	return 0, ""
}

// claude is Claude at a host that has a rule of its own.
func claude(decode func(string, []byte) (request, error), reject func(request) (int, string)) host {
	return host{
		decode: decode, encode: encodeMessage, reject: reject,
		filterStatus: 400, filterBody: failure("", "Output blocked by content filtering policy"),
	}
}

var claudeOnVertex = claude(decodeRawPredict, rejectAsClaude)

// This Gemini has no level below LOW, and none named MAX.
var gemini = host{
	decode: decodeGemini, encode: encodeGemini,
	filterStatus: 200, filterBody: `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"},"usageMetadata":{"promptTokenCount":9}}`, filterTokens: 9,
	reject: func(q request) (int, string) {
		if !slices.Contains([]string{"", "LOW", "MEDIUM", "HIGH", "XHIGH"}, q.thinking) {
			return 400, failure("", "Request contains an invalid argument.")
		}
		return 0, ""
	},
}

// compatible is a host of open models. It ends a whole reply with some finish reason, and has the reasoning in some field.
func compatible(finish, reasoningField string, reject func(request) (int, string)) host {
	return host{
		decode: decodeChat, reject: reject,
		filterStatus: 200, filterBody: `{"choices":[{"finish_reason":"content_filter","message":{"content":""}}]}`,
		encode: func(a reply) (int, any) {
			message := object{"content": a.text}
			if a.thought {
				message[reasoningField] = Thought
			}
			answer := completion(a, message, usageOfChat(a))
			if !a.cutOff {
				answer["choices"].([]object)[0]["finish_reason"] = finish
			}
			return 0, answer
		},
	}
}

// rejecting returns the rule of a host that rejects one kind of request.
func rejecting(matches func(request) bool, status int, message string) func(request) (int, string) {
	return func(q request) (int, string) {
		if matches(q) {
			return status, failure("", message)
		}
		return 0, ""
	}
}

func hasSchema(q request) bool { return q.schema != "" }

var hosts = map[string]host{
	"anthropic": claude(decodeMessages, rejectAsClaude),
	"foundry":   claude(decodeMessages, rejectAsClaude),
	"bedrock": claude(decodeMessages, func(q request) (int, string) {
		if hasSchema(q) {
			return 400, failure("", "output_config.format: Extra inputs are not permitted")
		}
		return rejectAsClaude(q)
	}),
	"gemini":   gemini,
	"vertex":   gemini,
	"deepseek": compatible("stop", "reasoning_content", rejecting(hasSchema, 400, "This response_format type is unavailable now")),
	"groq":     compatible("stop", "reasoning", rejecting(hasSchema, 400, "This model does not support response format `json_schema`.")),
	"mistral":  compatible("stop", "reasoning_content", rejecting(func(q request) bool { return q.seeded }, 422, "seed: Extra inputs are not permitted")),
	"together": compatible("eos", "reasoning", rejecting(func(q request) bool { return q.effort == "none" }, 400, "Invalid reasoning_effort")),
	"fireworks": compatible("stop", "reasoning_content",
		rejecting(func(q request) bool { return q.thinking == "off" }, 400, "Invalid reasoning effort: none")),
	"openai": {
		decode: decodeChat, reject: rejectAsGPT,
		filterStatus: 400, filterBody: failure("invalid_prompt", "Invalid prompt: your prompt was flagged."),
		encode: func(a reply) (int, any) {
			if a.cutOff {
				return 400, json.RawMessage(failure("", "Could not finish the message because max_tokens or model output limit was reached."))
			}
			return 0, completion(a, object{"content": a.text}, usageOfChat(a))
		},
	},
	"azure": {
		decode: decodeChat, filterStatus: 400, filterBody: failure("content_filter", "The response was filtered."),
		encode: func(a reply) (int, any) { return 0, completion(a, object{"content": a.text}, usageOfChat(a)) },
		reject: func(q request) (int, string) {
			switch {
			case q.thinking == "off":
				return 400, failure("unsupported_value", "Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
			case strings.Count(q.schema, `":{"type"`) > 100:
				return 400, failure("", "Invalid schema: too many properties")
			}
			return rejectAsGPT(q)
		},
	},
	"openrouter": {
		decode: decodeChat, filterStatus: 403, filterBody: `{"error":{"code":403,"message":"flagged","metadata":{"reasons":["violence"]}}}`,
		reject: func(q request) (int, string) {
			switch {
			case q.temperature != nil, q.seeded:
				return 404, `{"error":{"code":404,"message":"No endpoints found that can handle the requested parameters."}}`
			case q.thinking == "off":
				return 400, fmt.Sprintf(`{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":%q}}}`,
					failure("", "Reasoning is mandatory for this endpoint and cannot be disabled."))
			}
			return 0, ""
		},
		// Its reasoning is a chunk of the content, and is counted only in the total.
		encode: func(a reply) (int, any) {
			chunks := []object{{"type": "thinking", "thinking": []object{{"type": "text", "text": Thought}}}, {"type": "text", "text": a.text}}
			usage := usageOfChat(a)
			usage["completion_tokens"] = a.usage.Output - a.usage.Reasoning
			delete(usage, "completion_tokens_details")
			return 0, completion(a, object{"content": chunks}, usage)
		},
	},
	"xai": {
		decode: decodeChat, filterStatus: 403,
		filterBody: `{"code":"The caller does not have permission","error":"Content violates usage guidelines."}`,
		reject: func(q request) (int, string) {
			if q.thinking != "" {
				return 400, `{"code":"Client specified an invalid argument","error":"This model does not support parameter reasoningEffort."}`
			}
			return 0, ""
		},
		// Its reasoning is counted apart from the completion. Here it is also left in the text.
		encode: func(a reply) (int, any) {
			usage := usageOfChat(a)
			usage["completion_tokens"] = a.usage.Output - a.usage.Reasoning
			return 0, completion(a, object{"content": "[THINK]" + Thought + "[/THINK]" + a.text}, usage)
		},
	},
}
