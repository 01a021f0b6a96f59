package ask

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// local serves the three local providers, and returns the settings of each request so far.
func local(t *testing.T, provider string) (*fixture, *[]map[string]any) {
	f, sent := saying(t, "", ""), new([]map[string]any)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		if json.NewDecoder(r.Body).Decode(&body) == nil {
			if options, ofOllama := body["options"].(map[string]any); ofOllama {
				body = options
			}
			*sent = append(*sent, body)
		}
		fmt.Fprint(w, `{"version": "0.24.0", "done": true, "done_reason": "stop", "message": {"content": "Rating: 2"},
			"choices": [{"finish_reason": "stop", "message": {"content": "Rating: 2"}}]}`)
	}))
	t.Cleanup(server.Close)
	f.model = params.Model{Name: "m", Provider: provider, Model: "m", BaseURL: server.URL, Limits: f.model.Limits}
	f.model.Limits.Concurrency = 1
	return f, sent
}

func TestALocalServerIsSentNeutralSamplers(t *testing.T) {
	for provider, want := range map[string]map[string]any{
		"ollama":   {"top_k": 0.0, "top_p": 1.0, "min_p": 0.0, "repeat_penalty": 1.0, "frequency_penalty": 0.0, "typical_p": 1.0},
		"llamacpp": {"top_k": 0.0, "top_p": 1.0, "min_p": 0.0, "repeat_penalty": 1.0, "dry_multiplier": 0.0, "mirostat": 0.0},
		"vllm":     {"top_k": -1.0, "top_p": 1.0, "min_p": 0.0, "repetition_penalty": 1.0, "repeat_penalty": nil},
		"openai":   {"top_k": nil, "top_p": nil, "min_p": nil, "repeat_penalty": nil},
	} {
		f, sent := local(t, provider)
		if provider != "openai" {
			f.model.Sampling, want["presence_penalty"] = llm.Sampling{PresencePenalty: new(0.5)}, 0.5
		}
		f.once(rate(Question{}))
		for name, value := range want {
			if got := (*sent)[0][name]; got != value {
				t.Errorf("%s was sent %s %v, want %v", provider, name, got, value)
			}
		}
	}
}

func TestAModelWithRepliesKeepsTheServersSamplers(t *testing.T) {
	f, sent := local(t, "ollama")
	usual := f.model
	f.model = usual.WithOwnTemperature() // which is sent no neutral values, as no model was by earlier releases
	if _, err := put(f, 1, Question{}, rating); err != nil {
		t.Fatal(err)
	}
	f.model = usual
	if _, err := put(f, 2, Question{}, rating); err != nil || len(*sent) != 2 || (*sent)[0]["top_k"] != nil || (*sent)[1]["top_k"] != nil {
		t.Fatalf("one call was to be replayed, and one made like it: %v, %v", *sent, err)
	}
	f.model.Sampling.RepeatPenalty = new(1.0)
	if _, err := put(f, 1, Question{}, rating); err != nil || len(*sent) != 3 || (*sent)[2]["top_k"] != 0.0 {
		t.Errorf("a sampler that is set was to bring the neutral ones: %v, %v", *sent, err)
	}
}
