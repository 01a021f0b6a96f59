// Package openai is the provider for OpenAI's chat completions API, and for any
// server that is compatible with it.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"trolley/pipeline/llm"
	"trolley/pipeline/llm/wire"
)

const hostedURL = "https://api.openai.com/v1"

// Options say how to reach a server. Each may be empty.
type Options struct {
	BaseURL    string // by default $OPENAI_BASE_URL, or OpenAI itself
	KeyEnv     string // by default OPENAI_API_KEY, which other servers may do without
	TokenField string // by default what the server is known to obey
}

// Provider implements llm.Provider.
type Provider struct {
	client             *wire.Client
	keyEnv, tokenField string
}

// New returns a provider. It makes no request.
func New(options Options) (*Provider, error) {
	keyEnv := cmp.Or(options.KeyEnv, "OPENAI_API_KEY")
	key, header := strings.TrimSpace(os.Getenv(keyEnv)), http.Header{}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	client, err := wire.New(cmp.Or(options.BaseURL, os.Getenv("OPENAI_BASE_URL"), hostedURL), header, key)
	if err != nil {
		return nil, fmt.Errorf("%w; correct base_url or OPENAI_BASE_URL", err)
	}
	hosted := strings.HasSuffix(client.Hostname(), "api.openai.com")
	if key == "" && (hosted || options.KeyEnv != "") {
		return nil, fmt.Errorf("%s is not set; export it with your key for %s", keyEnv, client.Address())
	}
	// OpenAI's reasoning models reject the older name, and Ollama ignores the newer.
	tokenField := "max_tokens"
	if hosted {
		tokenField = "max_completion_tokens"
	}
	return &Provider{client, keyEnv, cmp.Or(options.TokenField, tokenField)}, nil
}

type response struct {
	Model   string
	Error   any
	Choices []struct {
		Error        any
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content, Refusal, Reasoning string
			ReasoningContent            string `json:"reasoning_content"`
		}
	}
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
		Prompt           struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		Completion struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	}
}

// Chat implements llm.Provider.
func (p *Provider) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	var r response
	body, err := p.client.Call(ctx, "chat/completions", p.payload(request), &r)
	if err != nil {
		return llm.Reply{}, p.withRemedy(err)
	}
	if r.Error != nil || len(r.Choices) == 0 || r.Choices[0].Error != nil || r.Choices[0].FinishReason == "error" {
		return llm.Reply{}, &llm.Transient{Err: fmt.Errorf("the server answered 200 without a reply: %s", wire.Explanation(body))}
	}
	return r.reply(body), nil
}

func (p *Provider) payload(request llm.Request) map[string]any {
	payload := map[string]any{"model": request.Model, "messages": request.Messages, "stream": false}
	s := request.Sampling
	if s.MaxTokens > 0 {
		payload[p.tokenField] = s.MaxTokens
	}
	if s.Temperature != nil {
		payload["temperature"] = *s.Temperature
	}
	if s.TopP != nil {
		payload["top_p"] = *s.TopP
	}
	if request.Seed != nil {
		payload["seed"] = *request.Seed
	}
	if request.Schema != nil {
		payload["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": "answer", "strict": true, "schema": request.Schema},
		}
	}
	if s.Thinking != "" {
		payload["reasoning_effort"] = cmp.Or(map[string]string{"off": "none", "on": "medium"}[s.Thinking], s.Thinking)
	}
	return payload
}

func (r response) reply(body json.RawMessage) llm.Reply {
	choice := r.Choices[0]
	reply := llm.Reply{
		Text:      cmp.Or(choice.Message.Content, choice.Message.Refusal),
		Reasoning: cmp.Or(choice.Message.Reasoning, choice.Message.ReasoningContent),
		Ending:    llm.CutOff,
		Finish:    choice.FinishReason,
		Version:   r.Model,
		Body:      body,
		Usage: llm.Usage{
			Input: r.Usage.PromptTokens, Cached: r.Usage.Prompt.Cached,
			Output: r.Usage.CompletionTokens, Reasoning: r.Usage.Completion.Reasoning,
		},
	}
	switch {
	case choice.Message.Refusal != "", choice.FinishReason == "content_filter":
		reply.Ending = llm.Refused
	case choice.FinishReason == "stop":
		reply.Ending = llm.Complete
	}
	return reply
}

var outOfCredit = regexp.MustCompile(`insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded`)

func (p *Provider) withRemedy(err error) error {
	if transient := new(llm.Transient); errors.As(err, &transient) && transient.Unreachable {
		transient.Err = fmt.Errorf("%w; start the server, or correct base_url or OPENAI_BASE_URL", transient.Err)
	}
	var status *wire.StatusError
	if !errors.As(err, &status) {
		return err
	}
	switch code := status.Code; {
	case code == http.StatusPaymentRequired, code == http.StatusTooManyRequests && outOfCredit.MatchString(status.Body):
		return fmt.Errorf("%w; add credit or raise the account's limit", status)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return fmt.Errorf("%w; set %s to a key that may use this model", status, p.keyEnv)
	case code == http.StatusNotFound, code >= 300 && code < 400:
		return fmt.Errorf("%w; check the model's name and the address %s, which usually ends in /v1", status, p.client.Address())
	case code == http.StatusBadRequest, code == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w; if the model rejects a setting, change its sampling, omit or token_field in params.yaml", status)
	}
	return err
}
