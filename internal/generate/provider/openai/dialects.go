package openai

import (
	"net/url"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// A dialect is how one provider departs from OpenAI's protocol.
type dialect struct {
	tokenField string
	seedField  string // by default seed
	schema     provider.SchemaLimits
	// reasoningApart says that completion_tokens leaves out the reasoning.
	reasoningApart bool
	// fillsContext says that a full context ends a reply as max_tokens does.
	fillsContext bool
	// steersCache says that it takes OpenAI's switches for the prompt cache.
	steersCache bool
	// always is added to every payload.
	always map[string]any
	// think adds the thinking settings to a payload, or refuses them.
	think func(payload map[string]any, s llm.Sampling) error
	// samplers adds those of a local server to a payload. It is nil for a hosted one.
	samplers func(payload map[string]any, s llm.Sampling)
}

var (
	strict = provider.SchemaLimits{Properties: 5000, Depth: 10, EnumValues: 1000}
	// For hosts whose keywords are not documented, or depend on the model.
	cautious = provider.SchemaLimits{NoBounds: true, Properties: 5000, Depth: 10, EnumValues: 1000}
	onAzure  = provider.SchemaLimits{NoBounds: true, Properties: 100, Depth: 5, EnumValues: 1000}
)

// A host that does not say otherwise lowers max_tokens to fit its context, and the journal would not show it.
var neverLowered = map[string]any{"context_length_exceeded_behavior": "error"}

var dialects = map[string]dialect{
	"openai": {schema: strict, steersCache: true, think: byEffort},
	"azure":  {tokenField: "max_completion_tokens", schema: onAzure, steersCache: true, think: byEffort},
	// OpenRouter's require_parameters looks for the name max_tokens among the parameters that a host lists.
	"openrouter": {tokenField: "max_tokens", schema: cautious, think: asOpenRouter},
	"deepseek":   {think: asDeepSeek},
	"xai":        {schema: cautious, reasoningApart: true, think: byEffort},
	"mistral":    {seedField: "random_seed", schema: cautious, think: byEffort},
	"together":   {schema: cautious, always: neverLowered, think: asTogether},
	"groq":       {tokenField: "max_completion_tokens", schema: cautious, think: byEffort},
	"fireworks":  {schema: cautious, always: neverLowered, think: byEffort},
	"vllm":       {think: asVLLM, samplers: samplersOfVLLM},
	"llamacpp":   {fillsContext: true, think: asLlamaCpp, samplers: samplersOfLlamaCpp},
}

// azureAddress completes a resource's endpoint: to the undated API, or with a
// version to the deployment's own path.
func azureAddress(endpoint, deployment, version string) string {
	base, err := url.Parse(strings.TrimRight(endpoint, "/"))
	if err != nil || base.Host == "" || strings.Contains(base.Path, "/deployments/") {
		return endpoint
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/v1"), "/openai")
	if version == "" {
		return base.JoinPath("openai/v1").String()
	}
	base.RawQuery = url.Values{"api-version": {version}}.Encode()
	return base.JoinPath("openai/deployments", deployment).String()
}

func effort(s llm.Sampling) string {
	switch s.Thinking {
	case "off":
		return "none"
	case "on":
		return "medium"
	}
	return s.Thinking
}

func isLevel(s llm.Sampling) bool {
	return s.Thinking != "" && s.Thinking != "off" && s.Thinking != "on"
}

func byEffort(payload map[string]any, s llm.Sampling) error {
	if s.Thinking != "" {
		payload["reasoning_effort"] = effort(s)
	}
	return nil
}

func asOpenRouter(payload map[string]any, s llm.Sampling) error {
	if s.Thinking != "" {
		payload["reasoning"] = map[string]any{"effort": effort(s)}
	}
	return nil
}

func asTogether(payload map[string]any, s llm.Sampling) error {
	if isLevel(s) {
		payload["reasoning_effort"] = s.Thinking
	} else if s.Thinking != "" {
		payload["reasoning"] = map[string]any{"enabled": s.Thinking == "on"}
	}
	return nil
}

func asDeepSeek(payload map[string]any, s llm.Sampling) error {
	switch {
	case s.Thinking == "medium":
		return llm.Unsupported("deepseek", "thinking: medium", `set thinking to "off", "on", "low", "high" or "max"`)
	case s.Thinking != "off" && (s.Temperature != nil || s.TopP != nil):
		// The server would take them, and ignore them.
		return llm.Unsupported("deepseek", "temperature or top_p while it thinks, as it does by default",
			`set thinking to "off", or give the model omit: [temperature, top_p]`)
	case s.Thinking == "off":
		payload["thinking"] = map[string]any{"type": "disabled"}
	case s.Thinking != "":
		payload["thinking"] = map[string]any{"type": "enabled"}
	}
	if isLevel(s) {
		payload["reasoning_effort"] = s.Thinking
	}
	return nil
}

// byTemplate sets the switch under both names that chat templates know it by.
func byTemplate(payload map[string]any, s llm.Sampling) {
	if on := s.Thinking != "off"; s.Thinking != "" {
		payload["chat_template_kwargs"] = map[string]any{"enable_thinking": on, "thinking": on}
	}
}

func asVLLM(payload map[string]any, s llm.Sampling) error {
	byTemplate(payload, s)
	if isLevel(s) {
		payload["reasoning_effort"] = s.Thinking
	}
	return nil
}

func asLlamaCpp(payload map[string]any, s llm.Sampling) error {
	byTemplate(payload, s)
	if isLevel(s) {
		return llm.Unsupported("llamacpp", "thinking: "+s.Thinking, `set thinking to "on" or "off"`)
	}
	return nil
}

func samplersOfVLLM(payload map[string]any, s llm.Sampling) {
	s.FillLocal(payload, nil)
	if s.RepeatPenalty != nil {
		delete(payload, "repeat_penalty")
		payload["repetition_penalty"] = *s.RepeatPenalty
	}
	if s.TopK != nil && *s.TopK == 0 {
		payload["top_k"] = -1 // its earlier releases reject 0, and all take this
	}
}

func samplersOfLlamaCpp(payload map[string]any, s llm.Sampling) {
	s.FillLocal(payload, map[string]any{
		"typical_p": 1, "top_n_sigma": -1, "xtc_probability": 0, "dry_multiplier": 0, "mirostat": 0, "dynatemp_range": 0, "adaptive_target": -1,
	})
}
