package params

import (
	"fmt"
	"strings"
	"testing"

	"trolley/pipeline/llm"
)

type section struct {
	Rounds int   `yaml:"rounds" min:"1"`
	Sizes  []int `yaml:"sizes"`
}

const file = `preset: small
sampling: {temperature: 0.7}
models:
  - {provider: openai, model: 4.10, sampling: {temperature: 0}, base_url: "http://user:secret@localhost"}
  - {provider: ollama, model: "Qwen3:32B", omit: [temperature]}
judges: [{provider: sim, model: j}]
study:
  rounds: 6
presets:
  small: {study: {rounds: 2}}
  Large.1: {study: {sizes: [9]}}
`

func load(text string, overrides Overrides) (*Params, *section, error) {
	s := &section{Sizes: []int{1, 2, 3}}
	p, err := Load("params.yaml", []byte(text), map[string]any{"study": s}, overrides)
	return p, s, err
}

func TestLayers(t *testing.T) {
	for want, overrides := range map[string]Overrides{
		"{2 [1 2 3]}": {},
		"{6 [9]}":     {Preset: "Large.1"},
		"{4 []}":      {Set: []string{"study.rounds=3", "study.rounds=4", "study.sizes=[]"}},
	} {
		if _, s, err := load("\ufeff"+strings.ReplaceAll(file, "\n", "\r\n"), overrides); err != nil || fmt.Sprint(*s) != want {
			t.Errorf("%+v gives %v, %v", overrides, *s, err)
		}
	}
}

func TestModels(t *testing.T) {
	p, _, err := load(file, Overrides{Models: []string{"openai/4.10", "ollama/Qwen3:32B", "sim/a/b"}})
	if err != nil {
		t.Fatal(err)
	}
	m := p.Models
	if m[0].Name != "4.10" || *m[0].Sampling.Temperature != 0 || m[1].Sampling.Temperature != nil ||
		m[2].Model != "a/b" || *m[2].Sampling.Temperature != 0.7 {
		t.Errorf("%+v", m)
	}
	if effective, _ := p.Effective(); p.JudgesFor("study")[0].Name != "4.10" || strings.Contains(fmt.Sprint(effective), "secret") {
		t.Errorf("%+v", effective)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"rounds: 6", "ronds:", `params.yaml:8: unknown parameter "study.ronds"; did you mean "study.rounds"?`},
		{"rounds: 6", "rounds: 1.9", "params.yaml:8: study.rounds must be a whole number"},
		{"rounds: 6", "rounds: 0", "params.yaml:8: study.rounds must be at least 1"},
		{"rounds: 6", "rounds: 6\n  rounds: 7", "params.yaml:9: study.rounds is given twice"},
		{"  rounds: 6", "\trounds: 6", "params.yaml:8: not valid YAML"},
		{"sizes: [9]", "sizes: 9", "params.yaml:11: study.sizes must be a list"},
		{"0.7", "warm", "params.yaml:2: sampling.temperature must be a number"},
		{"provider: ollama", "provider: olama", `params.yaml:5: models.provider must be one of`},
		{"provider: sim, ", "", "params.yaml:6: judges.provider is missing"},
		{`"Qwen3:32B"`, "4.10", `params.yaml:3: models: two models are named "4.10"`},
		{"omit: [temperature]", "key_env: sk-secret", "never the key itself"},
		{"preset: small", "preset: smal", `params.yaml:1: unknown preset "smal"`},
	} {
		if _, _, err := load(strings.Replace(file, c[0], c[1], 1), Overrides{}); err == nil ||
			!strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestModelsInAStudysSectionAreCheckedAndRedacted(t *testing.T) {
	type Inline struct {
		Helpers []Model `yaml:"helpers"`
	}
	type nested struct {
		Inline `yaml:",inline"`
	}
	with := func(entry string) (*Params, error) {
		text := "models: [{provider: sim, model: m}]\nstudy:\n  helpers: [{provider: openai, model: h, " + entry + "}]"
		return Load("params.yaml", []byte(text), map[string]any{"study": new(nested)}, Overrides{})
	}
	if _, err := with("key_env: sk-secret"); err == nil || !strings.HasPrefix(err.Error(), "params.yaml:3: study.helpers: key_env of h") ||
		strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
	p, err := with(`key_env: SECRET, base_url: "http://user:secret@localhost"`)
	if err != nil {
		t.Fatal(err)
	}
	effective, err := p.Effective()
	if shown := strings.ToLower(fmt.Sprint(effective["study.helpers"])); err != nil || strings.Contains(shown, "secret") || !strings.Contains(shown, "model:h") {
		t.Errorf("%s, %v", shown, err)
	}
}

func TestPricesComeFromTheEntryOrElseTheTable(t *testing.T) {
	p, _, err := load(`models:
  - {provider: openai, model: gpt-4.1-mini}
  - {provider: openai, model: gpt-4.1, prices: {input: 4, output: 0}}
  - {provider: openrouter, model: anthropic/claude-haiku-4.5}
  - {provider: vllm, model: gpt-4.1-nano}`, Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	m := p.Models
	if !m[0].Prices.Listed() || m[1].Prices.Listed() || m[2].Prices == nil || m[3].Prices != nil {
		t.Errorf("%+v", m)
	}
	used := llm.Usage{Input: 2e6, Cached: 5e5, CacheWritten: 1e6, Output: 1e6}
	discounted := Prices{Input: 4, Output: 10, CachedInput: new(1.0), CacheWrite: new(8.0)}
	if plain, own := m[1].Prices.Bill(used), discounted.Bill(used); plain != 2+2+5 || own != 2+0.5+8+10 {
		t.Errorf("$%v and $%v", plain, own)
	}
}
