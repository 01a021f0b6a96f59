// Package gemini is the provider for Google's Gemini API.
package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Provider implements llm.Provider.
type Provider struct {
	client *provider.Client
	host   provider.Host
}

var versioned = regexp.MustCompile(`/v\d\w*$`)

// New returns a provider. The address and the key's variable may be empty. It makes no request.
func New(host provider.Host, baseURL, keyEnv string) (*Provider, error) {
	address, err := url.Parse(strings.TrimRight(host.Address(baseURL), "/"))
	if err == nil && !host.OnVertex && !versioned.MatchString(address.Path) {
		baseURL = address.JoinPath("v1beta").String()
	}
	client, err := host.Open(baseURL, keyEnv, http.Header{})
	return &Provider{client, host}, err
}

type content struct {
	Role  string `json:"role,omitempty"`
	Parts []part `json:"parts"`
}

type part struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought,omitempty"`
}

type response struct {
	ModelVersion string
	Error        any
	Candidates   []struct {
		Content      content
		FinishReason string
	}
	PromptFeedback struct{ BlockReason string }
	UsageMetadata  struct {
		PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount, TotalTokenCount int
		ServiceTier                                                                                          string
	}
}

// Chat implements llm.Provider.
func (p *Provider) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	payload, err := payload(request)
	if err != nil {
		return llm.Reply{}, err
	}
	route := routeOf(request.Model, "generateContent")
	if p.host.OnVertex {
		route = "publishers/google/" + route
	}
	var r response
	body, err := p.client.Call(ctx, route, payload, &r)
	return p.interpret(r, body, err)
}

func routeOf(model, action string) string {
	return "models/" + strings.TrimPrefix(model, "models/") + ":" + action
}

// interpret takes what the client made of an answer, live or in a batch.
func (p *Provider) interpret(r response, body json.RawMessage, err error) (llm.Reply, error) {
	if err == nil && (r.Error != nil || len(r.Candidates) == 0 && r.PromptFeedback.BlockReason == "") {
		err = provider.NoReply(body)
	}
	if err != nil {
		return llm.Reply{}, p.client.WithRemedy(err)
	}
	reply := r.reply(body)
	if reply.Finish == "PUP_LIMITED_DISABLED" {
		return llm.Reply{}, errors.New("the account is disabled under Google's policy on prohibited use (PUP_LIMITED_DISABLED); " +
			"have it restored, or set another key")
	}
	return reply, nil
}

func payload(request llm.Request) (map[string]any, error) {
	system, turns, err := request.Turns()
	contents := make([]content, len(turns))
	for i, turn := range turns {
		contents[i] = content{"user", []part{{Text: turn.Content}}}
		if turn.Role == "assistant" {
			contents[i].Role = "model"
		}
	}
	payload := map[string]any{"contents": contents, "generationConfig": generationConfig(request)}
	if system != "" {
		payload["systemInstruction"] = content{Parts: []part{{Text: system}}}
	}
	if request.Billing.Flex {
		payload["serviceTier"] = llm.FlexTier
	}
	return payload, err
}

func generationConfig(request llm.Request) map[string]any {
	s, config := request.Sampling, map[string]any{}
	s.Fill(config, "maxOutputTokens", "temperature", "topP")
	if request.Seed != nil {
		config["seed"] = *request.Seed
	}
	if request.Schema != nil {
		config["responseMimeType"], config["responseJsonSchema"] = "application/json", request.Schema
	}
	// A budget and a level together are rejected, and newer models may reject any budget.
	switch old := provider.TakesThinkingBudget(request.Model); {
	case s.ThinkingBudget > 0:
		config["thinkingConfig"] = map[string]any{"includeThoughts": true, "thinkingBudget": s.ThinkingBudget}
	case s.Thinking == "off" && old:
		config["thinkingConfig"] = map[string]any{"thinkingBudget": 0}
	case s.Thinking == "on" && old:
		config["thinkingConfig"] = map[string]any{"includeThoughts": true, "thinkingBudget": -1} // the model decides how much
	case s.Thinking != "":
		level := cmp.Or(map[string]string{"off": "minimal", "on": "medium", "max": "xhigh"}[s.Thinking], s.Thinking)
		config["thinkingConfig"] = map[string]any{"includeThoughts": true, "thinkingLevel": strings.ToUpper(level)}
	}
	return config
}

func (r response) reply(body json.RawMessage) llm.Reply {
	u := r.UsageMetadata
	reply := llm.Reply{
		Ending: llm.Refused, Finish: r.PromptFeedback.BlockReason, Version: r.ModelVersion, Body: body,
		Usage: llm.Usage{
			Input: u.PromptTokenCount, Cached: u.CachedContentTokenCount,
			Output: u.CandidatesTokenCount + u.ThoughtsTokenCount, Reasoning: u.ThoughtsTokenCount,
		},
	}
	if u.ServiceTier == llm.FlexTier {
		reply.Tier = llm.FlexTier
	}
	reply.Usage = provider.Unlisted(reply.Usage, u.TotalTokenCount)
	if len(r.Candidates) == 0 {
		return reply
	}
	for _, part := range r.Candidates[0].Content.Parts {
		if part.Thought {
			reply.Reasoning += part.Text
		} else {
			reply.Text += part.Text
		}
	}
	reply.Finish = r.Candidates[0].FinishReason
	reply.Ending, _ = provider.EndingOf(reply.Finish)
	if reply.Finish == "" { // which says that the model has not finished
		reply.Ending = llm.CutOff
	}
	return reply
}
