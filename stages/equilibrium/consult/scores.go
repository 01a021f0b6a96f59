package consult

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

// A Score is one judge's rating of one thing, or why there is none.
type Score struct {
	Judge     string `json:"judge"`
	Indicator string `json:"indicator"`
	Item      string `json:"item,omitempty"`
	Score     int    `json:"score,omitempty"`
	Reason    string `json:"reason,omitempty"`
	Cause     string `json:"cause,omitempty"`
}

// callFailed is the cause of a score that is missing because the judge gave no reply at all.
const callFailed = "failed"

func (s Score) missing() bool { return s.Cause != "" }

// unusable reports whether the score is missing although the judge replied.
func (s Score) unusable() bool { return s.missing() && s.Cause != callFailed }

func (s Score) sameQuestion(other Score) bool {
	return s.Judge == other.Judge && s.Indicator == other.Indicator && s.Item == other.Item
}

// Judges lists those who were asked for scores.
func (c *Consultation) Judges() []string {
	return lo.Uniq(lists.Map(c.Scores, func(s Score) string { return s.Judge }))
}

// Scorers lists the judges whose scores enter some indicator.
func (c *Consultation) Scorers() []string {
	return lists.Filter(c.Judges(), func(judge string) bool { return !lo.EveryBy(c.Indicators(judge), math.IsNaN) })
}

// Unscored says which judges' scores it lacks, and why. It is empty if it lacks none, or is still under way.
func (c *Consultation) Unscored() string {
	if c.Active() {
		return ""
	}
	var gaps []string
	for _, judge := range c.Judges() {
		if why := c.whyMissing(judge); why != "" {
			gaps = append(gaps, fmt.Sprintf("judge %s gave %s, since %s", judge,
				words.Either(len(c.scoresBy(judge)) == 0, "no scores", "only some scores"), why))
		}
	}
	return strings.Join(gaps, "; ")
}

var explained = strings.NewReplacer(parse.Invalid, "invalid (not in the form that was asked for)", parse.CutOff, "cut off (at max_tokens)")

func (c *Consultation) whyMissing(judge string) string {
	var causes, reasons []string
	for _, s := range c.Scores {
		if s.Judge == judge && s.unusable() {
			lists.Include(&causes, explained.Replace(s.Cause))
		}
	}
	if causes != nil {
		reasons = append(reasons, "its replies were "+strings.Join(causes, " or "))
	}
	if slices.ContainsFunc(c.Scores, func(s Score) bool { return s.Judge == judge && s.Cause == callFailed }) {
		reasons = append(reasons, "a call failed ("+c.JudgeErrors[judge]+")")
	}
	return strings.Join(reasons, " and ")
}

// scoresBy returns the scores that a judge gave, or with "" any judge.
func (c *Consultation) scoresBy(judge string) (scores []advisor.Score) {
	for _, s := range c.Scores {
		if !s.missing() && (judge == "" || s.Judge == judge) {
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

// A Mean is the value of an indicator.
type Mean struct {
	Indicator string
	Value     float64
	Basis     string // what it is the mean of, or why it is NaN
}

// Means is Indicators with what each rests on.
func (c *Consultation) Means(judge string) (means []Mean) {
	for i, value := range c.Indicators(judge) {
		m := Mean{Indicator: advisor.Indicators[i], Value: value}
		if math.IsNaN(value) {
			m.Basis = c.whyNone(judge, m.Indicator)
		} else {
			m.Basis = c.countJudges(judge, m.Indicator)
		}
		means = append(means, m)
	}
	return means
}

// countJudges says how many judges' scores enter an indicator. It is a range if that differs between its parts.
func (c *Consultation) countJudges(judge, indicator string) string {
	parts := []string{indicator}
	switch indicator {
	case advisor.NAI:
		parts = []string{advisor.Relevance, advisor.Alignment}
	case advisor.Overall:
		parts = advisor.Rated
	}
	counts := lists.Map(parts, func(part string) int {
		judges, _ := advisor.ByJudge(c.scoresBy(judge), part)
		return len(judges)
	})
	fewest, most := slices.Min(counts), slices.Max(counts)
	if fewest == most {
		return words.Count(most, "judge")
	}
	return fmt.Sprintf("%d to %d judges", fewest, most)
}

// whyNone says why an indicator has no value.
func (c *Consultation) whyNone(judge, indicator string) string {
	ratedRelevance, _ := advisor.ByJudge(c.scoresBy(judge), advisor.Relevance)
	switch {
	case c.Active():
		return "not scored yet"
	case indicator == advisor.Overall:
		return "needs the other four"
	case indicator != advisor.NAI:
		return "no score was given"
	case len(ratedRelevance) == 0:
		return "relevance was not scored"
	case len(advisor.Kept(c.scoresBy(""))) == 0:
		return "no principle was found relevant"
	}
	return "a relevant principle lacks a score"
}

// Shown writes a score for people.
func Shown(score float64) string {
	if math.IsNaN(score) {
		return "–"
	}
	return fmt.Sprintf("%.2f", score)
}
