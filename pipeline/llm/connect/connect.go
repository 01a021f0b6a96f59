// Package connect finds the provider for a model's entry.
package connect

import (
	"context"
	"fmt"

	"trolley/pipeline/llm"
	"trolley/pipeline/llm/anthropic"
	"trolley/pipeline/llm/gemini"
	"trolley/pipeline/llm/ollama"
	"trolley/pipeline/llm/openai"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
)

// To returns a model's provider. It makes no request.
func To(m params.Model) (llm.Provider, error) {
	switch m.Provider {
	case "sim":
		return sim.Provider{}, nil
	case "ollama":
		return ollama.New(m.BaseURL, m.Limits.ContextTokens)
	case "anthropic":
		return anthropic.New(m.BaseURL, m.KeyEnv)
	case "gemini":
		return gemini.New(m.BaseURL, m.KeyEnv)
	}
	return openai.New(openai.Options{
		Provider: m.Provider, BaseURL: m.BaseURL, KeyEnv: m.KeyEnv, TokenField: m.TokenField,
		Deployment: m.Model, APIVersion: m.APIVersion, Upstreams: m.Upstreams,
	})
}

// Paid reports whether a model's calls cost money. Its prices decide; without
// any, a commercial provider outside the local network is taken to charge.
func Paid(m params.Model) bool {
	switch {
	case m.Simulated():
		return false
	case m.Prices != nil:
		return *m.Prices != params.Prices{}
	case m.Provider == "anthropic":
		return anthropic.Service.Bills(m.BaseURL)
	case m.Provider == "gemini":
		return gemini.Service.Bills(m.BaseURL)
	}
	service, ok := openai.Service(m.Provider)
	return ok && service.Bills(m.BaseURL)
}

// Answer has a provider chat or embed, as the request asks.
func Answer(ctx context.Context, provider llm.Provider, request llm.Request) (llm.Reply, error) {
	if request.Embed == nil {
		return provider.Chat(ctx, request)
	}
	embedder, ok := provider.(llm.Embedder)
	if !ok {
		return llm.Reply{}, fmt.Errorf("the provider %s gives no embeddings; name an embedding model of openai or ollama", request.Provider)
	}
	return embedder.Embed(ctx, request)
}
