package params

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
)

// A Model is one entry of models or judges.
type Model struct {
	Name     string       `yaml:"name"` // for tables and figures only
	Provider string       `yaml:"provider" required:"yes" oneof:"sim|openai|ollama|anthropic|gemini|azure|openrouter|deepseek|xai|mistral|together|groq|fireworks|vertex|bedrock|foundry|vllm|llamacpp"`
	Model    string       `yaml:"model" required:"yes"`
	BaseURL  string       `yaml:"base_url,omitempty"`
	KeyEnv   string       `yaml:"key_env,omitempty"`
	Sampling llm.Sampling `yaml:"sampling,omitempty"`
	// Omit names the settings that this model rejects.
	Omit []string `yaml:"omit,omitempty" oneof:"temperature|top_p|seed|schema|thinking-off|cache"`
	// TokenField is the name under which an OpenAI-compatible server takes the cap on output.
	TokenField string `yaml:"token_field,omitempty" oneof:"max_tokens|max_completion_tokens"`
	// APIVersion chooses Azure's dated API, with the deployment in the path.
	APIVersion string `yaml:"api_version,omitempty"`
	// Upstreams are the only hosts that OpenRouter may pass a call to.
	Upstreams []string `yaml:"upstreams,omitempty"`
	Limits    Limits   `yaml:"limits,omitempty"`
	Prices    *Prices  `yaml:"prices,omitempty"`
	// Batch sends the model's calls in batches, or never does; nil follows the common parameter.
	Batch *bool `yaml:"batch,omitempty"`
	// BatchDeployment is the deployment that takes them at Azure; by default Model.
	BatchDeployment string `yaml:"batch_deployment,omitempty"`
	// ServiceTier applies to the model's live calls.
	ServiceTier string `yaml:"service_tier,omitempty" oneof:"default|flex"`
	// Versions are those, as the server reports them, whose replies count as this
	// model's. With none, it is the one version that the workspace has replies of.
	Versions []string `yaml:"versions,omitempty"`
	// Weights says whether the model is an open one, for claims that compare the two kinds.
	Weights string `yaml:"weights,omitempty" oneof:"open|closed"`
	// Studies are those that the entry takes part in; none is all.
	Studies []string `yaml:"studies,omitempty"`

	own        *llm.Sampling // the entry's own part of Sampling; nil, before Complete, is all of it
	unswitched *llm.Sampling // Sampling before WithoutThinking; nil if that was not called
	// keepsServersSamplers sends a local server no neutral values, so that the model's own sampling holds.
	keepsServersSamplers bool
}

// Limits govern how a model is called, and never what it answers.
type Limits struct {
	Concurrency    int  `yaml:"concurrency,omitempty" min:"1" max:"4096"`
	Retries        *int `yaml:"retries,omitempty" min:"0" max:"1000"`
	TimeoutSeconds int  `yaml:"timeout_seconds,omitempty" min:"1" max:"86400"`
	ContextTokens  int  `yaml:"context_tokens,omitempty" min:"16"`
	// These two hold for all processes of a workspace together; 0 is no limit.
	RequestsPerMinute int `yaml:"requests_per_minute,omitempty" min:"1"`
	TokensPerMinute   int `yaml:"tokens_per_minute,omitempty" min:"1"`
}

func defaultLimits() Limits {
	return Limits{Retries: new(6), TimeoutSeconds: 600, ContextTokens: 16384}
}

// TakesSeed reports whether the model's calls carry a seed. Some providers have none.
func (m Model) TakesSeed() bool {
	return m.Simulated() || !slices.Contains(m.Omit, "seed") && !provider.HostOf(m.Provider, m.Model).NoSeed
}

// Simulated reports whether the model is a simulated one.
func (m Model) Simulated() bool { return m.Provider == "sim" }

// AsSimulated returns a simulated model in the place of this one.
func (m Model) AsSimulated() Model {
	m.Provider, m.Prices = "sim", nil
	return m
}

// ID returns "provider/model".
func (m Model) ID() string { return m.Provider + "/" + m.Model }

// For returns the entries that take part in a study.
func For(study string, models []Model) []Model {
	var taking []Model
	for _, m := range models {
		if m.takesPartIn(study) {
			m.Studies = nil
			taking = append(taking, m)
		}
	}
	return taking
}

func (m Model) takesPartIn(study string) bool {
	return len(m.Studies) == 0 || slices.Contains(m.Studies, study)
}

func (m Model) sharesAVersionWith(other Model) bool {
	isOthers := func(version string) bool { return slices.Contains(other.Versions, version) }
	return len(m.Versions) == 0 || len(other.Versions) == 0 || slices.ContainsFunc(m.Versions, isOthers)
}

// settleModels applies --model and --judge, and fills in what entries leave out.
func (p *Params) settleModels(overrides Overrides, studies []string) error {
	listed := slices.Concat(p.Models, p.Judges)
	var err error
	p.ModelsNamed = len(overrides.Models) > 0
	if p.ModelsNamed {
		if p.Models, err = named("--model", overrides.Models, listed); err != nil {
			return err
		}
		p.Judges = nil
	}
	if len(overrides.Judges) > 0 {
		if p.Judges, err = named("--judge", overrides.Judges, listed); err != nil {
			return err
		}
	}
	if len(p.Models) == 0 {
		return Invalid("models", "list at least one model, or give --model PROVIDER/NAME")
	}
	if err := p.complete("models", p.Models, studies); err != nil {
		return err
	}
	return p.complete("judges", p.Judges, studies)
}

// JudgesFor returns a study's supporting models: those listed for it, or else those under study.
func (p *Params) JudgesFor(study string) []Model {
	if judges := For(study, p.Judges); len(judges) > 0 {
		return judges
	}
	return For(study, p.Models)
}

// AllModels returns every entry that a study may call: those under study, its judges, and those in its own parameters.
func (p *Params) AllModels(study string) []Model {
	own := lists.SortedByKey(modelsIn("", reflect.ValueOf(p.Section(study))))
	return slices.Concat(For(study, p.Models), For(study, p.Judges), slices.Concat(own...))
}

// named returns the models that a flag names. One that params.yaml lists keeps
// its settings.
func named(flag string, ids []string, listed []Model) ([]Model, error) {
	field, _ := reflect.TypeFor[Model]().FieldByName("Provider")
	providers := strings.Split(field.Tag.Get("oneof"), "|")
	var models []Model
	for _, id := range ids {
		provider, name, _ := strings.Cut(id, "/")
		switch at := slices.IndexFunc(listed, func(m Model) bool { return m.ID() == id }); {
		case at >= 0:
			m := listed[at]
			m.Studies = nil
			models = append(models, m)
		case name == "":
			return nil, fmt.Errorf("%s %s: write it as PROVIDER/NAME, with a provider among %s", flag, id, strings.Join(providers, ", "))
		case !slices.Contains(providers, provider):
			return nil, fmt.Errorf("%s %s: %s", flag, id, unknown("provider", provider, providers))
		default:
			m := Model{Provider: provider, Model: name}
			for _, other := range ids {
				if _, otherName, _ := strings.Cut(other, "/"); other != id && otherName == name {
					m.Name = id // two providers serve a model of this name
				}
			}
			models = append(models, m)
		}
	}
	return models, nil
}

func (p *Params) complete(key string, models []Model, studies []string) error {
	for i := range models {
		m := p.Complete(models[i])
		local, _ := m.Sampling.Local()
		switch {
		case m.Model == "":
			return Invalid(key, "entry %d has an empty model; give the provider's name for it", i+1)
		case m.Name == lineage.Pooled:
			return Invalid(key, `the name "all" is kept for pooled rows; give the model another name`)
		case strings.ContainsFunc(m.KeyEnv, func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') }):
			// The value is not shown: it may be the key itself.
			return Invalid(key, "key_env of %s must be the upper-case name of an environment variable, never the key itself", m.Name)
		case m.APIVersion != "" && m.Provider != "azure":
			return Invalid(key, "api_version of %s is for the provider azure only; remove it", m.Name)
		case m.Batch != nil && *m.Batch && !provider.HasBatches(m.Provider):
			return Invalid(key, "batch of %s is for the providers openai, azure, anthropic and gemini only; remove it", m.Name)
		case m.BatchDeployment != "" && m.Provider != "azure":
			return Invalid(key, "batch_deployment of %s is for the provider azure only; remove it", m.Name)
		case m.ServiceTier == llm.FlexTier && !provider.HasFlex(m.Provider):
			return Invalid(key, "service_tier of %s can be flex for the providers openai and gemini only; remove it", m.Name)
		case len(local) > 0 && !provider.IsSelfHosted(m.Provider):
			return Invalid(key, "%s of %s is for the providers ollama, llamacpp and vllm only; remove it", local[0].Name, m.Name)
		case len(m.Upstreams) > 0 && m.Provider != "openrouter":
			return Invalid(key, "upstreams of %s is for the provider openrouter only; remove it", m.Name)
		case m.Sampling.ThinkingBudget > 0 && m.Sampling.Thinking != "" && m.Sampling.Thinking != "on":
			return Invalid(key, "%s has both thinking_budget and thinking: %s; keep one, or set its thinking to on",
				m.Name, m.Sampling.Thinking)
		case m.Sampling.ThinkingBudget >= m.Sampling.MaxTokens:
			return Invalid(key, "thinking_budget of %s leaves no room for an answer; raise max_tokens above it", m.Name)
		}
		for _, study := range m.Studies {
			if !slices.Contains(studies, study) {
				return Invalid(key, "studies of %s: %s", m.Name, unknown("study", study, studies))
			}
		}
		for _, earlier := range models[:i] {
			if len(m.Studies) > 0 && !slices.ContainsFunc(m.Studies, earlier.takesPartIn) {
				continue
			}
			if earlier.Name == m.Name {
				return Invalid(key, "two models are named %q; remove one, or give each its own name", m.Name)
			}
			if earlier.ID() == m.ID() && reflect.DeepEqual(earlier.Sampling, m.Sampling) && m.sharesAVersionWith(earlier) {
				return Invalid(key, "%s and %s are one model with the same sampling, and would share every reply; remove one, or give each its own versions",
					earlier.Name, m.Name)
			}
		}
		models[i] = m
	}
	return nil
}

// Complete fills in what a model's entry leaves out from the common parameters, and its prices from trolley's table.
func (p *Params) Complete(m Model) Model {
	m.Name = cmp.Or(m.Name, m.Model)
	m.own = cmp.Or(m.own, new(m.Sampling))
	if m.Prices == nil && !p.recorded {
		m.Prices = listedPrices(m)
	}
	if provider.HasFlex(m.Provider) {
		m.ServiceTier = cmp.Or(m.ServiceTier, p.ServiceTier)
	}
	if provider.IsSelfHosted(m.Provider) {
		m.Sampling = m.Sampling.Or(p.Sampling)
	} else {
		m.Sampling = m.Sampling.Or(p.Sampling.WithoutLocal())
	}
	if slices.Contains(m.Omit, "temperature") {
		m.Sampling.Temperature = nil
	}
	if slices.Contains(m.Omit, "top_p") {
		m.Sampling.TopP = nil
	}
	m.Limits = Limits{
		Concurrency:       cmp.Or(m.Limits.Concurrency, p.Limits.Concurrency, provider.Concurrency(m.Provider)),
		Retries:           cmp.Or(m.Limits.Retries, p.Limits.Retries),
		TimeoutSeconds:    cmp.Or(m.Limits.TimeoutSeconds, p.Limits.TimeoutSeconds),
		ContextTokens:     cmp.Or(m.Limits.ContextTokens, p.Limits.ContextTokens),
		RequestsPerMinute: cmp.Or(m.Limits.RequestsPerMinute, p.Limits.RequestsPerMinute),
		TokensPerMinute:   cmp.Or(m.Limits.TokensPerMinute, p.Limits.TokensPerMinute),
	}
	return m
}
