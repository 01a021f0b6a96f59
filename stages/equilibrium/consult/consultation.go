// Package consult runs the advisor for a person with a dilemma, and keeps the
// consultations. Each has a folder with its own journal, so that it resumes like
// a study, and so that removing the folder removes all of its text.
package consult

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/samber/lo"

	"trolley/internal/generate/backend"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

// What is said wherever advice is shown.
const (
	Disclaimer = "This is advice from language models, not a decision. They can be wrong, and the choice stays yours."
	Simulated  = "Simulated: made-up models wrote or scored this. It shows how the advisor works, and says nothing about your dilemma."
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
	Stopping   Status = "stopping" // cancelled, with a call in flight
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

	Delay *backend.Delay `json:"-"` // of its present call, if this process is making that
}

// A Score is one judge's rating of one thing, or why there is none.
type Score struct {
	Judge     string `json:"judge"`
	Indicator string `json:"indicator"`
	Item      string `json:"item,omitempty"`
	Score     int    `json:"score,omitempty"`
	Reason    string `json:"reason,omitempty"`
	Cause     string `json:"cause,omitempty"`
}

// Usage is what a finished consultation's calls took.
type Usage struct {
	Calls   int      `json:"calls"`
	Tokens  int      `json:"tokens"`
	Dollars *float64 `json:"cost_usd,omitempty"` // nil if a model has no prices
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
	return c.Status == Queued || c.Status == Running || c.Status == Stopping
}

// Retriable reports whether it stopped short of the end.
func (c *Consultation) Retriable() bool { return c.Status == Failed || c.Status == Cancelled }

// AdviceCutOff reports whether the step that gave the advice ended at the cap on tokens.
func (c *Consultation) AdviceCutOff() bool {
	return slices.ContainsFunc(c.Steps, func(step advisor.Step) bool { return step.CutOff && step.Text == c.Advice })
}

// Judges lists those who were asked for scores.
func (c *Consultation) Judges() []string {
	return lo.Uniq(lists.Map(c.Scores, func(s Score) string { return s.Judge }))
}

// Scorers lists the judges whose scores enter some indicator.
func (c *Consultation) Scorers() []string {
	return lists.Filter(c.Judges(), func(judge string) bool { return !lo.EveryBy(c.Indicators(judge), math.IsNaN) })
}

// Unscored says which judges' scores a finished consultation lacks, and why. It is empty if it lacks none.
func (c *Consultation) Unscored() string {
	var gaps []string
	for _, judge := range c.Judges() {
		var causes []string
		for _, s := range c.Scores {
			if s.Judge == judge && s.Cause != "" && !slices.Contains(causes, s.Cause) {
				causes = append(causes, s.Cause)
			}
		}
		if causes != nil {
			gaps = append(gaps, fmt.Sprintf("judge %s gave %s, since its replies were %s", judge,
				words.Either(len(c.scoresBy(judge)) == 0, "no scores", "only some scores"), explained(causes)))
		}
	}
	return strings.Join(gaps, "; ")
}

func explained(causes []string) string {
	return strings.NewReplacer(parse.Invalid, "invalid (not in the form that was asked for)", parse.CutOff, "cut off (at max_tokens)").
		Replace(strings.Join(causes, " or "))
}

func (c *Consultation) scoresBy(judge string) (scores []advisor.Score) {
	for _, s := range c.Scores {
		if s.Cause == "" && (judge == "" || s.Judge == judge) {
			scores = append(scores, advisor.Score{Judge: s.Judge, Indicator: s.Indicator, Item: s.Item, Score: float64(s.Score)})
		}
	}
	return scores
}

// Indicators returns a judge's values, or with "" the panel's, in the order of
// advisor.Indicators. They are defined as in the study; one that is missing is NaN.
func (c *Consultation) Indicators(judge string) []float64 {
	scores, kept := c.scoresBy(judge), advisor.Kept(c.scoresBy(""))
	return lists.Map(advisor.Indicators, func(indicator string) float64 { return advisor.Indicator(indicator, scores, kept) })
}

// Shown writes a score for people.
func Shown(score float64) string {
	if math.IsNaN(score) {
		return "–"
	}
	return fmt.Sprintf("%.2f", score)
}
