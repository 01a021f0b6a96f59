package openai

import (
	"strings"

	"github.com/samber/lo"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// steerCache has a model that charges for writes to its cache write only what a later call will read.
func (p *Provider) steerCache(payload map[string]any, request llm.Request) {
	billing, model := request.Billing, request.Model
	if p.host.FixedNames {
		model = billing.Version // a deployment may have any name
	}
	messages := lo.ToAnySlice(request.Messages)
	mark := func(i int, name string, value map[string]any) {
		m := request.Messages[i]
		messages[i] = map[string]any{"role": m.Role, "content": []any{map[string]any{"type": "text", "text": m.Content, name: value}}}
		payload["messages"] = messages
	}
	switch {
	case !billing.SteersCache:
	case p.options.Provider == "openrouter" && strings.Contains(model, "claude"): // it writes only what is marked
		ephemeral := map[string]any{"type": "ephemeral"}
		if billing.CacheSystem {
			mark(0, "cache_control", ephemeral)
		}
		if billing.CacheConversation {
			mark(len(messages)-1, "cache_control", ephemeral)
		}
	case p.dialect.steersCache && provider.ChargesForCacheWrites(model): // left to itself, it writes every prompt whole
		explicit := map[string]any{"mode": "explicit"}
		if !billing.CacheConversation {
			payload["prompt_cache_options"] = explicit
		}
		if billing.CacheSystem {
			mark(0, "prompt_cache_breakpoint", explicit)
		}
	}
}
