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

func TestExtractTiersDefaultsAndEnds(t *testing.T) {
	models, err := extract([]byte(`{
		"gpt-9": {"litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6,
			"input_cost_per_token_above_272k_tokens": 3e-6, "output_cost_per_token_above_272k_tokens": 4e-6, "input_cost_per_token_above_272k_tokens_flex": 9e-6,
			"supports_reasoning": true, "supports_none_reasoning_effort": true, "deprecation_date": "2030-01-31"},
		"vertex_ai/gemini-9": {"litellm_provider": "vertex_ai-language-models", "mode": "chat", "input_cost_per_token": 1e-6,
			"cache_read_input_token_cost": 1e-7, "cache_read_input_token_cost_batches": 1e-7},
		"vertex_ai/other": {"litellm_provider": "vertex_ai", "mode": "chat", "input_cost_per_token": 1e-6},
		"together_ai/maker/m": {"litellm_provider": "together_ai", "mode": "chat", "input_cost_per_token": 1e-6}}`))
	const want = `{"openai/gpt-9":{"input":1,"output":2,"thinks":true,"long_context":{"input":3,"output":4,"above":272000},"retires":"2030-01-31"},` +
		`"together/maker/m":{"input":1,"output":0},"vertex/gemini-9":{"input":1,"output":0,"cached_input":0.1,"full_price_cache":true}}`
	if got, _ := json.Marshal(models); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
