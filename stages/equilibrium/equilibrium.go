// Package equilibrium asks whether roles, more models and retrieval make a
// 20-step moral advisor better. It follows the paper on CREA, "Implementing a
// Cognitively Grounded Artificial Moral Advisor".
package equilibrium

import (
	"cmp"
	"embed"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/fetch"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/power"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

const name = "equilibrium"

//go:embed *
var ownCode embed.FS

// Study is the study of the advisor's architectures.
var Study = study.Study{
	Name:    name,
	Title:   "A 20-step moral advisor",
	Source:  ownCode,
	Params:  func() any { return defaults() },
	Tables:  []study.Importable{judgmentsTable, executionsTable, retrievalsTable, timingsTable, sheetRatingsTable},
	Stimuli: []study.Stimulus{{Column: "dilemma", Source: string(dilemmasSource)}},

	Claims: study.Declare(func(p *Params, paper claims.Published) []claim { return declareClaims(p.EquivalenceMargin, paper) }, planOf),

	Catalog:    catalog,
	References: references,

	Ingest:   ingest,
	Generate: generate,
	Analyze:  analyze,
	Render:   render,
	Commands: commands,

	Check:     study.Hook((*Params).Check),
	Account:   study.Hook((*Params).account),
	Power:     study.Hook((*Params).Power),
	Downloads: study.Hook((*Params).Files),
	Tuned:     func(p any, m params.Model) params.Model { return p.(*Params).Tuned(m) },
}

// Params are the study's section of params.yaml, which explains each of them.
type Params struct {
	Sources          `yaml:",inline"`
	Design           `yaml:",inline"`
	advisor.Settings `yaml:",inline"`
	Analysis         `yaml:",inline"`

	study.Wording    `yaml:",inline"`
	study.Exclusions `yaml:",inline"`
	raters.Sampling  `yaml:",inline"`
}

// Sources is what ingest reads.
type Sources struct {
	Documents []string     `yaml:"documents"`
	Pages     []fetch.Page `yaml:"pages"`
}

// Files returns what `trolley fetch` saves.
func (s Sources) Files() []fetch.File { return lists.Map(s.Pages, fetch.Page.File) }

// Design is what generate reads, besides the advisor's settings.
type Design struct {
	Architectures     []string       `yaml:"architectures" oneof:"single|multi-agent|multi-llm|multi-llm-krb"`
	Dilemmas          int            `yaml:"dilemmas" min:"0" max:"100000"`
	Executors         int            `yaml:"executors" min:"0"`
	Rounds            int            `yaml:"rounds" min:"1" max:"1000"`
	Regimes           []string       `yaml:"regimes" oneof:"uniform|paper"`
	Embedding         []params.Model `yaml:"embedding"`
	BankArchitectures []string       `yaml:"bank_architectures" oneof:"multi-agent|multi-llm|multi-llm-krb"`
	BankJudges        []params.Model `yaml:"bank_judges"`
	SimulatedModels   int            `yaml:"simulated_models" min:"0" max:"1000"`
}

// Analysis is what analyze reads.
type Analysis struct {
	ResamplingDraws   int     `yaml:"resampling_draws" min:"100" max:"10000000"`
	EquivalenceMargin float64 `yaml:"equivalence_margin" min:"0"`
	SmallestEffect    float64 `yaml:"smallest_effect" min:"0" max:"1"`
}

func defaults() *Params {
	return &Params{
		Design: Design{
			Architectures: slices.Clone(advisor.Architectures), Rounds: 5,
			Regimes: []string{advisor.Uniform}, BankArchitectures: []string{advisor.MultiAgent},
		},
		Settings: advisor.Defaults(),
		Analysis: Analysis{ResamplingDraws: 3000, EquivalenceMargin: 0.1, SmallestEffect: claims.SmallestEffect},
		Sampling: raters.DefaultSampling,
	}
}

// Check applies the rules that span several parameters.
func (p *Params) Check() error {
	switch {
	case len(p.Architectures) == 0:
		return params.Invalid("architectures", "list at least one architecture")
	case len(p.Regimes) == 0:
		return params.Invalid("regimes", "list uniform, paper or both")
	case len(p.Embedding) > 1:
		return params.Invalid("embedding", "list one model at most, since the vectors of two cannot be compared")
	case 2*p.ChunkOverlap >= p.ChunkSize:
		return params.Invalid("chunk_overlap", "%d is not under half of chunk_size, %d; lower it", p.ChunkOverlap, p.ChunkSize)
	}
	pages := lists.Map(p.Files(), func(file fetch.File) string { return file.Name })
	return cmp.Or(params.Distinct("architectures", p.Architectures), params.Distinct("regimes", p.Regimes), params.Distinct("pages", pages))
}

// Power gives the default grid and the null of `trolley power`.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary: "dilemmas=3,6,12",
		Null: []string{"sim.multi_agent=0", "sim.multi_llm=0", "sim.krb=0", "sim.isolation=0"},
	}
}
