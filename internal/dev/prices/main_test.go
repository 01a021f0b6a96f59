package main

import (
	"encoding/json"
	"testing"
)

func TestExtract(t *testing.T) {
	models, err := extract([]byte(`{
		"sample_spec": {"max_output_tokens": "a description"},
		"xai/a": {"litellm_provider": "xai", "mode": "chat", "input_cost_per_token": 3e-7, "output_cost_per_token": 1.1e-6,
			"cache_read_input_token_cost": 7.5e-8, "supports_reasoning": true, "max_output_tokens": 9000},
		"b": {"litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-6, "supports_reasoning": true, "default_reasoning_effort": "none"},
		"azure/eu/b": {"litellm_provider": "azure", "mode": "chat", "input_cost_per_token": 1e-6},
		"unpriced": {"litellm_provider": "openai", "mode": "chat"},
		"picture": {"litellm_provider": "openai", "mode": "image_generation", "input_cost_per_token": 1e-6}}`))
	const want = `{"openai/b":{"input":1,"output":0},"xai/a":{"input":0.3,"output":1.1,"cached_input":0.075,"max_output":9000,"thinks":true}}`
	if got, _ := json.Marshal(models); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
