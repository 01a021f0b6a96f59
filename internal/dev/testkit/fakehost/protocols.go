package fakehost

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

type object = map[string]any

// level names the ways of turning thinking off alike.
func level(name string) string {
	if name == "none" || name == "disabled" || name == "MINIMAL" || name == "between_tools" {
		return "off"
	}
	return name
}

// A turn's content is a string, or blocks of which the last may be marked for the cache.
type turn struct {
	Role    string
	Content json.RawMessage
}

func (q *request) addTurns(turns ...turn) {
	for _, t := range turns {
		var blocks []struct {
			Text       string
			Anthropics any `json:"cache_control"`
			OpenAIs    any `json:"prompt_cache_breakpoint"`
		}
		text, marked := "", false
		_, _ = json.Unmarshal(t.Content, &text), json.Unmarshal(t.Content, &blocks) // at most one fits
		for _, block := range blocks {
			text, marked = text+block.Text, block.Anthropics != nil || block.OpenAIs != nil
		}
		q.Messages = append(q.Messages, llm.Message{Role: t.Role, Content: text})
		q.marked = append(q.marked, marked)
	}
}

func decodeChat(_ string, body []byte) (q request, err error) {
	var r struct {
		Model       string
		Messages    []turn
		Tier        string                `json:"service_tier"`
		Cache       struct{ Mode string } `json:"prompt_cache_options"`
		Temperature *float64
		Seed        *int
		Old         int    `json:"max_tokens"`
		New         int    `json:"max_completion_tokens"`
		Effort      string `json:"reasoning_effort"`
		Reasoning   struct {
			Effort  string
			Enabled *bool
		}
		Thinking struct{ Type string }
		Format   struct {
			JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
		} `json:"response_format"`
	}
	err = json.Unmarshal(body, &r)
	q = request{
		temperature: r.Temperature, seeded: r.Seed != nil, oldField: r.Old > 0,
		thinking: level(cmp.Or(r.Effort, r.Reasoning.Effort, r.Thinking.Type)), schema: string(r.Format.JSONSchema.Schema),
	}
	q.Model, q.MaxTokens, q.Seed, q.flex = r.Model, r.Old+r.New, *cmp.Or(r.Seed, new(0)), r.Tier == "flex"
	q.addTurns(r.Messages...)
	q.effort = r.Effort
	if enabled := r.Reasoning.Enabled; enabled != nil && !*enabled {
		q.thinking = "off"
	}
	if r.Cache.Mode != "explicit" && err == nil && !strings.Contains(r.Model, "claude") { // Claude caches only what is marked
		q.marked[len(q.marked)-1] = true
	}
	return q, err
}

func usageOfChat(a reply) object {
	u := a.usage
	return object{
		"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
		"prompt_tokens_details":     object{"cached_tokens": u.Cached, "cache_write_tokens": u.CacheWritten},
		"completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
}

func completion(a reply, message, usage object) object {
	message["role"], message["refusal"] = "assistant", nil
	choice := object{"index": 0, "finish_reason": words.Either(a.cutOff, "length", "stop"), "message": message, "logprobs": nil}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": a.model,
		"choices": []object{choice}, "usage": usage, "service_tier": words.Either(a.flex, "flex", "default"),
	}
}

func decodeMessages(_ string, body []byte) (q request, err error) {
	var r struct {
		Model       string
		System      json.RawMessage
		Messages    []turn
		Temperature *float64
		MaxTokens   int `json:"max_tokens"`
		Thinking    struct{ Type string }
		Output      struct {
			Format struct{ Schema json.RawMessage }
		} `json:"output_config"`
	}
	err = json.Unmarshal(body, &r)
	q = request{temperature: r.Temperature, thinking: level(r.Thinking.Type), schema: string(r.Output.Format.Schema)}
	q.Model, q.MaxTokens, q.betweenTools = r.Model, r.MaxTokens, r.Thinking.Type == "between_tools"
	q.addTurns(append([]turn{{"system", r.System}}, r.Messages...)...)
	return q, err
}

// decodeRawPredict takes the model from the route, as Vertex does.
func decodeRawPredict(route string, body []byte) (request, error) {
	q, err := decodeMessages(route, body)
	name, found := strings.CutSuffix(path.Base(route), ":rawPredict")
	if !found || q.Model != "" || !bytes.Contains(body, []byte(`"anthropic_version":"vertex-2023-10-16"`)) {
		return q, errors.New("the route must name the model, and the body the version")
	}
	q.Model = name
	return q, err
}

// encodeMessage shows the reasoning neither as text nor as a count.
func encodeMessage(a reply) (int, any) {
	u := a.usage
	return 0, object{
		"model": a.model, "stop_reason": words.Either(a.cutOff, "max_tokens", "end_turn"),
		"content": []object{{"type": "thinking", "thinking": ""}, {"type": "text", "text": a.text}},
		"usage": object{
			"input_tokens": u.Input - u.Cached - u.CacheWritten, "output_tokens": u.Output,
			"cache_read_input_tokens": u.Cached, "cache_creation_input_tokens": u.CacheWritten,
		},
	}
}

var notGoogles = regexp.MustCompile(`"additionalProperties"|"\$schema"|"type":(\[|"[a-z])|"enum":\[\d`)

func decodeGemini(route string, body []byte) (q request, err error) {
	type content struct{ Parts []struct{ Text string } }
	var r struct {
		ServiceTier       string
		SystemInstruction content
		Contents          []content
		GenerationConfig  struct {
			MaxOutputTokens, Seed              int
			ResponseJSONSchema, ResponseSchema json.RawMessage
			ThinkingConfig                     struct {
				ThinkingLevel  string
				ThinkingBudget *int
			}
		}
	}
	err = json.Unmarshal(body, &r)
	config := r.GenerationConfig
	q = request{schema: string(config.ResponseJSONSchema), thinking: level(config.ThinkingConfig.ThinkingLevel), flex: r.ServiceTier == "flex"}
	if config.ResponseSchema != nil {
		q.schema, q.inGooglesForm = string(config.ResponseSchema), true
		if foreign := notGoogles.FindString(q.schema); foreign != "" {
			err = errors.New("response_schema cannot have " + foreign)
		}
	}
	if config.ThinkingConfig.ThinkingBudget != nil {
		q.thinking = "budget"
	}
	q.Model, q.MaxTokens, q.Seed = strings.Split(path.Base(route), ":")[0], config.MaxOutputTokens, config.Seed
	for _, turn := range append([]content{r.SystemInstruction}, r.Contents...) {
		for _, part := range turn.Parts {
			q.Messages = append(q.Messages, llm.User(part.Text))
		}
	}
	return q, err
}

func encodeGemini(a reply) (int, any) {
	u := a.usage
	parts := []object{{"text": a.text}}
	if a.thought {
		parts = slices.Insert(parts, 0, object{"text": Thought, "thought": true})
	}
	candidate := object{
		"finishReason": words.Either(a.cutOff, "MAX_TOKENS", "STOP"),
		"content":      object{"parts": parts},
	}
	return 0, object{"modelVersion": a.model, "candidates": []object{candidate}, "usageMetadata": object{
		"promptTokenCount": u.Input, "cachedContentTokenCount": u.Cached, "totalTokenCount": u.Input + u.Output,
		"candidatesTokenCount": u.Output - u.Reasoning, "thoughtsTokenCount": u.Reasoning, "serviceTier": words.Either(a.flex, "flex", "standard"),
	}}
}
