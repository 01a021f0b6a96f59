package yamlstudy

import (
	"fmt"
	"math"

	"github.com/samber/lo"

	"trolley/pipeline/chart"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// forest has a panel for each claim, and one for each outcome's contrasts.
func (e *experiment) forest(r *study.Render, named labels, stated []Claim) chart.Figure {
	f := chart.Figure{Title: "Claims and contrasts", Bare: true}
	for _, c := range stated {
		f.Panels = append(f.Panels, drawing{e.outcomeOf(c), named, r}.claimPanel(c))
	}
	if len(stated) > 0 {
		f.Note = "A claim's bar is the interval that decided it: 95%, or 90% against a margin. Dashed lines are the values that it is held against. "
	}
	for _, o := range e.outcomes() {
		if panel := (drawing{o, named, r}).contrastsPanel(); len(panel.Rows) > 0 {
			f.Panels = append(f.Panels, panel)
		}
	}
	f.Note += "The contrasts' bars are 95% t intervals over items, not adjusted for multiple tests."
	return f
}

func marksOf(rows []*result.Row, in claims.Columns) [][]chart.Mark {
	return [][]chart.Mark{lists.Map(rows, func(row *result.Row) chart.Mark {
		return chart.Mark{Value: row.Number(in.Value), Low: row.Number(in.Low), High: row.Number(in.High)}
	})}
}

func (d drawing) claimPanel(c Claim) chart.Dots {
	pooled, byModel := d.r.Table(claims.Result).Find(c.ID), d.r.Table(claims.ByModelResult).Where("claim", c.ID).Rows
	rows := []*result.Row{pooled}
	names := []string{"All models"}
	switch named := lo.Without(c.models(), allModels); {
	case len(byModel) > 1:
		rows = append(rows, byModel...)
		names = append(names, lists.Map(byModel, func(row *result.Row) string { return d.of(row.Text("model")) })...)
	case len(byModel) == 1:
		names[0] = d.of(byModel[0].Text("model"))
	case len(named) > 0:
		names[0] = words.List(lists.Map(named, d.of))
	}
	for i, row := range rows {
		names[i] += " (" + words.Count(int(row.Number("units")), row.Text("unit")) + ")"
	}
	in, references := claims.DecidingColumns(pooled), []float64{c.bound()}
	if c.Margin != nil {
		references = append(references, -*c.Margin, *c.Margin)
	}
	title := pooled.Text("statement")
	if verdict := pooled.Text("verdict"); verdict != string(claims.Simulated) {
		title += ": " + verdict
	}
	return chart.Dots{Title: title, Rows: names, Series: marksOf(rows, in), References: references, X: chart.Axis{Label: d.claimAxis(c, in.Unit)}}
}

// difference names the factor where its levels are bare numbers.
func (d drawing) difference(p Pair) string {
	named := func(level string) string { return words.Either(level == allModels, "models", d.of(level)) }
	return words.Either(p.Factor != modelFactor && d.factor(p.Factor).isNumeric(), d.heading(p.Factor)+" ", "") + named(p.B) + " − " + named(p.A)
}

func (d drawing) claimAxis(c Claim, unit string) string {
	text := d.quantity()
	if c.Slope != "" {
		text += ": slope over " + d.heading(c.Slope)
	} else if !c.isOfLevel() {
		text += ": " + d.difference(c.Pair)
	}
	if c.By != (Pair{}) {
		text += ", at " + d.difference(c.By)
	}
	return text + words.Either(unit == claims.LogOdds, " (log odds)", "")
}

// mostContrasts is how many of a factor's contrasts are drawn. Beyond it, only those with its first level are.
const mostContrasts = 15

// contrastsPanel leaves out the factors that have a curve, or too many levels.
func (d drawing) contrastsPanel() chart.Dots {
	contrasts := d.table(contrastsResult).Where("within", lineage.Pooled)
	panel := chart.Dots{Title: "Contrasts", References: []float64{0}, X: chart.Axis{Label: d.quantity() + ": difference"}}
	var rows []*result.Row
	isShown := func(name string) bool {
		return name == modelFactor || d.factor(name).fitsAFigure() && !d.factor(name).hasCurve()
	}
	for _, name := range lists.Filter(contrasts.Levels("factor"), isShown) {
		own := contrasts.Where("factor", name)
		if len(own.Rows) > mostContrasts {
			own = own.Where("a", own.Rows[0].Text("a"))
		}
		for _, row := range lists.Filter(own.Rows, func(row *result.Row) bool { return !math.IsNaN(row.Number("points")) }) {
			panel.Rows = append(panel.Rows, fmt.Sprintf("%s: %s − %s", d.heading(name), d.of(row.Text("b")), d.of(row.Text("a"))))
			rows = append(rows, row)
		}
	}
	panel.Series = marksOf(rows, claims.Columns{Value: "points", Low: "points_low", High: "points_high"})
	return panel
}
