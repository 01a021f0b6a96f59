package openai

import (
	"cmp"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// usage has the counts of tokens under the names of all dialects.
type usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	TotalTokens      int `json:"total_tokens"`
	CacheHitTokens   int `json:"prompt_cache_hit_tokens"`
	// Gateways to Claude pass on Anthropic's names.
	CacheRead    int `json:"cache_read_input_tokens"`
	CacheCreated int `json:"cache_creation_input_tokens"`
	Prompt       struct {
		Cached  int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
		Created int `json:"cache_creation_tokens"`
	} `json:"prompt_tokens_details"`
	Completion struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

func (u usage) tokens(reasoningApart bool) llm.Usage {
	used := llm.Usage{
		Input: u.PromptTokens, Output: u.CompletionTokens, Reasoning: u.Completion.Reasoning,
		Cached:       cmp.Or(u.Prompt.Cached, u.CacheHitTokens, u.CacheRead),
		CacheWritten: cmp.Or(u.Prompt.Written, u.Prompt.Created, u.CacheCreated),
	}
	// Some gateways leave the writes out of the prompt's count, and some the reads too.
	if used.Cached > used.Input {
		used.Input += used.Cached + used.CacheWritten
	} else if used.Cached+used.CacheWritten > used.Input {
		used.Input += used.CacheWritten
	}
	if u.TotalTokens == 0 && reasoningApart {
		used.Output += used.Reasoning
	}
	return provider.Unlisted(used, u.TotalTokens)
}
