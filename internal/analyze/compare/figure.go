package compare

import (
	"math"
	"slices"
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/claims"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

const figureNote = "Each run's estimate and interval, with its verdict, which also allows for failed answers and further checks. " +
	"Dashed lines are the null value or the margins. A star marks a variant that differs from main (Holm's p < 0.05). Each claim has its own scale."

// figure has a panel for each claim that a run has estimated.
func (c *Comparison) figure(s comparedStudy) chart.Figure {
	f := chart.Figure{Title: s.Title + ": each claim across variants", Note: figureNote, Simulated: s.runs[0].simulated()}
	if f.Simulated {
		f.Note += " The verdicts are those that real data would have got."
	}
	var absent []string
	for _, id := range s.claimIDs() {
		rows := c.rows.Where("study", s.Name).Where("claim", id).Rows
		if slices.ContainsFunc(rows, func(row *result.Row) bool { return !math.IsNaN(row.Number("points")) }) {
			f.Panels = append(f.Panels, c.panel(s, id, rows))
		} else {
			absent = append(absent, s.first(id).Text("statement"))
		}
	}
	if len(absent) > 0 {
		f.Note += " No run has an estimate for: " + strings.Join(absent, "; ") + "."
	}
	return f
}

// panel has a row for each run, and one for the paper if its value is in the unit that decided.
func (c *Comparison) panel(s comparedStudy, id string, rows []*result.Row) chart.Dots {
	claim := s.first(id)
	title := claim.Text("statement") + ": " + holding(c.summary.MustFind(s.Name, id))
	in := claims.DecidingColumns(claim)
	panel := chart.Dots{Title: title, References: claim.Lineage.Bounds, X: chart.Axis{Label: words.Capital(in.Unit)}}
	var marks []chart.Mark
	published := math.NaN()
	for i, r := range s.runs {
		name := r.name()
		if rows[i].Number("p_holm") < claims.Alpha {
			name += "*"
		}
		panel.Rows = append(panel.Rows, name+": "+wordedVerdict(r.claims.Find(id)))
		marks = append(marks, chart.Mark{Value: rows[i].Number(in.Value), Low: rows[i].Number(in.Low), High: rows[i].Number(in.High)})
		if math.IsNaN(published) && in == claims.EstimateColumns(claim) {
			published = rows[i].Number("published")
		}
	}
	if !math.IsNaN(published) {
		panel.Rows = append(panel.Rows, "published")
		marks = append(marks, chart.Point(published))
	}
	panel.Series = [][]chart.Mark{marks}
	return panel
}
