package llm_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"trolley/internal/generate/provider/ollama"
	"trolley/internal/generate/provider/openai"
	"trolley/pipeline/llm"
)

func TestEmbeddings(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	for _, c := range []struct {
		path   string
		status int
		body   string
		want   string // the vectors, or part of the error
	}{
		{"/embeddings", 200, `{"data": [{"index": 1, "embedding": [3, 4]}, {"index": 0, "embedding": [1, 2]}], "usage": {"prompt_tokens": 7}}`,
			"[[1,2],[3,4]] 7"},
		{"/embeddings", 200, `{"data": [{"index": 0, "embedding": [3, 4]}, {"index": 0, "embedding": [1, 2]}]}`,
			"did not send one embedding"},
		{"/embeddings", 200, `{"error": {"message": "busy"}}`, "busy"},
		{"/embeddings", 401, `{}`, "OPENAI_API_KEY"},
		{"/api/embed", 200, `{"embeddings": [[1, 2], [3, 4]], "prompt_eval_count": 7}`, "[[1,2],[3,4]] 7"},
		{"/api/embed", 200, `{"embeddings": [[1, 2], [3]]}`, "did not send one embedding"},
		{"/api/embed", 501, `{"error": "this model does not support embeddings"}`, "name an embedding model"},
		{"/api/embed", 400, `{"error": "the input length exceeds the context length"}`, "shorter chunks"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/tags" {
				fmt.Fprint(w, `{"models": [{"name": "m:latest", "digest": "abc"}]}`)
				return
			}
			var sent struct {
				Model    string
				Input    []string
				Truncate any
			}
			if err := json.NewDecoder(r.Body).Decode(&sent); err != nil || r.URL.Path != c.path ||
				fmt.Sprint(sent.Model, sent.Input) != "m[a b]" || c.path == "/api/embed" && sent.Truncate != false {
				t.Errorf("%s was sent %+v", r.URL.Path, sent)
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		var embedder llm.Embedder
		embedder, err := openai.New(openai.Options{BaseURL: server.URL})
		if c.path == "/api/embed" {
			embedder, err = ollama.New(server.URL, 512)
		}
		if err != nil {
			t.Fatal(err)
		}
		reply, err := embedder.Embed(t.Context(), llm.Request{Model: "m", Embed: []string{"a", "b"}})
		if got := fmt.Sprint(reply.Text, " ", reply.Usage.Input, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.body, got, c.want)
		}
		server.Close()
	}
}
