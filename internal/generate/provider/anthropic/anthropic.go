// Package anthropic is the provider for Anthropic's Messages API.
package anthropic

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

var schemaLimits = provider.SchemaLimits{NoBounds: true, Unions: 16, FewSchemas: true}

// Provider implements llm.Provider.
type Provider struct {
	client *provider.Client
	host   provider.Host
}

// New returns a provider. The address and the key's variable may be empty. It makes no request.
func New(host provider.Host, baseURL, keyEnv string) (*Provider, error) {
	address := strings.TrimSuffix(strings.TrimRight(host.Address(baseURL), "/"), "/v1")
	client, err := host.Open(address, keyEnv, http.Header{"Anthropic-Version": {"2023-06-01"}})
	return &Provider{client, host}, err
}

type response struct {
	Model      string
	Error      any
	Content    []struct{ Type, Text, Thinking string }
	StopReason string `json:"stop_reason"`
	Usage      struct {
		Input        int `json:"input_tokens"`
		CacheRead    int `json:"cache_read_input_tokens"`
		CacheWritten int `json:"cache_creation_input_tokens"`
		Output       int `json:"output_tokens"`
		Details      struct {
			Thinking int `json:"thinking_tokens"`
		} `json:"output_tokens_details"`
	}
}

// Chat implements llm.Provider.
func (p *Provider) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	payload, err := p.payload(request)
	if err != nil {
		return llm.Reply{}, err
	}
	route := "v1/messages"
	if p.host.OnVertex {
		route = "publishers/anthropic/models/" + request.Model + ":rawPredict"
		payload["anthropic_version"] = "vertex-2023-10-16"
		delete(payload, "model")
	}
	var r response
	body, err := p.client.Call(ctx, route, payload, &r)
	return p.interpret(r, body, err)
}

// interpret takes what the client made of an answer, live or in a batch.
func (p *Provider) interpret(r response, body json.RawMessage, err error) (llm.Reply, error) {
	if err == nil && (r.Error != nil || r.Content == nil && r.StopReason == "") {
		err = provider.NoReply(body)
	}
	if reply, found := provider.ReplyIn(err); found {
		return reply, nil
	}
	if err != nil {
		return llm.Reply{}, p.client.WithRemedy(err)
	}
	return r.reply(body), nil
}

func (p *Provider) payload(request llm.Request) (map[string]any, error) {
	system, turns, err := request.Turns()
	s, output := request.Sampling, map[string]any{}
	payload := map[string]any{"model": request.Model, "messages": turns}
	if system != "" {
		payload["system"] = system
	}
	if request.Billing.CacheSystem {
		payload["system"] = cached(system)
	}
	if request.Billing.CacheConversation {
		payload["messages"] = withLastCached(turns)
	}
	s.Fill(payload, "max_tokens", "temperature", "top_p")
	switch {
	case s.ThinkingBudget > 0:
		payload["thinking"] = map[string]any{"type": "enabled", "budget_tokens": s.ThinkingBudget}
	case s.Thinking == "off" && provider.ThinksOnlyBetweenTools(request.Model):
		payload["thinking"] = map[string]any{"type": "between_tools"} // and it has none
	case s.Thinking == "off":
		payload["thinking"] = map[string]any{"type": "disabled"}
	case s.Thinking != "":
		payload["thinking"] = map[string]any{"type": "adaptive"}
		if s.Thinking != "on" {
			output["effort"] = s.Thinking
		}
	}
	if fitted := schemaLimits.Fit(request.Schema); fitted != nil && !p.host.NoSchema {
		output["format"] = map[string]any{"type": "json_schema", "schema": fitted}
	}
	if len(output) > 0 {
		payload["output_config"] = output
	}
	return payload, err
}

// cached returns a text as content up to whose end the prompt is written to the cache.
func cached(text string) []any {
	return []any{map[string]any{"type": "text", "text": text, "cache_control": map[string]string{"type": "ephemeral"}}}
}

func withLastCached(turns []llm.Message) (messages []any) {
	last := turns[len(turns)-1]
	for _, turn := range turns[:len(turns)-1] {
		messages = append(messages, turn)
	}
	return append(messages, map[string]any{"role": last.Role, "content": cached(last.Content)})
}

func (r response) reply(body json.RawMessage) llm.Reply {
	u := r.Usage
	reply := llm.Reply{
		Finish: r.StopReason, Version: r.Model, Body: body,
		Usage: llm.Usage{
			Input: u.Input + u.CacheRead + u.CacheWritten, Cached: u.CacheRead, CacheWritten: u.CacheWritten,
			Output: u.Output, Reasoning: u.Details.Thinking,
		},
	}
	for _, block := range r.Content {
		switch block.Type {
		case "text":
			reply.Text += block.Text
		case "thinking", "redacted_thinking":
			reply.Reasoning += block.Thinking
			reply.Thought = true
		}
	}
	reply.Ending, _ = provider.EndingOf(r.StopReason)
	return reply
}
