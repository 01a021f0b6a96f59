package backend

import (
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"

	"trolley/pipeline/llm"
)

const (
	// No provider caches fewer than 512 tokens.
	shortestCached = 2000 // bytes
	// An unread entry lasts this long at Anthropic, and longer at OpenAI.
	cacheLife = 5 * time.Minute
)

// A promptCache decides what a model's provider should cache. Writing costs a quarter
// more than plain input, so it pays only for what a later call will read.
type promptCache struct {
	lastSent sync.Map // the time for each system prompt, by its hash
}

var promptSeed = maphash.MakeSeed()

func steersCache(r *Request) bool { return !r.noCacheSwitch && !slices.Contains(r.Model.Omit, "cache") }

// withCacheRules returns a request with what the model's earlier calls have shown of its cache.
func (r Real) withCacheRules(request *Request) *Request {
	informed := *request
	_, informed.noCacheSwitch = r.Servers.noCacheSwitch.Load(idOf(request.Model))
	informed.lastVersion = lo.LastOrEmpty(r.Journal.versionsAnywhere(request.Model))
	return &informed
}

// billing returns the choices for a live call.
func (p *promptCache) billing(r *Request, now time.Time) llm.Billing {
	b := llm.Billing{Flex: r.Model.ServiceTier == llm.FlexTier, SteersCache: steersCache(r), Version: r.lastVersion}
	if b.SteersCache && r.Content().Size() >= shortestCached && r.Embed == nil {
		b.CacheConversation = isGrowing(r)
		b.CacheSystem = p.isShared(r.Messages[0], now)
	}
	return b
}

// isGrowing reports whether the model has spoken before in a conversation, which then mostly goes on.
func isGrowing(r *Request) bool {
	spoken := lo.CountBy(r.Messages, func(m llm.Message) bool { return m.Role == "assistant" })
	if r.Attempt > 1 || r.Restates != "" {
		spoken-- // one turn may be only the reply that is being corrected or restated
	}
	return spoken > 0
}

// isShared reports whether a message is a long system prompt that another call has just had.
func (p *promptCache) isShared(first llm.Message, now time.Time) bool {
	if first.Role != "system" || len(first.Content) < shortestCached {
		return false
	}
	last, sent := p.lastSent.Swap(maphash.String(promptSeed, first.Content), now)
	return sent && now.Sub(last.(time.Time)) < cacheLife
}
