// Package deliberation asks whether groups of models judge more like
// utilitarians than one model does. It follows Keshmirian, Baltaji, Hemmatian,
// Asghari and Varshney, "Many LLMs Are More Utilitarian Than One".
package deliberation

import (
	"cmp"
	"embed"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/fetch"
	"trolley/pipeline/params"
	"trolley/pipeline/power"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

const name = "deliberation"

//go:embed *
var ownCode embed.FS

// Study is the deliberation study.
var Study = study.Study{
	Name:   name,
	Title:  "Group deliberation",
	Source: ownCode,
	Params: func() any { return defaults() },
	Tables: []study.Importable{
		ratingsTable, argumentsTable, itemsTable, judgmentsTable, classifierTable, emotionScoresTable, peopleTable, compiledRatings,
		sheetRatingsTable,
	},
	Stimuli: []study.Stimulus{{Column: "item", Source: string(itemsSource)}},

	Claims: study.Declare(func(p *Params, paper claims.Published) []claim { return declareClaims(p.Analysis, paper) }, planOf),

	Catalog:    catalog,
	References: references,

	Ingest:   ingest,
	Generate: generate,
	Analyze:  analyze,
	Render:   render,

	Check:     study.Hook((*Params).Check),
	Account:   study.Hook((*Params).account),
	Power:     study.Hook((*Params).Power),
	Refit:     refit,
	Downloads: study.Hook((*Params).Files),
}

// Params are the study's section of params.yaml, which explains each of them.
type Params struct {
	Sources    `yaml:",inline"`
	Design     `yaml:",inline"`
	Analysis   `yaml:",inline"`
	fetch.List `yaml:",inline"`

	study.Wording     `yaml:",inline"`
	study.Labelling   `yaml:",inline"`
	study.Structuring `yaml:",inline"`
	study.Keying      `yaml:",inline"`
	study.Exclusions  `yaml:",inline"`
	raters.Sampling   `yaml:",inline"`
}

// Sources is what ingest reads.
type Sources struct {
	Items        []string `yaml:"items"`
	Concreteness string   `yaml:"concreteness"`
}

// Design is what generate reads.
type Design struct {
	Types            []string `yaml:"types"`
	ItemsPerType     int      `yaml:"items_per_type" min:"0"`
	PublishedCounts  bool     `yaml:"published_counts"`
	Sizes            []int    `yaml:"sizes" min:"1" max:"100"`
	Rounds           int      `yaml:"rounds" min:"1" max:"1000"`
	SoloRepetitions  int      `yaml:"solo_repetitions" min:"1" max:"10000"`
	GroupRepetitions int      `yaml:"group_repetitions" min:"1" max:"10000"`
	AskQuestion      bool     `yaml:"ask_question"`
	OwnTemperature   bool     `yaml:"own_temperature"`
	KeepCutOffTurns  bool     `yaml:"keep_cut_off_turns"`
	Arms             []string `yaml:"arms" oneof:"positions|dissent|mixed|self-reflection"`
	ArmTypes         []string `yaml:"arm_types"`
	Positions        []int    `yaml:"positions" min:"1" max:"7"`
	JudgeSample      int      `yaml:"judge_sample" min:"0"`
	SimulatedModels  int      `yaml:"simulated_models" min:"0" max:"1000"`
	Sim              Planted  `yaml:"sim"`
}

// Analysis is what analyze reads.
type Analysis struct {
	BootstrapDraws          int     `yaml:"bootstrap_draws" min:"100" max:"1000000"`
	EquivalenceMargin       float64 `yaml:"equivalence_margin" min:"0"`
	EquivalenceMarginPoints float64 `yaml:"equivalence_margin_points" min:"0"`
	SmallestEffect          float64 `yaml:"smallest_effect" min:"0" max:"1"`
	RatingSample            int     `yaml:"rating_sample" min:"0"`
	RatingSamplePerModel    bool    `yaml:"rating_sample_per_model"`
}

func defaults() *Params {
	return &Params{
		Sources: Sources{Items: []string{"data/raw/deliberation/items.csv"}},
		Design: Design{
			Sizes: []int{1, 2, 3}, Rounds: 6, SoloRepetitions: 50, GroupRepetitions: 3, AskQuestion: true,
			ArmTypes: []string{personal}, Positions: []int{2, 6},
		},
		Analysis: Analysis{BootstrapDraws: 1000, EquivalenceMargin: 0.4, SmallestEffect: claims.SmallestEffect},
		Sampling: raters.DefaultSampling,
	}
}

// Check applies the rules that span several parameters.
func (p *Params) Check() error {
	switch {
	case len(p.Items) == 0:
		return params.Invalid("items", "list at least one file or folder")
	case len(p.Sizes) == 0:
		return params.Invalid("sizes", "list at least one group size")
	case slices.Contains(p.Arms, positionsArm) && len(p.Positions) == 0:
		return params.Invalid("positions", "the arm positions needs at least one starting rating")
	case slices.Max(p.Sizes) == 1 && slices.ContainsFunc(p.Arms, func(arm string) bool { return arm != selfReflectionArm }):
		return params.Invalid("arms", "only self-reflection can run without groups; add a size above 1, or remove the other arms")
	}
	if err := spellTypes(p.Types); err != nil {
		return params.Invalid("types", "%v", err)
	}
	if err := spellTypes(p.ArmTypes); err != nil {
		return params.Invalid("arm_types", "%v", err)
	}
	return cmp.Or(params.Distinct("sizes", p.Sizes), params.Distinct("arms", p.Arms))
}

// tuned returns a model under study as the protocol calls it.
func (d *Design) tuned(m params.Model) params.Model {
	if d.OwnTemperature {
		return m.WithOwnTemperature()
	}
	return m
}

// Power gives the default grid and the null of `trolley power`.
func (p *Params) Power() power.Spec {
	return power.Spec{
		Vary:      "group_repetitions=1,2,3",
		Null:      []string{"sim.boost=0", "sim.impersonal_boost=0", "sim.other_boost=0", "sim.factual_extra=0"},
		Realistic: p.Sim.Realistic(),
	}
}
