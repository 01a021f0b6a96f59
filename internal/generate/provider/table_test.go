package provider

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualNamesNoRetiringModel(t *testing.T) {
	const checkout = "../../../"
	files, _ := filepath.Glob(checkout + "docs/*.md") // the pattern is well formed
	word := regexp.MustCompile(`[\w.@/-]*\w`)
	for _, file := range append(files, checkout+"README.md", checkout+"params.yaml") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range word.FindAllString(string(text), -1) {
			// A name without its provider is taken to be asked for at its maker's.
			for _, id := range []string{name, "openai/" + name, "anthropic/" + name, "gemini/" + name} {
				if day := table().Models[id].Retires; day != "" {
					t.Errorf("%s names %s, which retires on %s", strings.TrimPrefix(file, checkout), name, day)
				}
			}
		}
	}
}

func TestTheTableKnowsCurrentModels(t *testing.T) {
	for id, thinks := range map[string]bool{
		"openai/gpt-6.3-astra": true, "openai/gpt-5.5": true, "openai/gpt-5.6": true, "openai/gpt-5.4-mini": false,
		"groq/openai/gpt-oss-120b": true, "mistral/ministral-14b-2512": false, "together/deepseek-ai/DeepSeek-V3": false,
		"fireworks/accounts/fireworks/models/deepseek-v3": false, "bedrock/anthropic.claude-opus-5-5": true,
		"foundry/claude-opus-5-5": true, "vertex/claude-haiku-4-5": false, "vertex/gemini-3.8-flash": true,
	} {
		provider, model, _ := strings.Cut(id, "/")
		if listing, _ := Lookup(provider, model); listing.Input == 0 || listing.Output == 0 || listing.Thinks != thinks {
			t.Errorf("%s: %+v", id, listing)
		}
	}
}
