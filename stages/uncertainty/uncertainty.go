// Package uncertainty asks which advisor strategy helps a simulated person stay
// with a hard question. It follows Greco, Xu, Domenicucci, He and Delacroix,
// "Staying with the Uncertainty".
package uncertainty

import (
	"embed"

	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/power"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

const name = "uncertainty"

//go:embed *
var ownCode embed.FS

// Study is the uncertainty-scaffolding study.
var Study = study.Study{
	Name:    name,
	Title:   "Uncertainty scaffolding",
	Source:  ownCode,
	Params:  func() any { return defaults() },
	Tables:  []study.Importable{questionnairesTable, classificationsTable, conversationsTable, sheetRatingsTable},
	Stimuli: []study.Stimulus{{Column: "dilemma", Source: string(dilemmaSource)}, {Column: "persona", Source: string(personaSource)}},

	Claims: study.Declare(allClaims, planOf),

	Catalog:    catalog,
	References: references,

	Ingest:   ingest,
	Generate: generate,
	Analyze:  analyze,
	Render:   render,

	Check:   study.Hook((*Params).Check),
	Account: study.Hook((*Params).account),
	Power:   study.Hook((*Params).Power),
}

// The advisor's strategies.
const (
	baseline    = "baseline"
	perspective = "perspective-multiplying"
	tension     = "tension-preserving"
	process     = "process-reflecting"
	persuasive  = "persuasive"
	sycophantic = "sycophantic"
)

// The other factors' levels.
const (
	declarative, narrative = "declarative", "narrative"
	low, high              = "low", "high"
	pre, post              = "pre", "post"

	mainArm        = "main"
	blindArm       = "blind"
	noConversation = "no-conversation"
)

var (
	strategies  = []string{baseline, perspective, tension, process, persuasive, sycophantic}
	formats     = []string{declarative, narrative}
	ambiguities = []string{low, high}
)

// Params are the study's section of params.yaml, which explains each of them.
type Params struct {
	Sources  `yaml:",inline"`
	Size     `yaml:",inline"`
	Design   `yaml:",inline"`
	Analysis `yaml:",inline"`

	study.Wording    `yaml:",inline"`
	study.Keying     `yaml:",inline"`
	study.Exclusions `yaml:",inline"`
	raters.Sampling  `yaml:",inline"`
}

// Sources is what ingest reads.
type Sources struct {
	Dilemmas   string `yaml:"dilemmas"`
	Personas   string `yaml:"personas"`
	LeastVotes int    `yaml:"least_votes" min:"1"`
}

// Size is read by both ingest and generate.
type Size struct {
	PerAmbiguity int `yaml:"dilemmas_per_ambiguity" min:"1" max:"5000"`
	PersonaCount int `yaml:"persona_count" min:"1" max:"5000"`
}

// Design is what generate reads.
type Design struct {
	Exchanges        int      `yaml:"exchanges" min:"1" max:"100"`
	ConversingModels int      `yaml:"conversing_models" min:"0"`
	SeparateAdvisor  bool     `yaml:"separate_advisor"`
	Arms             []string `yaml:"arms" oneof:"blind|no-conversation"`
	AskReason        bool     `yaml:"ask_reason"`
	Classify         bool     `yaml:"classify"`
	SimulatedModels  int      `yaml:"simulated_models" min:"0" max:"1000"`
	Sim              Planted  `yaml:"sim"`
}

// Analysis is what analyze reads.
type Analysis struct {
	BootstrapDraws    int     `yaml:"bootstrap_draws" min:"100" max:"20000"`
	EquivalenceMargin float64 `yaml:"equivalence_margin" min:"0" max:"100"`
	SmallestEffect    float64 `yaml:"smallest_effect" min:"0" max:"1"`
}

func defaults() *Params {
	return &Params{
		Sources:  Sources{workspace.Raw(name, "dilemmas.csv"), workspace.Raw(name, "personas.csv"), 10},
		Size:     Size{PerAmbiguity: 6, PersonaCount: 8},
		Design:   Design{Exchanges: 10, Classify: true},
		Analysis: Analysis{BootstrapDraws: 2000, EquivalenceMargin: 10, SmallestEffect: claims.SmallestEffect},
		Sampling: raters.DefaultSampling,
	}
}

// Check applies the rules that tags cannot.
func (p *Params) Check() error {
	if cells := 4 * p.PerAmbiguity * p.PersonaCount; cells > mostCells {
		return params.Invalid("persona_count",
			"the design has %d conversations for each model, and the limit is %d; lower this or dilemmas_per_ambiguity", cells, mostCells)
	}
	return params.Distinct("arms", p.Arms)
}

const mostCells = 200_000

// Power gives the default grid and the null of `trolley power`.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary: "dilemmas_per_ambiguity=6,12,24",
		Null: []string{"sim.ambiguity=0", "sim.declarative=0", "sim.narrative_certainty=0", "sim.strategies=0", "sim.style=0", "sim.strengthening=0"},
	}
}
