package ollama

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"trolley/pipeline/llm"
	"trolley/pipeline/llm/wire"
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
	var (
		transient *llm.Transient
		status    *wire.StatusError
	)
	switch {
	case err == nil:
		return llm.Vectors(r.Embeddings, len(request.Embed), r.Input, digest)
	case errors.As(err, &transient) && transient.Unreachable:
		transient.Err = fmt.Errorf("%w; start it with `ollama serve`, or set OLLAMA_HOST", transient.Err)
	case !errors.As(err, &status):
	case status.Code == http.StatusNotFound:
		err = fmt.Errorf("%w; run `ollama pull %s`", status, request.Model)
	case status.Code == http.StatusNotImplemented:
		err = fmt.Errorf("%w; name an embedding model, such as all-minilm", status)
	case strings.Contains(status.Message, "context"):
		err = fmt.Errorf("%w; use shorter chunks, or an embedding model with a longer context", status)
	}
	return llm.Reply{}, err
}
