package claims

import (
	"math"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
)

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

// JoinNotes joins the notes that are not empty.
func JoinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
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
