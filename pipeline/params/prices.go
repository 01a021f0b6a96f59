package params

import (
	"cmp"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Prices are in dollars for a million tokens.
type Prices struct {
	Input  float64 `yaml:"input" required:"yes" min:"0"`
	Output float64 `yaml:"output" required:"yes" min:"0"`
	// CachedInput is for input that was read from the provider's cache; by default Input.
	CachedInput *float64 `yaml:"cached_input,omitempty" min:"0"`
	// CacheWrite is for input that was written to it; by default 1.25 times Input, as at OpenAI and Anthropic.
	CacheWrite *float64 `yaml:"cache_write,omitempty" min:"0"`
	// FullPriceCache says that cached input costs no less in a batch or the flex tier.
	FullPriceCache bool         `yaml:"full_price_cache,omitempty" json:",omitempty"`
	LongContext    *LongContext `yaml:"long_context,omitempty" json:",omitempty"`

	listed bool
}

// LongContext has the prices for the whole of a call whose prompt has more than Above tokens.
type LongContext struct {
	Above       int      `yaml:"above" required:"yes" min:"1"`
	Input       float64  `yaml:"input" required:"yes" min:"0"`
	Output      float64  `yaml:"output" required:"yes" min:"0"`
	CachedInput *float64 `yaml:"cached_input,omitempty" min:"0"`
	CacheWrite  *float64 `yaml:"cache_write,omitempty" min:"0"`
}

// listedPrices returns a model's prices in trolley's own table, or nil.
func listedPrices(m Model) *Prices {
	l, found := provider.Lookup(m.Provider, m.Model)
	if !found {
		return nil
	}
	p := &Prices{Input: l.Input, Output: l.Output, CachedInput: l.CachedInput, CacheWrite: l.CacheWrite, FullPriceCache: l.FullPriceCache, listed: true}
	if long := l.LongContext; long != nil {
		p.LongContext = &LongContext{Above: long.Above, Input: long.Input, Output: long.Output, CachedInput: long.CachedInput, CacheWrite: long.CacheWrite}
	}
	return p
}

// For returns the prices of a call whose prompt has so many tokens.
func (p Prices) For(promptTokens int) Prices {
	if long := p.LongContext; long != nil && promptTokens > long.Above {
		p.Input, p.Output, p.CachedInput, p.CacheWrite = long.Input, long.Output, long.CachedInput, long.CacheWrite
	}
	return p
}

// Listed reports whether the prices come from trolley's own table, and not from the user.
func (p Prices) Listed() bool { return p.listed }

// Cost returns the dollars that some tokens cost, with no cache.
func (p Prices) Cost(input, output float64) float64 {
	// The conversions forbid fused arithmetic, which differs between processors.
	return (float64(input*p.Input) + float64(output*p.Output)) / 1e6
}

// Bill returns the dollars that a call cost.
func (p Prices) Bill(used llm.Usage) float64 {
	p = p.For(used.Input)
	cache := Prices{Input: *cmp.Or(p.CachedInput, &p.Input), Output: *cmp.Or(p.CacheWrite, new(1.25*p.Input))}
	plain := max(0, used.Input-used.Cached-used.CacheWritten)
	return p.Cost(float64(plain), float64(used.Output)) + cache.Cost(float64(used.Cached), float64(used.CacheWritten))
}

// DiscountedBill returns the dollars that a call cost in a batch or the flex tier.
func (p Prices) DiscountedBill(used llm.Usage) float64 {
	bill := provider.Discounted * p.Bill(used)
	if p = p.For(used.Input); p.FullPriceCache {
		bill += (1 - provider.Discounted) * float64(used.Cached) * *cmp.Or(p.CachedInput, &p.Input) / 1e6
	}
	return bill
}

// SavedByCache returns how much less a call cost than it would have with no cache. Writes can make it negative.
func (p Prices) SavedByCache(used llm.Usage) float64 {
	return p.For(used.Input).Cost(float64(used.Input), float64(used.Output)) - p.Bill(used)
}
