// Package connect finds the provider for a model's entry.
package connect

import (
	"context"
	"fmt"

	"trolley/internal/generate/provider"
	"trolley/internal/generate/provider/anthropic"
	"trolley/internal/generate/provider/gemini"
	"trolley/internal/generate/provider/ollama"
	"trolley/internal/generate/provider/openai"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
)

// To returns a model's provider. It makes no request.
func To(m params.Model) (llm.Provider, error) {
	if m.Simulated() {
		return sim.Provider{}, nil
	}
	switch host := provider.HostOf(m.Provider, m.Model); host.Protocol {
	case provider.Ollama:
		return ollama.New(m.BaseURL, m.Limits.ContextTokens)
	case provider.Anthropic:
		return anthropic.New(host, m.BaseURL, m.KeyEnv)
	case provider.Gemini:
		return gemini.New(host, m.BaseURL, m.KeyEnv)
	}
	return openai.New(openai.Options{
		Provider: m.Provider, BaseURL: m.BaseURL, KeyEnv: m.KeyEnv, TokenField: m.TokenField,
		Deployment: m.Model, APIVersion: m.APIVersion, Upstreams: m.Upstreams,
	})
}

// Paid reports whether a model's calls cost money, and so need a cap or the user's consent. The
// prices in its entry decide; without any, a commercial provider outside the local network is taken to charge.
func Paid(m params.Model) bool {
	if m.Prices != nil && !m.Prices.Listed() {
		return !m.Simulated() && m.Prices.Input+m.Prices.Output > 0
	}
	return !m.Simulated() && provider.HostOf(m.Provider, m.Model).Bills(m.BaseURL)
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
