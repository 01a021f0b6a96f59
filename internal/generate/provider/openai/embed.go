package openai

import (
	"context"
	"fmt"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Embed implements llm.Embedder.
func (p *Provider) Embed(ctx context.Context, request llm.Request) (llm.Reply, error) {
	var r struct {
		Model string
		Error any
		Data  []struct {
			Index     int
			Embedding []float64
		}
		Usage struct {
			PromptTokens int `json:"prompt_tokens"`
		}
	}
	body, err := p.client.Call(ctx, "embeddings", map[string]any{
		"model": request.Model, "input": request.Embed, "encoding_format": "float",
	}, &r)
	if err != nil {
		return llm.Reply{}, p.client.WithRemedy(err)
	}
	if r.Error != nil {
		return llm.Reply{}, &llm.Transient{Err: fmt.Errorf("the server answered 200 without embeddings: %s", provider.Explanation(body))}
	}
	// The list may come in any order. A wrong index leaves a gap, which Vectors refuses.
	vectors := make([][]float64, len(r.Data))
	for _, d := range r.Data {
		if d.Index >= 0 && d.Index < len(vectors) {
			vectors[d.Index] = d.Embedding
		}
	}
	return llm.Vectors(vectors, len(request.Embed), r.Usage.PromptTokens, r.Model)
}
