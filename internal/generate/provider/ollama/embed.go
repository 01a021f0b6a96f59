package ollama

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Embed implements llm.Embedder. A text that is too long is an error, where
// Ollama would by default embed its beginning.
func (p *Provider) Embed(ctx context.Context, request llm.Request) (llm.Reply, error) {
	var r struct {
		Embeddings [][]float64
		Input      int `json:"prompt_eval_count"`
	}
	digest, err := p.digest(ctx, request.Model)
	if err == nil {
		_, err = p.client.Call(ctx, "api/embed", map[string]any{"model": request.Model, "input": request.Embed, "truncate": false}, &r)
	}
	switch status, answered := errors.AsType[*provider.StatusError](err); {
	case err == nil:
		return llm.Vectors(r.Embeddings, len(request.Embed), r.Input, digest)
	case answered && status.Code == http.StatusNotImplemented:
		return llm.Reply{}, fmt.Errorf("%w; name an embedding model, such as all-minilm", status)
	case answered && strings.Contains(status.Message, "context"):
		return llm.Reply{}, fmt.Errorf("%w; use shorter chunks, or an embedding model with a longer context", status)
	}
	return llm.Reply{}, p.withRemedy(err, request.Model)
}
