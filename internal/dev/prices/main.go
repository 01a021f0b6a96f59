// Remake writes the table of prices and capabilities, from the figures that LiteLLM collects.
//
//	go run ./internal/dev/prices LITELLM.whl 2026-01-31 internal/generate/provider/table.json
package main

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trolley/internal/generate/provider"
)

var hosted = []string{"anthropic", "azure", "deepseek", "gemini", "openai", "openrouter", "xai"}

// An entry is one model as LiteLLM has it. Its prices are for one token.
type entry struct {
	Provider    string `json:"litellm_provider"`
	Mode        string
	Input       float64 `json:"input_cost_per_token"`
	Output      float64 `json:"output_cost_per_token"`
	CachedInput float64 `json:"cache_read_input_token_cost"`
	CacheWrite  float64 `json:"cache_creation_input_token_cost"`
	MaxOutput   int     `json:"max_output_tokens"`

	CanThink        bool   `json:"supports_reasoning"`
	CanStopThinking bool   `json:"supports_none_reasoning_effort"`
	AlwaysThinks    bool   `json:"thinking_always_on"`
	ThinksByDefault bool   `json:"thinking_on_by_default"`
	DefaultEffort   string `json:"default_reasoning_effort"`
}

// thinks errs towards no: a model's first reply shows the truth, and a yes raises every estimate of its cost.
func (e entry) thinks(name string) bool {
	switch {
	case e.AlwaysThinks, e.ThinksByDefault:
		return true
	case e.DefaultEffort != "":
		return e.DefaultEffort != "none"
	case e.Provider == "anthropic", strings.Contains(name, "lite"), strings.Contains(name, "chat"):
		return false
	}
	return e.CanThink && !e.CanStopThinking
}

func perMillion(price float64) float64 { return math.Round(price*1e12) / 1e6 }

func optional(price float64) *float64 {
	if price == 0 {
		return nil
	}
	return new(perMillion(price))
}

// extract keeps the hosted providers' priced chat and embedding models.
func extract(data []byte) (map[string]provider.Listing, error) {
	var all map[string]json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		return nil, err
	}
	models := map[string]provider.Listing{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		var e entry
		err := json.Unmarshal(all[key], &e)
		name := strings.TrimPrefix(key, e.Provider+"/")
		switch {
		case !slices.Contains(hosted, e.Provider), e.Mode != "chat" && e.Mode != "embedding":
		case err != nil:
			return nil, fmt.Errorf("%s: %w", key, err)
		case e.Input <= 0:
		case strings.Contains(name, "/") && e.Provider != "openrouter": // a region's price, and no model's name
		default:
			models[e.Provider+"/"+name] = provider.Listing{
				Input: perMillion(e.Input), Output: perMillion(e.Output), CachedInput: optional(e.CachedInput), CacheWrite: optional(e.CacheWrite),
				MaxOutput: e.MaxOutput, Thinks: e.thinks(name),
			}
		}
	}
	return models, nil
}

func remake(wheel, date, target string) error {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return fmt.Errorf("write the date as 2026-01-31: %w", err)
	}
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return err
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, "litellm/model_prices_and_context_window_backup.json")
	if err != nil {
		return err
	}
	models, err := extract(data)
	if err != nil {
		return err
	}
	// A line for each model, so that a change of prices reads well as a diff.
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(models)) {
		listing, _ := json.Marshal(models[id]) // plain values cannot fail
		lines = append(lines, fmt.Sprintf("%q: %s", id, listing))
	}
	release, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(wheel), "litellm-"), "-")
	const frame = `{"format": 1, "date": %q, "source": "LiteLLM %s (MIT licence)", "models": {` + "\n%s\n}}\n"
	return os.WriteFile(target, fmt.Appendf(nil, frame, date, release, strings.Join(lines, ",\n")), 0o666)
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: remake LITELLM.whl DATE FILE")
	}
	if err := remake(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}
