package compare

import (
	"math"

	"trolley/pipeline/chart"
	"trolley/pipeline/claims"
)

const figureNote = "Each run's estimate, with the interval that decided its verdict. Dashed lines are what main tests against. " +
	"A star marks a variant that differs from main (Holm's p < 0.05). Each claim has its own scale."

// figure has a panel for each claim, with a row for each run and one for the paper.
func (c *Comparison) figure(s comparedStudy) chart.Figure {
	f := chart.Figure{Title: s.Title + ": each claim across variants", Note: figureNote, Columns: 2, Simulated: s.runs[0].simulated()}
	if f.Simulated {
		f.Note += " The verdicts are those that real data would have got."
	}
	for _, id := range s.claimIDs() {
		panel := chart.Dots{Title: id + " " + holding(c.summary.MustFind(s.Name, id)), References: s.first(id).Lineage.Bounds}
		var marks []chart.Mark
		published := math.NaN()
		for _, r := range s.runs {
			row, name := c.rows.MustFind(s.Name, id, r.name()), r.name()
			if row.Number("p_holm") < claims.Alpha {
				name += "*"
			}
			panel.Rows = append(panel.Rows, name+": "+string(verdictOf(r.claims.Find(id))))
			marks = append(marks, chart.MarkOf(row, "estimate"))
			if math.IsNaN(published) {
				published = row.Number("published")
			}
		}
		if !math.IsNaN(published) {
			panel.Rows = append(panel.Rows, "published")
			marks = append(marks, chart.Point(published))
		}
		panel.Series = [][]chart.Mark{marks}
		f.Panels = append(f.Panels, panel)
	}
	return f
}
