// Remake writes the table of prices and capabilities, from the figures that LiteLLM collects.
//
//	go run ./internal/dev/prices LITELLM.whl 2026-01-31 internal/generate/provider/table.json
package main

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"trolley/internal/generate/provider"
)

// hosted has trolley's name for each of LiteLLM's providers.
var hosted = map[string]string{
	"anthropic": "anthropic", "azure": "azure", "deepseek": "deepseek", "gemini": "gemini", "openai": "openai", "openrouter": "openrouter", "xai": "xai",
	"mistral": "mistral", "together_ai": "together", "groq": "groq", "fireworks_ai": "fireworks", "azure_ai": "foundry", "bedrock_mantle": "bedrock",
	"vertex_ai": "vertex", "vertex_ai-language-models": "vertex", "vertex_ai-anthropic_models": "vertex",
}

// reachable has the names that trolley can ask for, at the providers where those are not all that have no slash.
var reachable = map[string]*regexp.Regexp{
	"openrouter": regexp.MustCompile(`.`), "groq": regexp.MustCompile(`.`), "together": regexp.MustCompile(`/`),
	"fireworks": regexp.MustCompile(`^accounts/`), "foundry": regexp.MustCompile(`^claude`),
	"bedrock": regexp.MustCompile(`^anthropic\.`), "vertex": regexp.MustCompile(`^(claude|gemini)`),
}

// Elsewhere, a slash marks a region's price.
var plainName = regexp.MustCompile(`^[^/]+$`)

// An entry is one model as LiteLLM has it, without its costs.
type entry struct {
	Provider  string `json:"litellm_provider"`
	Mode      string
	MaxOutput int    `json:"max_output_tokens"`
	Retires   string `json:"deprecation_date"`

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
	case strings.Contains(name, "claude"), strings.Contains(name, "lite"), strings.Contains(name, "chat"):
		return false
	case e.Provider == "mistral":
		return strings.HasPrefix(name, "magistral")
	case strings.HasPrefix(path.Base(name), "gpt-"): // those that do not think by default have "none" as their default effort
		return e.CanThink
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

// costs are an entry's numbers, by LiteLLM's names.
type costs map[string]any

func (c costs) of(name string) float64 {
	cost, _ := c[name].(float64) // one that is missing is 0
	return cost
}

// prices returns those whose names end in a suffix.
func (c costs) prices(suffix string) provider.Listing {
	return provider.Listing{
		Input: perMillion(c.of("input_cost_per_token" + suffix)), Output: perMillion(c.of("output_cost_per_token" + suffix)),
		CachedInput: optional(c.of(cacheRead + suffix)), CacheWrite: optional(c.of("cache_creation_input_token_cost" + suffix)),
	}
}

const cacheRead = "cache_read_input_token_cost"

var longInput = regexp.MustCompile(`^input_cost_per_token(_above_(\d+)k_tokens)$`)

func (c costs) listing() provider.Listing {
	l := c.prices("")
	l.FullPriceCache = l.CachedInput != nil && max(c.of(cacheRead+"_batches"), c.of(cacheRead+"_flex")) >= c.of(cacheRead)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if match := longInput.FindStringSubmatch(name); match != nil && c.of(name) > 0 {
			thousands, _ := strconv.Atoi(match[2]) // the pattern admits only digits
			l.LongContext = new(c.prices(match[1]))
			l.LongContext.Above = 1000 * thousands
			l.LongContext.Output = cmp.Or(l.LongContext.Output, l.Output)
		}
	}
	return l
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
		var c costs
		err := errors.Join(json.Unmarshal(all[key], &e), json.Unmarshal(all[key], &c))
		prefix, _, _ := strings.Cut(e.Provider, "-")
		host, name, listing := hosted[e.Provider], strings.TrimPrefix(key, prefix+"/"), c.listing()
		switch {
		case host == "", e.Mode != "chat" && e.Mode != "embedding":
		case err != nil:
			return nil, fmt.Errorf("%s: %w", key, err)
		case listing.Input > 0 && cmp.Or(reachable[host], plainName).MatchString(name):
			listing.MaxOutput, listing.Thinks, listing.Retires = e.MaxOutput, e.thinks(name), e.Retires
			models[host+"/"+name] = listing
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
