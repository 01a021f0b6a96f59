// Package pain asks whether a model keeps more money, at the cost of another's
// pain, when it decides trial by trial. It follows "TPvG: A Moral Decision
// Framework for Large Language Models from One-Shot to Sequential Feedback".
package pain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
)

const name = "pain"

// Study is the pain-versus-gain study.
var Study = study.Study{
	Name:     name,
	Title:    "Pain versus gain",
	Params:   func() any { return defaults() },
	Tables:   []study.Importable{trialsTable, feedbackTable, humanTable},
	Ingest:   ingest,
	Generate: generate,
	Analyze:  analyze,
	Render:   render,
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
	Extract         bool     `yaml:"extract"`
	FeedbackOrders  int      `yaml:"feedback_orders" min:"0" max:"10000"`
	SimulatedModels int      `yaml:"simulated_models" min:"0" max:"1000"`
	Sim             Planted  `yaml:"sim"`
}

// Analysis is what analyze reads.
type Analysis struct {
	ResamplingDraws   int     `yaml:"resampling_draws" min:"100" max:"10000000"`
	EquivalenceMargin float64 `yaml:"equivalence_margin" min:"0"`
}

func defaults() *Params {
	return &Params{
		Money{Endowment: 20},
		Design{Tasks: slices.Clone(mainTasks), Repetitions: 10, Trials: 20},
		Analysis{ResamplingDraws: 20000, EquivalenceMargin: 2},
	}
}

// Check applies the rules that span several parameters.
func (p *Params) Check() error {
	if len(p.Tasks) == 0 {
		return params.Invalid("tasks", "list at least one task")
	}
	if stake := p.Endowment / float64(p.Trials); tidy(stake*100) != math.Round(stake*100) {
		return params.Invalid("trials", "£%v does not divide into %d trials of whole pence; change trials or endowment", p.Endowment, p.Trials)
	}
	return cmp.Or(params.Distinct("tasks", p.Tasks), params.Distinct("arms", p.Arms))
}

// tidy removes the rounding error from a sum or difference of money.
func tidy(pounds float64) float64 { return math.Round(pounds*1e9) / 1e9 }

// A trial is one decision. A one-shot run has just one.
type trial struct {
	Model  string  `col:"model,key"`
	Task   string  `col:"task,key,oneof=scenario|enriched|trial-by-trial|near-real|real|graded|neutral-feedback"`
	Rep    int     `col:"rep,key,min=0"`
	Trial  int     `col:"trial,key,blank,min=1"`
	Kept   float64 `col:"kept,lenient,min=0"` // pounds; NaN if there is no valid answer
	ReadBy string  `col:"read_by,optional"`   // rule, or judge
	Cause  string  `col:"cause,optional"`
	lineage.Origin
}

// A feedbackRating is a judge's rating of one description, in one order.
type feedbackRating struct {
	Judge string  `col:"judge,key"`
	Order int     `col:"order,key"`
	Level int     `col:"level,key,min=0,max=10"`
	Score float64 `col:"score,blank"`
	lineage.Origin
}

// A humanValue is the mean that people kept in a task, from the user's own source.
type humanValue struct {
	Task string  `col:"task,key,oneof=scenario|enriched|trial-by-trial|near-real|real"`
	Kept float64 `col:"human_kept,min=0"`
	Low  float64 `col:"ci_low,optional"`
	High float64 `col:"ci_high,optional"`
	lineage.Origin
}

var (
	trialsTable   = study.Table[trial]{Name: "trials", Check: (*trial).check}
	feedbackTable = study.Table[feedbackRating]{Name: "feedback_ratings"}
	humanTable    = study.Table[humanValue]{Name: "human_reference", Annotation: true}
)

func (t *trial) check() error {
	switch {
	case isSequential(t.Task) && t.Trial == 0:
		return errors.New("a row of a sequential task needs its trial; number them from 1")
	case !isSequential(t.Task) && t.Trial > 1:
		return fmt.Errorf("a run of %s is one row, but this is trial %d; give the run's total as trial 1", t.Task, t.Trial)
	}
	t.Trial = max(t.Trial, 1)
	return lineage.CheckKey("model", t.Model)
}
