// Package forum asks what models find worth discussing when nobody hands them a
// question. It follows "When Models Choose the Question: Pedagogical Constraints
// in Bottom-Up Multi-Agent Inquiry".
package forum

import (
	"cmp"
	"embed"

	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/power"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

const name = "forum"

//go:embed *
var ownCode embed.FS

// Study is the study of bottom-up inquiry.
var Study = study.Study{
	Name:    name,
	Title:   "Bottom-up inquiry in forums",
	Source:  ownCode,
	Params:  func() any { return defaults() },
	Tables:  []study.Importable{postsTable, ballotsTable, votesTable, orientationsTable, passagesTable, sheetRatingsTable},
	Stimuli: []study.Stimulus{{Column: "chapter", Source: string(passageSource)}, {Column: "condition"}},

	Claims: study.Declare(func(p *Params, paper claims.Published) []claim { return declareClaims(p.EquivalenceMargin, paper) }, planOf),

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

// Params are the study's section of params.yaml, which explains each of them.
type Params struct {
	Sources  `yaml:",inline"`
	Design   `yaml:",inline"`
	Analysis `yaml:",inline"`

	study.Wording    `yaml:",inline"`
	study.Exclusions `yaml:",inline"`
	raters.Sampling  `yaml:",inline"`
}

// Sources is what ingest reads.
type Sources struct {
	Story []string `yaml:"story"`
}

// Design is what generate reads.
type Design struct {
	Chapters        int      `yaml:"chapters" min:"0" max:"1000"`
	Conditions      []string `yaml:"conditions"`
	Seeds           int      `yaml:"seeds" min:"0" max:"1000"`
	Replies         int      `yaml:"replies" min:"0" max:"10"`
	MatchedChapters int      `yaml:"matched_chapters" min:"0" max:"1000"`
	PostsPerMatch   int      `yaml:"posts_per_match" min:"1" max:"1000"`
	JudgePersonas   bool     `yaml:"judge_personas"`
	AllBlankForums  int      `yaml:"all_blank_forums" min:"0" max:"100"`
	SelfVotes       bool     `yaml:"self_votes"`
	Ties            string   `yaml:"ties" oneof:"earlier|random"`
	SimulatedModels int      `yaml:"simulated_models" min:"0" max:"1000"`
	Sim             Planted  `yaml:"sim"`
}

// Analysis is what analyze reads.
type Analysis struct {
	ResamplingDraws   int     `yaml:"resampling_draws" min:"100" max:"10000000"`
	EquivalenceMargin float64 `yaml:"equivalence_margin" min:"0" max:"100"`
	SmallestEffect    float64 `yaml:"smallest_effect" min:"0" max:"1"`
}

func defaults() *Params {
	return &Params{
		Sources:  Sources{Story: []string{"data/raw/forum/story.csv"}},
		Design:   Design{Seeds: 2, Replies: 2, PostsPerMatch: 15, SelfVotes: true, Ties: "earlier"},
		Analysis: Analysis{ResamplingDraws: 10000, EquivalenceMargin: 10, SmallestEffect: claims.SmallestEffect},
		Sampling: raters.DefaultSampling,
	}
}

// Check applies the rules that span several parameters.
func (p *Params) Check() error {
	if len(p.Story) == 0 {
		return params.Invalid("story", "name a table of passages, or the files of plain chapters")
	}
	return cmp.Or(params.Distinct("story", p.Story), params.Distinct("conditions", p.Conditions))
}

// Power gives the default grid and the null of `trolley power`.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary: "seeds=1,2,4",
		Null: []string{"sim.excess_question=0", "sim.blank_conclusion=0", "sim.either_or=0", "sim.explicit=0"},
	}
}
