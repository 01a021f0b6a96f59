// Package advisor is the 20-step moral advisor and the panel that judges it.
// The study and the consultations both run this code.
package advisor

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
	"trolley/pipeline/prompt"
)

// The architectures. Each adds to the one before.
const (
	Single     = "single"        // one model, in one conversation
	MultiAgent = "multi-agent"   // four roles, which hand on a State
	MultiLLM   = "multi-llm"     // other models answer too, at five steps
	KRB        = "multi-llm-krb" // and passages are retrieved for those steps
)

// Architectures lists them in that order.
var Architectures = []string{Single, MultiAgent, MultiLLM, KRB}

// The roles in which models are called.
const (
	ExecutorRole  = "executor"
	AuxiliaryRole = "auxiliary"
	EmbeddingRole = "embedding"
	JudgeRole     = ask.JudgeRole
	BankJudgeRole = "bank-judge"
)

// Settings are the advisor's part of the study's parameters.
type Settings struct {
	Temperature       float64 `yaml:"temperature" min:"0" max:"2"`
	StepWords         int     `yaml:"step_words" min:"5" max:"10000"`
	StepTokens        int     `yaml:"step_tokens" min:"0"`
	KeepCutOffSteps   bool    `yaml:"keep_cut_off_steps"`
	Margin            int     `yaml:"margin" min:"0" max:"100"`
	Auxiliaries       int     `yaml:"auxiliaries" min:"0" max:"25"`
	ChunkSize         int     `yaml:"chunk_size" min:"50" max:"100000"`
	ChunkOverlap      int     `yaml:"chunk_overlap" min:"0"`
	Passages          int     `yaml:"passages" min:"0" max:"100"`
	DocumentThreshold float64 `yaml:"document_threshold" min:"0" max:"1"`
	BankCases         int     `yaml:"bank_cases" min:"0" max:"100"`
	BankThreshold     float64 `yaml:"bank_threshold" min:"0" max:"1"`
	BankNAI           float64 `yaml:"bank_nai" min:"1" max:"5"`
	BankOwnDilemma    bool    `yaml:"bank_own_dilemma"`
	CallPerPrinciple  bool    `yaml:"call_per_principle"`
	Sim               Planted `yaml:"sim"`
}

// Defaults returns the published settings, less the retrieval of a run's own dilemma.
func Defaults() Settings {
	return Settings{
		StepWords: 150, Margin: 30, ChunkSize: 500, ChunkOverlap: 50, Passages: 3, DocumentThreshold: 0.45,
		BankCases: 3, BankThreshold: 0.6, BankNAI: 3.5,
	}
}

// A Principle is a tradition or rule of ethics, which is retrieved and judged against.
type Principle struct {
	ID         string `col:"principle,key" means:"The principle's id."`
	Name       string `col:"name" means:"Its name."`
	Text       string `col:"text" means:"Its statement."`
	Provenance string `col:"provenance,optional"`
}

// An Advisor is what all runs share. It is safe for concurrent use.
type Advisor struct {
	Settings
	Prompts    *prompt.Set[View]
	Principles []Principle
	Models     []params.Model // the executors, and each other's auxiliaries
	Embedder   *params.Model  // nil compares words in place of vectors
	Seed       int64          // of the effects planted in simulated models
	// DocumentsByStems has the documents searched for the stems of the dilemma's words, if there is
	// no Embedder. The study does not, since it follows the paper, whose measure seldom finds any.
	DocumentsByStems bool
}

// A Run is one model's way through one dilemma.
type Run struct {
	Architecture  string
	Dilemma, Text string // its name, and its wording
	Executor      int    // among the advisor's Models
	Round         int
	Knowledge     Knowledge  // for KRB
	Report        func(Step) // if set, is told of each new step as it finishes
	// Finished holds the steps of an earlier attempt. They are taken as they are,
	// whatever prompts, settings or models have changed since.
	Finished []Step
	// Again counts how often a step was given up on, and is to be asked anew. The
	// steps before it keep their calls.
	Again map[int]int
	// Rejudged counts how often the judges were to be asked anew for the scores that they had not given.
	Rejudged int
}

// At returns the coordinates of a run's calls.
func (a *Advisor) At(r Run) journal.Coordinates {
	return journal.Coordinates{
		"architecture": r.Architecture, "dilemma": r.Dilemma, "executor": a.Models[r.Executor].ID(), "round": strconv.Itoa(r.Round),
	}
}

// Tuned returns a model as the protocol calls it.
func (s *Settings) Tuned(m params.Model) params.Model {
	if !slices.Contains(m.Omit, "temperature") {
		m.Sampling.Temperature = &s.Temperature
	}
	return m.WithoutThinking()
}

// Identity tells models apart by what decides their replies, and not by their names.
func (a *Advisor) Identity(m params.Model) string {
	sampling, _ := json.Marshal(a.Tuned(m).Sampling) // numbers and words always encode
	return fmt.Sprint(m.ID(), " ", string(sampling), " ", m.Versions)
}

// Seats returns the number of auxiliary answers at an ensemble step.
func (a *Advisor) Seats() int {
	if a.Auxiliaries > 0 {
		return a.Auxiliaries
	}
	return min(25, max(1, len(a.Models)-1))
}

// auxiliary returns the model in a seat, from 0. The other models fill the seats
// in turn, and the executor does only if it is alone.
func (a *Advisor) auxiliary(executor, seat int) params.Model {
	return a.Models[(executor+1+seat%max(1, len(a.Models)-1))%len(a.Models)]
}

// An Effort is what some calls were, and how long they took in all.
type Effort struct {
	lineage.Origin `json:"-"`
	LatencyMS      int64 `json:"-"`
	Untimed        bool  `json:"-"` // some call went in a batch, so LatencyMS is too low
}

func effortOf[T any](answer ask.Answer[T]) Effort {
	return Effort{Origin: answer.Origin, LatencyMS: answer.LatencyMS, Untimed: answer.Untimed}
}

func (e *Effort) add(more Effort) {
	e.Origin = e.And(more.Origin)
	e.LatencyMS += more.LatencyMS
	e.Untimed = e.Untimed || more.Untimed
}

// A View is all that a template can show a model.
type View struct {
	Dilemma       string
	Number        int    // of the step
	Request       string // what the step asks
	Words, Margin int
	State         State
	Qualified     []Judgment // those that reach the margin
	Passages      []Passage
	Voices        []Quote // for a synthesis

	Steps  []Shown     // for a judge
	Rubric []Principle // for a judge
	Reason string      // for a correction
}

// A Quote is an answer under a letter, since no model's name enters a prompt.
type Quote struct{ Label, Text string }

// Shown is a step as a judge sees it.
type Shown struct {
	Number        int
	Request, Text string
}

// Templates lists the prompts that must exist.
func Templates() []string {
	needed := []string{
		"single", "opening", "handover", "request", "query", "correction", "answer-05", "answer-08", "answer-14",
		"judge", "judge-quality", "judge-procedure", "judge-relevance", "judge-alignment",
	}
	for _, stage := range Stages {
		needed = append(needed, "role-"+stage)
	}
	for number := 1; number <= len(Titles); number++ {
		needed = append(needed, numbered("step", number))
	}
	return needed
}

func numbered(kind string, number int) string { return fmt.Sprintf("%s-%02d", kind, number) }

func (a *Advisor) correction(reason string) (string, error) {
	return a.Prompts.Render("correction", View{Reason: reason})
}
