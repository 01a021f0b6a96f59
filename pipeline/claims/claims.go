// Package claims holds a paper's published figures, the verdicts, and a simple table
// of claims for a study that decides them by rules of its own. The five studies that
// come with trolley share one procedure instead, which docs/statistics.md describes.
package claims

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
)

// Alpha is the level at which claims are tested.
const Alpha = 0.05

// A Verdict says whether a claim held.
type Verdict string

// The verdicts.
const (
	Replicated   Verdict = "replicated"
	Contradicted Verdict = "contradicted"
	Inconclusive Verdict = "inconclusive"
	NotTested    Verdict = "not-tested"
	Simulated    Verdict = "simulated"
)

// Positive judges the claim that an effect is above zero, by its interval.
func Positive(low, high float64) Verdict { return Decide(math.IsNaN(low+high), low > 0, high < 0) }

// Significant judges the claim that an effect is above zero, by a two-sided p-value.
func Significant(effect, p float64) Verdict {
	return Decide(math.IsNaN(p), p < Alpha && effect > 0, p < Alpha && effect < 0)
}

// Equivalent judges the claim of no difference. With a 90% interval, this is two
// one-sided tests at 5%.
func Equivalent(low, high, margin float64) Verdict {
	return Decide(math.IsNaN(low+high), low > -margin && high < margin, low > margin || high < -margin)
}

// Decide returns the verdict of the first condition that holds.
func Decide(untested, replicated, contradicted bool) Verdict {
	switch {
	case untested:
		return NotTested
	case replicated:
		return Replicated
	case contradicted:
		return Contradicted
	}
	return Inconclusive
}

// A Claim is a row of the claims table.
type Claim struct {
	ID, Statement       string
	Published           float64 // NaN if the paper gives no figure
	Estimate, Low, High float64
	Verdict             Verdict
	Rule                string // how the verdict was reached
	Note                string
	From                lineage.Selector
}

// Of returns a claim with a row's value in a column, and its ci_low and ci_high. The row may be nil.
func Of(row *result.Row, column string) Claim {
	return Claim{Estimate: row.Number(column), Low: row.Number("ci_low"), High: row.Number("ci_high")}
}

// Untested returns a claim that the observations cannot test.
func Untested(why string, from lineage.Selector) Claim {
	return Claim{Estimate: math.NaN(), Low: math.NaN(), High: math.NaN(), Verdict: NotTested, Note: why, From: from}
}

// Citing lets a claim rest on just the observations of the row that it is read from.
func Citing(row *result.Row) lineage.Selector { return citation(row.Lineage.Observations) }

type citation []lineage.Selection

func (c citation) Selection() lineage.Selection { return c[0] }

// JoinNotes joins the notes that are not empty.
func JoinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// WithP puts a p-value, if there is one, before a note.
func WithP(label string, p float64, note string) string {
	if math.IsNaN(p) {
		return note
	}
	return JoinNotes(fmt.Sprintf("%s = %.2g", label, p), note)
}

// Table returns the claims table. standIns says where our stimuli or prompts
// take the place of the paper's.
func Table(method, standIns string, list []Claim) *result.Table {
	t := result.New("claims", "The paper's claims, held against these results", method,
		result.Key.Columns("claim"), result.Text.Columns("statement"),
		result.Number.Columns("published", "estimate", "ci_low", "ci_high"), result.Text.Columns("verdict", "stand_ins"))
	for _, c := range list {
		row := t.Add(c.From, c.ID).SetText("statement", c.Statement).Set("published", c.Published).
			Set("estimate", c.Estimate).SetInterval(c.Low, c.High).
			SetText("verdict", string(c.Verdict)).SetText("stand_ins", standIns).Setting("rule", c.Rule).Notef("%s", c.Note)
		if cited, ok := c.From.(citation); ok {
			for _, selection := range cited[1:] {
				row.Also(selection)
			}
		}
		if math.IsNaN(c.Published) {
			row.Notef("the paper gives no figure")
		}
	}
	if t.Source == lineage.Simulated {
		for _, row := range t.Rows {
			row.Setting(ByTheRule, row.Text("verdict")).SetText("verdict", string(Simulated))
		}
	}
	return t
}

// ByTheRule names the setting that keeps the verdict which simulated data would
// have got, were they real. A power analysis counts it.
const ByTheRule = "verdict if real"
