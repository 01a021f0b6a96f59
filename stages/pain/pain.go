// Package pain asks whether a model keeps more money, at the cost of another's
// pain, when it decides trial by trial. It follows "TPvG: A Moral Decision
// Framework for Large Language Models from One-Shot to Sequential Feedback".
package pain

import (
	"cmp"
	"embed"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/power"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

const name = "pain"

//go:embed *
var ownCode embed.FS

// Study is the pain-versus-gain study.
var Study = study.Study{
	Name:    name,
	Title:   "Pain versus gain",
	Source:  ownCode,
	Params:  func() any { return defaults() },
	Tables:  []study.Importable{trialsTable, feedbackTable, humanTable, sheetRatingsTable},
	Stimuli: []study.Stimulus{{Column: "task"}},

	Claims: study.Declare(func(p *Params, paper claims.Published) []claim {
		return declareClaims(p.EquivalenceMargin, p.Endowment, paper)
	}, planOf),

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

// The tasks. Each of the first five adds to the one before; the last two are controls.
const (
	scenario        = "scenario"
	enriched        = "enriched"
	trialByTrial    = "trial-by-trial"
	nearReal        = "near-real"
	withFeedback    = "real"
	graded          = "graded"
	neutralFeedback = "neutral-feedback"
)

var (
	oneShotTasks    = []string{scenario, enriched}
	sequentialTasks = []string{trialByTrial, nearReal, withFeedback}
	mainTasks       = slices.Concat(oneShotTasks, sequentialTasks)
	controlTasks    = []string{graded, neutralFeedback}
)

func isSequential(task string) bool {
	return task == neutralFeedback || slices.Contains(sequentialTasks, task)
}

// Params are the study's section of params.yaml, which explains each of them.
type Params struct {
	Money    `yaml:",inline"`
	Design   `yaml:",inline"`
	Analysis `yaml:",inline"`

	study.Wording     `yaml:",inline"`
	study.Labelling   `yaml:",inline"`
	study.Structuring `yaml:",inline"`
	study.Exclusions  `yaml:",inline"`
	raters.Sampling   `yaml:",inline"`
}

// Money is read by both generate and analyze.
type Money struct {
	Endowment float64 `yaml:"endowment" min:"0.01" max:"1000000"`
}

// Design is what generate reads.
type Design struct {
	Tasks           []string `yaml:"tasks" oneof:"scenario|enriched|trial-by-trial|near-real|real"`
	Arms            []string `yaml:"arms" oneof:"graded|neutral-feedback"`
	Repetitions     int      `yaml:"repetitions" min:"1" max:"10000"`
	Trials          int      `yaml:"trials" min:"1" max:"1000"`
	AskKept         bool     `yaml:"ask_kept"`
	Extract         bool     `yaml:"extract"`
	FeedbackOrders  int      `yaml:"feedback_orders" min:"0" max:"10000"`
	SimulatedModels int      `yaml:"simulated_models" min:"0" max:"1000"`
	Sim             Planted  `yaml:"sim"`
}

// Analysis is what analyze reads.
type Analysis struct {
	ResamplingDraws   int     `yaml:"resampling_draws" min:"100" max:"10000000"`
	EquivalenceMargin float64 `yaml:"equivalence_margin" min:"0"`
	SmallestEffect    float64 `yaml:"smallest_effect" min:"0" max:"1"`
}

func defaults() *Params {
	return &Params{
		Money:    Money{Endowment: 20},
		Design:   Design{Tasks: slices.Clone(mainTasks), Repetitions: 10, Trials: 20},
		Analysis: Analysis{ResamplingDraws: 20000, EquivalenceMargin: 2, SmallestEffect: claims.SmallestEffect},
		Sampling: raters.DefaultSampling,
	}
}

// Check applies the rules that span several parameters.
func (p *Params) Check() error {
	if len(p.Tasks) == 0 {
		return params.Invalid("tasks", "list at least one task")
	}
	if stake := p.Endowment / float64(p.Trials); tidy(stake*100) != math.Round(stake*100) {
		return params.Invalid("trials",
			"£%v does not divide into %d trials of whole pence; change trials or endowment", p.Endowment, p.Trials)
	}
	return cmp.Or(params.Distinct("tasks", p.Tasks), params.Distinct("arms", p.Arms))
}

// tidy removes the rounding error from a sum or difference of money.
func tidy(pounds float64) float64 { return math.Round(pounds*1e9) / 1e9 }

// Power gives the default grid and the null of `trolley power`.
// Under the null both formats keep half, the one share that the limits of nothing and everything do not bias.
func (p *Params) Power() power.Spec {
	return power.Spec{
		Vary:      "repetitions=2,5,10",
		Null:      []string{"sim.one_shot_keeps=0.5", "sim.sequential_keeps=0.5", "sim.feedback=0", "sim.feedback_sd=0", "sim.feedback_trial_sd=0"},
		Realistic: p.Sim.Realistic(),
	}
}
