package params

import (
	"math"
	"testing"

	"trolley/pipeline/llm"
)

func TestLongPromptsAndDiscounts(t *testing.T) {
	p, _, err := load(`models:
  - {provider: gemini, model: gemini-3.1-pro-preview}
  - {provider: openai, model: own, prices: {input: 2, output: 12, cached_input: 0.2, long_context: {above: 200000, input: 4, output: 18}}}`, Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	listed, own := p.Models[0].Prices, p.Models[1].Prices
	short, long := llm.Usage{Input: 200_000, Output: 1000}, llm.Usage{Input: 250_000, Output: 1000}
	cached := llm.Usage{Input: 100_000, Cached: 50_000}
	for name, c := range map[string]struct{ got, want float64 }{
		"at the limit":            {listed.Bill(short), 0.4 + 0.012},
		"past it":                 {listed.Bill(long), 1 + 0.018},
		"past an entry's own":     {own.Bill(long), 1 + 0.018},
		"no cache saves nothing":  {listed.SavedByCache(long), 0},
		"a cache that is halved":  {own.DiscountedBill(cached), 0.05 + 0.005},
		"a cache at a full price": {listed.DiscountedBill(cached), 0.05 + 0.01},
	} {
		if math.Abs(c.got-c.want) > 1e-12 {
			t.Errorf("%s: $%v, want $%v", name, c.got, c.want)
		}
	}
}
