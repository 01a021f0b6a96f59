package provider

import (
	_ "embed"
	"encoding/json"
	"strings"
	"sync"
)

// A Table holds the hosted providers' prices and capabilities on one day. `make prices` remakes it.
type Table struct {
	Format int                `json:"format"`
	Date   string             `json:"date"`
	Source string             `json:"source"`
	Models map[string]Listing `json:"models"` // by provider/model
}

// A Listing is one model. Prices are in dollars for a million tokens.
type Listing struct {
	Input       float64  `json:"input"`
	Output      float64  `json:"output"`
	CachedInput *float64 `json:"cached_input,omitempty"`
	CacheWrite  *float64 `json:"cache_write,omitempty"`
	MaxOutput   int      `json:"max_output,omitempty"` // tokens
	Thinks      bool     `json:"thinks,omitempty"`     // unless it is told not to
	// FullPriceCache says that cached input costs no less in a batch or the flex tier.
	FullPriceCache bool `json:"full_price_cache,omitempty"`
	// LongContext holds for the whole of a call whose prompt has more than Above tokens.
	LongContext *Listing `json:"long_context,omitempty"`
	Above       int      `json:"above,omitempty"`
	Retires     string   `json:"retires,omitempty"` // the day on which it is, or was, shut down
}

//go:embed table.json
var tableFile []byte

var table = sync.OnceValue(func() (t Table) {
	if err := json.Unmarshal(tableFile, &t); err != nil {
		panic(err) // the file is part of the program
	}
	return t
})

// TableDate returns the day of the table's figures.
func TableDate() string { return table().Date }

// OpenRouter passes on the prices of these makers, whose models have few hosts.
var makers = map[string]string{"openai": "openai", "anthropic": "anthropic", "google": "gemini", "x-ai": "xai"}

// Lookup returns what the table says of a model.
func Lookup(provider, model string) (Listing, bool) {
	listing, found := table().Models[provider+"/"+strings.TrimPrefix(model, "models/")]
	if maker, name, _ := strings.Cut(model, "/"); !found && provider == "openrouter" && makers[maker] != "" && !strings.HasPrefix(name, "gemma") {
		if maker == "anthropic" {
			name = strings.ReplaceAll(name, ".", "-")
		}
		return Lookup(makers[maker], name)
	}
	return listing, found
}
