// Package openai is the provider for OpenAI's chat completions API, and for the
// servers that speak a dialect of it.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// Options say how to reach a server. Each may be empty.
type Options struct {
	Provider   string // by default openai
	BaseURL    string // by default the provider's variable, or its own address
	KeyEnv     string // by default the provider's variable, which other servers may do without
	TokenField string // by default what the server is known to obey

	Deployment, APIVersion string   // for Azure's dated API
	Upstreams              []string // for OpenRouter
}

// Provider implements llm.Provider.
type Provider struct {
	client  *provider.Client
	host    provider.Host
	dialect dialect
	options Options
	// noSchema is set for a host that has none, and once the model has turned one down as such.
	noSchema atomic.Bool
}

// New returns a provider. It makes no request.
func New(options Options) (*Provider, error) {
	options.Provider = cmp.Or(options.Provider, "openai")
	d, known := dialects[options.Provider]
	if !known {
		return nil, fmt.Errorf("unknown provider %q", options.Provider)
	}
	host := provider.HostOf(options.Provider, "")
	if options.Provider == "azure" {
		options.BaseURL = azureAddress(host.Address(options.BaseURL), options.Deployment, options.APIVersion)
	}
	client, err := host.Open(options.BaseURL, options.KeyEnv, http.Header{})
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(client.Hostname(), "api.openai.com") {
		d.tokenField = "max_completion_tokens"
	}
	p := &Provider{client: client, host: host, dialect: d, options: options}
	p.noSchema.Store(host.NoSchema)
	return p, nil
}

// tokenField returns the name of the cap on output. OpenAI's current models reject
// the older name, and some servers, such as Ollama, ignore the newer.
func (p *Provider) tokenField(model string) string {
	usual := "max_tokens"
	if provider.NeedsMaxCompletionTokens(model) {
		usual = "max_completion_tokens"
	}
	return cmp.Or(p.options.TokenField, p.dialect.tokenField, usual)
}

type response struct {
	Model   string
	Tier    string `json:"service_tier"`
	Error   any
	Choices []struct {
		Error        any
		FinishReason string `json:"finish_reason"`
		LogProbs     struct{ Content provider.LogProbs }
		Message      struct {
			Content            content
			Refusal, Reasoning string
			ReasoningContent   string                           `json:"reasoning_content"`
			ReasoningDetails   []struct{ Text, Summary string } `json:"reasoning_details"`
		}
	}
	Usage usage
}

// These finish reasons are the server's failure, and must not count as the model's.
var brokenOff = []string{"error", "abort", "aborted", "insufficient_system_resource"}

// Chat implements llm.Provider.
func (p *Provider) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	payload, err := p.payload(request)
	if err != nil {
		return llm.Reply{}, err
	}
	var r response
	body, err := p.client.Call(ctx, "chat/completions", payload, &r)
	if format, _ := payload["response_format"].(map[string]any); format["type"] == "json_schema" && takesNoSchema(err) {
		p.noSchema.Store(true)
		return p.Chat(ctx, request)
	}
	if reply, garbled := garbledOutput(err); garbled {
		return reply, nil
	}
	reply, err := p.interpret(r, body, err)
	// The context size is in no key, so a larger context would replay this as the model's own failure.
	if out := reply.Usage.Output; p.dialect.fillsContext && reply.Finish == "length" && out > 0 && out < request.Sampling.MaxTokens {
		return llm.Reply{}, errors.New("the reply ran out of room in the context; start the server with a larger one for each slot, or shorten the conversations")
	}
	return reply, err
}

// interpret takes what the client made of an answer, live or in a batch.
func (p *Provider) interpret(r response, body json.RawMessage, err error) (llm.Reply, error) {
	if err == nil && (r.Error != nil || len(r.Choices) == 0 || r.Choices[0].Error != nil ||
		slices.Contains(brokenOff, r.Choices[0].FinishReason)) {
		err = provider.NoReply(body)
	}
	if reply, found := provider.ReplyIn(err); found {
		return reply, nil
	}
	if err != nil {
		return llm.Reply{}, p.client.WithRemedy(err)
	}
	return p.reply(r, body), nil
}

var lacksSchemas = words.LazyPattern(`(?i)not support.{0,30}json_schema|json_schema.{0,30}not supported`)

// takesNoSchema reports whether an error says that the model can only be asked for some JSON object, as some at Groq can.
func takesNoSchema(err error) bool {
	status, ok := errors.AsType[*provider.StatusError](err)
	return ok && status.Code == http.StatusBadRequest && lacksSchemas().MatchString(status.Message)
}

// garbledOutput makes a failed reply of the error with which llama.cpp answers when
// the model wrote broken UTF-8. A retry has the same seed, and would fail for ever.
func garbledOutput(err error) (reply llm.Reply, garbled bool) {
	status, ok := errors.AsType[*provider.StatusError](err)
	if !ok || status.Code != http.StatusInternalServerError ||
		!strings.HasPrefix(status.Message, `"Failed to parse input at pos`) || !json.Valid([]byte(status.Body)) {
		return reply, false
	}
	return llm.Reply{Ending: llm.CutOff, Finish: "garbled", Body: json.RawMessage(status.Body)}, true
}

func (p *Provider) payload(request llm.Request) (map[string]any, error) {
	payload := map[string]any{"model": request.Model, "messages": request.Messages, "stream": false}
	s := request.Sampling
	if s.ThinkingBudget > 0 {
		return nil, llm.Unsupported(p.options.Provider, "thinking_budget", "set thinking in its place")
	}
	s.Fill(payload, p.tokenField(request.Model), "temperature", "top_p")
	if p.dialect.samplers != nil {
		p.dialect.samplers(payload, s)
	}
	if request.Seed != nil {
		payload[cmp.Or(p.dialect.seedField, "seed")] = *request.Seed
	}
	provider.AskForLogProbs(payload, request)
	maps.Copy(payload, p.dialect.always)
	limits := p.dialect.schema
	limits.FewSchemas = strings.Contains(request.Model, "claude")
	if fitted := limits.Fit(request.Schema); fitted != nil && !p.noSchema.Load() {
		payload["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": "answer", "strict": true, "schema": fitted},
		}
	} else if request.Schema != nil {
		payload["response_format"] = map[string]any{"type": "json_object"}
	}
	if p.options.Provider == "openrouter" {
		// Left to itself, it drops the settings that a host lacks, and the middle of long prompts.
		routing := map[string]any{"require_parameters": true}
		if len(p.options.Upstreams) > 0 {
			routing["only"], routing["allow_fallbacks"] = p.options.Upstreams, false
		}
		payload["provider"] = routing
		payload["plugins"] = []any{map[string]any{"id": "context-compression", "enabled": false}}
	}
	if request.Billing.Flex {
		payload["service_tier"] = llm.FlexTier
	}
	p.steerCache(payload, request)
	return payload, p.dialect.think(payload, s)
}

func (p *Provider) reply(r response, body json.RawMessage) llm.Reply {
	choice := r.Choices[0]
	details := ""
	for _, detail := range choice.Message.ReasoningDetails {
		details += detail.Text + detail.Summary
	}
	reply := llm.Reply{
		Text:      cmp.Or(choice.Message.Content.answer, choice.Message.Refusal),
		Reasoning: cmp.Or(choice.Message.Reasoning, choice.Message.ReasoningContent, details, choice.Message.Content.reasoning),
		Finish:    choice.FinishReason,
		Version:   r.Model,
		Tokens:    choice.LogProbs.Content.Tokens(),
		Body:      body,
		Usage:     r.Usage.tokens(p.dialect.reasoningApart),
	}
	if r.Tier == llm.FlexTier {
		reply.Tier = llm.FlexTier
	}
	reply.Ending, _ = provider.EndingOf(choice.FinishReason)
	if choice.Message.Refusal != "" {
		reply.Ending = llm.Refused
	}
	return reply
}
