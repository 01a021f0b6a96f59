// Package ollama is the provider for Ollama's native API. Unlike Ollama's
// OpenAI-compatible route, it can forbid the silent cutting of long prompts.
package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// The first release that obeys truncate and shift.
var oldestVersion = []int{0, 12, 6}

// Provider implements llm.Provider.
type Provider struct {
	client        *provider.Client
	contextTokens int
	versionOK     atomic.Bool
}

// New returns a provider for the server at host, which defaults to $OLLAMA_HOST
// and then to Ollama's own default. It makes no request.
func New(host string, contextTokens int) (*Provider, error) {
	client, err := provider.NewClient(address(cmp.Or(host, os.Getenv("OLLAMA_HOST"))), nil, "")
	if err != nil {
		return nil, fmt.Errorf("%w; correct base_url or OLLAMA_HOST", err)
	}
	return &Provider{client: client, contextTokens: contextTokens}, nil
}

// address completes the short forms that OLLAMA_HOST allows.
func address(host string) string {
	host = strings.TrimSpace(host)
	if strings.Contains(host, "://") {
		return host
	}
	host, path, _ := strings.Cut(host, "/")
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = strings.Trim(host, "[]"), "11434"
	}
	if name == "" || name == "0.0.0.0" {
		name = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(name, port) + "/" + path
}

// Chat implements llm.Provider.
func (p *Provider) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	reply, err := p.chat(ctx, request)
	status, ok := errors.AsType[*provider.StatusError](err)
	if ok && status.Code == http.StatusBadRequest && strings.Contains(status.Message, "context") {
		return reply, p.contextFull("the prompt does not fit")
	}
	return reply, p.withRemedy(err, request.Model)
}

// withRemedy knows Ollama's own commands. It returns nil for nil.
func (p *Provider) withRemedy(err error, model string) error {
	if transient, ok := errors.AsType[*llm.Transient](err); ok && transient.Unreachable {
		transient.Err = fmt.Errorf("%w; start it with `ollama serve`, or set OLLAMA_HOST", transient.Err)
		return err
	}
	if status, ok := errors.AsType[*provider.StatusError](err); ok && status.Code == http.StatusNotFound {
		return fmt.Errorf("%w; run `ollama pull %s`, and check that %s is Ollama", err, model, p.client.Address())
	}
	return p.client.WithRemedy(err)
}

func (p *Provider) chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	if request.Sampling.ThinkingBudget > 0 {
		return llm.Reply{}, llm.Unsupported("ollama", "thinking_budget", "set thinking in its place")
	}
	if err := p.checkVersion(ctx); err != nil {
		return llm.Reply{}, err
	}
	// Replies do not carry the digest, and a pull can change it in mid-run.
	digest, err := p.digest(ctx, request.Model)
	if err != nil {
		return llm.Reply{}, err
	}
	var r struct {
		Error   string
		Message *struct{ Content, Thinking string }
		Done    bool
		Reason  string `json:"done_reason"`
		Input   int    `json:"prompt_eval_count"`
		Output  int    `json:"eval_count"`

		LogProbs provider.LogProbs
	}
	body, err := p.client.Call(ctx, "api/chat", p.payload(request), &r)
	if err != nil {
		return llm.Reply{}, err
	}
	if r.Error != "" || r.Message == nil || r.Reason == "load" {
		return llm.Reply{}, provider.NoReply(body)
	}
	reply := llm.Reply{
		Text: r.Message.Content, Reasoning: r.Message.Thinking, Ending: llm.CutOff, Finish: r.Reason,
		Usage: llm.Usage{Input: r.Input, Output: r.Output}, Version: digest, Tokens: r.LogProbs.Tokens(), Body: body,
	}
	if r.Done {
		reply.Ending, _ = provider.EndingOf(r.Reason)
	}
	// The context size is in no key, so a reply that it cut must not be journaled
	// as the model's own failure: a larger context would replay it.
	if r.Reason == "length" && r.Output < request.Sampling.MaxTokens && r.Input+r.Output >= p.contextTokens {
		return llm.Reply{}, p.contextFull("the reply ran out of room")
	}
	return reply, nil
}

func (p *Provider) contextFull(what string) error {
	return fmt.Errorf("%s in the context (limits.context_tokens is %d, and the model may allow less); "+
		"raise it, or shorten the conversations", what, p.contextTokens)
}

func (p *Provider) payload(request llm.Request) map[string]any {
	s, options := request.Sampling, map[string]any{"num_ctx": p.contextTokens}
	s.Fill(options, "num_predict", "temperature", "top_p")
	s.FillLocal(options, map[string]any{"typical_p": 1})
	if request.Seed != nil {
		options["seed"] = *request.Seed
	}
	payload := map[string]any{
		"model": request.Model, "messages": request.Messages, "options": options,
		"stream": false, "truncate": false, "shift": false,
	}
	provider.AskForLogProbs(payload, request)
	if request.Schema != nil {
		payload["format"] = request.Schema
	}
	switch s.Thinking {
	case "":
	case "on", "off":
		payload["think"] = s.Thinking == "on"
	default:
		payload["think"] = s.Thinking
	}
	return payload
}

func (p *Provider) checkVersion(ctx context.Context) error {
	if p.versionOK.Load() {
		return nil
	}
	var r struct{ Version string }
	if _, err := p.client.Call(ctx, "api/version", nil, &r); err != nil {
		return err
	}
	v := make([]int, 3)
	_, err := fmt.Sscanf(r.Version, "%d.%d.%d", &v[0], &v[1], &v[2])
	if fromSource := r.Version == "0.0.0"; !fromSource && (err != nil || slices.Compare(v, oldestVersion) < 0) {
		return fmt.Errorf("version %q of Ollama cuts long prompts without saying so; upgrade to 0.12.6 or later", r.Version)
	}
	p.versionOK.Store(true)
	return nil
}

// digest returns "" for a model that is not listed; the chat then says why.
func (p *Provider) digest(ctx context.Context, model string) (string, error) {
	var r struct {
		Models []struct{ Name, Digest string }
	}
	_, err := p.client.Call(ctx, "api/tags", nil, &r)
	for _, m := range r.Models {
		if strings.EqualFold(m.Name, model) || strings.EqualFold(m.Name, model+":latest") {
			return m.Digest, nil
		}
	}
	return "", err
}
