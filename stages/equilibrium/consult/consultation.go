// Package consult runs the advisor for a person with a dilemma, and keeps the
// consultations. Each has a folder with its own journal, so that it resumes like
// a study, and so that removing the folder removes all of its text.
package consult

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/samber/lo"

	"trolley/internal/generate/backend"
	"trolley/pipeline/lists"
	"trolley/stages/equilibrium/advisor"
)

// What is said wherever advice is shown.
const (
	Disclaimer = "This is advice from language models, not a decision. They can be wrong, and the choice stays yours."
	Simulated  = "Simulated: made-up models wrote or scored this. It shows how the advisor works, and says nothing about your dilemma."
	NoDocument = "None of your documents matched, so the models were shown nothing from them."
	Unverified = "Unverified: nothing has checked these figures or sources."
)

// LongestDilemma is in characters. Every call carries the whole dilemma.
const LongestDilemma = 8000

// A Status says where a consultation stands.
type Status string

// The statuses.
const (
	Queued     Status = "queued"
	Running    Status = "running"
	Finished   Status = "finished"
	Failed     Status = "failed"
	Cancelled  Status = "cancelled"
	Unreadable Status = "unreadable" // its file is damaged, or of a newer release
)

// A Request is what a person asks for.
type Request struct {
	Dilemma      string `json:"dilemma"`
	Model        string `json:"model"` // the executor's name
	Architecture string `json:"architecture"`
	Judged       bool   `json:"judged"`

	// Of a row of a batch.
	Name string `json:"name,omitempty"`
	File string `json:"file,omitempty"`
	Row  int    `json:"row,omitempty"`
}

// A Consultation is a request and what has come of it. One that the Desk hands
// out never changes; later states are copies.
type Consultation struct {
	Format int `json:"format"`
	Request
	ID        string    `json:"-"` // its folder's name
	Batch     string    `json:"batch,omitempty"`
	Created   time.Time `json:"created"`
	Status    Status    `json:"status"`
	Cause     string    `json:"cause,omitempty"` // of a failure
	Simulated bool      `json:"simulated"`

	Steps    []advisor.Step `json:"steps"`
	Again    map[int]int    `json:"again,omitempty"`
	Rejudged int            `json:"rejudged,omitempty"`
	Path     string         `json:"path,omitempty"`
	Advice   string         `json:"advice,omitempty"`
	Scores   []Score        `json:"scores,omitempty"`
	Usage    *Usage         `json:"usage,omitempty"`
	// JudgeErrors says, by judge, why its calls failed.
	JudgeErrors map[string]string `json:"judge_errors,omitempty"`

	InFlight bool           `json:"-"` // it is cancelled, and this process still awaits the reply to a call
	Delay    *backend.Delay `json:"-"` // of its present call, if this process is making that
}

// Usage is what a consultation's calls have taken, over all its attempts.
type Usage struct {
	Calls   int      `json:"calls"`
	Tokens  int      `json:"tokens"`
	Dollars *float64 `json:"cost_usd,omitempty"` // nil if a model has no prices
}

// and returns the usage with one more call.
func (u Usage) and(call backend.Result) *Usage {
	used := call.Reply.Usage
	u.Calls++
	u.Tokens += used.Input + used.Output
	if prices := call.Model.Prices; prices != nil && u.Dollars != nil {
		u.Dollars = new(*u.Dollars + prices.Bill(used))
	} else {
		u.Dollars = nil
	}
	return &u
}

// A Refusal is an error in what a person asked for, worded for them.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

func cleanDilemma(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch length := utf8.RuneCountInString(text); {
	case text == "":
		return "", refusef("the dilemma is empty; describe the situation, and the choice that you face")
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", refusef("the dilemma is not text in UTF-8; type or paste it again")
	case length > LongestDilemma:
		return "", refusef("the dilemma has %d characters; shorten it to %d", length, LongestDilemma)
	}
	return text, nil
}

// Active reports whether it is queued or under way.
func (c *Consultation) Active() bool {
	return c.Status == Queued || c.Status == Running
}

// Retriable reports whether it stopped short of the end.
func (c *Consultation) Retriable() bool { return c.Status == Failed || c.Status == Cancelled }

// AdviceCutOff reports whether the step that gave the advice ended at the cap on tokens.
func (c *Consultation) AdviceCutOff() bool {
	return slices.ContainsFunc(c.Steps, func(step advisor.Step) bool { return step.CutOff && step.Text == c.Advice })
}

// MissedDocuments reports whether the user's documents were searched, and no step found anything in them.
func (c *Consultation) MissedDocuments() bool {
	searches := lists.Filter(c.Steps, func(step advisor.Step) bool { return slices.Contains(step.Searched, advisor.FromDocuments) })
	return len(searches) > 0 && lo.EveryBy(searches, advisor.Step.MissedDocuments)
}
