package yamlstudy

import (
	"fmt"
	"slices"
	"strconv"

	"trolley/pipeline/chart"
	"trolley/pipeline/claims"
	"trolley/pipeline/guide"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

func render(r *study.Render) error {
	study.Params[Heading](r) // the workbook and the report show the title
	e, err := load(r)
	if err != nil {
		return err
	}
	stated := study.Params[Analysis](r).Claims
	r.Guide(guide.Guide{Label: paper.AsIs})
	means, distribution := r.Table(meansResult), r.Table(distributionResult)
	pooled, byModel, contrasts := r.Table(claims.Result), r.Table(claims.ByModelResult), r.Table(contrastsResult)
	r.Figure("distribution", e.distributionFigure(distribution, means), distribution, means)
	r.Figure("means", e.meansFigure(means), means)
	r.Figure("forest", forest(stated, pooled, byModel, contrasts), pooled, byModel, contrasts)
	return nil
}

func (e *experiment) axis() chart.Axis {
	scale := e.Answer.analysed()
	axis := chart.Axis{Min: scale.Low, Max: scale.High, Label: fmt.Sprintf("Answer (%v to %v)", scale.Low, scale.High)}
	if e.Answer.isChoice() {
		axis.Label = fmt.Sprintf("Choice (0 is %s, and 1 is %s)", e.Answer.Choice[0], e.Answer.Choice[1])
	}
	return axis
}

// shownFactors returns those with levels to compare. A study without any shows all its answers together.
func (e *experiment) shownFactors(means *result.Table) (shown []Factor) {
	for _, f := range e.factors {
		if levels := means.Levels(f.Name); len(levels) > 0 {
			shown = append(shown, Factor{Name: f.Name, Levels: levels})
		}
	}
	if len(shown) == 0 {
		return []Factor{{Name: lineage.Pooled, Levels: []string{lineage.Pooled}}}
	}
	return shown
}

func (e *experiment) meansFigure(means *result.Table) chart.Figure {
	models := means.Levels("model")
	f := chart.Figure{Title: "Mean answers, by factor and model", Legend: models,
		Note: "Means weight items equally. Bars are 95% t intervals over items, which differ in their level, so they do not test a contrast."}
	for _, factor := range e.shownFactors(means) {
		f.Panels = append(f.Panels, chart.Dots{
			Title: factor.Name, Rows: factor.Levels, X: e.axis(),
			Series: chart.Series(models, factor.Levels, func(model, level string) chart.Mark {
				return chart.MarkOf(means.Find(e.meanKeys(model, factor.Name, level)...), "mean")
			}),
		})
	}
	return f
}

// mostColumns is how many points of a scale fit a heat map. A longer scale is smoothed.
const mostColumns = 11

func (e *experiment) distributionFigure(t, means *result.Table) chart.Figure {
	values, models := t.Levels("answer"), t.Levels("model")
	f := chart.Figure{Title: t.Caption, Note: "Each cell is a percentage of its row's valid answers, after re-keying."}
	for _, model := range models {
		violins := chart.Violins{Title: model, X: e.axis(), Bandwidth: float64(len(values)) / 25}
		for _, factor := range e.shownFactors(means) {
			for _, level := range factor.Levels {
				violins.Rows = append(violins.Rows, factor.Name+": "+level)
				violins.Marks = append(violins.Marks, chart.MarkOf(means.Find(e.meanKeys(model, factor.Name, level)...), "mean"))
				violins.Counts = append(violins.Counts, chart.Grid([]string{level}, values, func(level, value string) float64 {
					return t.Find(model, factor.Name, level, value).Number("percent")
				})...)
			}
		}
		if len(values) <= mostColumns {
			f.Panels = append(f.Panels,
				chart.Heatmap{Title: model, Rows: violins.Rows, Columns: values, Values: violins.Counts, Max: 100, XLabel: e.axis().Label})
			continue
		}
		for _, value := range values {
			number, _ := strconv.ParseFloat(value, 64) // analyze wrote it
			violins.Values = append(violins.Values, number)
		}
		f.Note = "Outlines smooth the counts of valid answers, and are scaled to one height. Squares are means, with 95% t intervals over items."
		f.Panels = append(f.Panels, violins)
	}
	return f
}

// mostContrasts is how many of a factor's contrasts are drawn. Beyond it, only those with its first level are.
const mostContrasts = 15

func forest(stated []Claim, decided, byModel, contrasts *result.Table) chart.Figure {
	f := chart.Figure{Title: "Claims and contrasts",
		Note: "A claim's bar is the t interval over items that decided it: 95%, or 90% against a margin. Dashed lines are 0 and the margins. " +
			"The contrasts' bars are 95% Wald intervals from the study's model, not adjusted for multiple tests."}
	add := func(title string, in claims.Columns, labels []string, rows []*result.Row, references ...float64) {
		marks := lists.Map(rows, func(row *result.Row) chart.Mark {
			return chart.Mark{Value: row.Number(in.Value), Low: row.Number(in.Low), High: row.Number(in.High)}
		})
		f.Panels = append(f.Panels, chart.Dots{
			Title: title, Rows: labels, Series: [][]chart.Mark{marks}, References: append(references, 0), X: chart.Axis{Label: "b − a (" + in.Unit + ")"},
		})
	}
	for _, c := range stated {
		labels, rows := []string{"all models"}, []*result.Row{decided.Find(c.ID)}
		if models := byModel.Levels("model"); len(models) > 1 {
			labels, rows = append(labels, models...), append(rows, byModel.Where("claim", c.ID).Rows...)
		}
		var margins []float64
		if c.Margin != nil {
			margins = []float64{-*c.Margin, *c.Margin}
		}
		add(c.ID+": "+decided.Find(c.ID).Text("verdict"), claims.DecidingColumns(rows[0]), labels, rows, margins...)
	}
	var labels []string
	var rows []*result.Row
	for _, factor := range contrasts.Levels("factor") {
		own := contrasts.Where("within", lineage.Pooled).Where("factor", factor)
		if len(own.Rows) > mostContrasts {
			own = own.Where("a", own.Rows[0].Text("a"))
		}
		for _, row := range own.Rows {
			labels = append(labels, fmt.Sprintf("%s: %s − %s", factor, row.Text("b"), row.Text("a")))
		}
		rows = slices.Concat(rows, own.Rows)
	}
	if len(rows) > 0 {
		add("Contrasts", claims.Columns{Value: "estimate", Low: "ci_low", High: "ci_high", Unit: claims.LogOdds}, labels, rows)
	}
	return f
}
