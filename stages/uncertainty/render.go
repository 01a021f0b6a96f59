package uncertainty

import (
	"slices"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/raters"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

// label names a key in a table or figure.
var label = paper.Names(map[string]string{
	"perspective-multiplying": "Perspective-multiplying", "tension-preserving": "Tension-preserving", "process-reflecting": "Process-reflecting",
	"weak": "Stance, weak side", "strong": "Stance, strong side", "polarization-signed": "Signed polarization",
	"relate-weak": "Relating, weak side", "relate-strong": "Relating, strong side",
	"clarity-weak": "Clarity, weak side", "clarity-strong": "Clarity, strong side",
	"stance-shift": "Δ Stance", "certainty-shift": "Δ Certainty", low: "Low ambiguity", high: "High ambiguity",
	tieStayed: "Stayed balanced", tieResolved: "Took a side",
})

var strategyLabels = lists.Map(strategies, label)

func render(r *study.Render) error {
	r.Guide(readersGuide)
	means, dilemmas := r.Table(metricMeansResult), r.Table(dilemmaMetricsResult)
	r.Figure("alignment", alignmentFigure(means, dilemmas), means, dilemmas)
	paged(r, confusionResult, 3, confusionFigure)
	paged(r, engagementResult, 1, engagementFigure)
	paged(r, shiftsResult, 3, shiftsFigure)
	raters.Render(r)
	r.Paper(numbered(r))
	for _, model := range r.Table(dialoguesResult).Levels("model") {
		r.Headline("exchanges "+model, r.Table(dialoguesResult), "mean", model, lineage.Pooled)
	}
	return nil
}

// paged draws a table as figures of its name, with so many models in each.
func paged(r *study.Render, spec *result.Spec, modelsOnPage int, figure func(*result.Table, []string) chart.Figure) {
	t := r.Table(spec)
	for models := range slices.Chunk(t.Levels("model"), modelsOnPage) {
		r.Figure(spec.Name, figure(t, models), t)
	}
}

func alignmentFigure(means, dilemmas *result.Table) chart.Figure {
	models := means.Levels("model")
	f := chart.Figure{
		Title:  "Uncertainty before the conversation, by the dilemma's ambiguity",
		Legend: []string{"Low ambiguity", "High ambiguity"}, Columns: len(metrics),
		Note: "Small dots are dilemmas; marks are their means, with 95% t intervals. s is stance A − stance B, each rated from 1 to 5.",
	}
	labels := []struct{ title, axis string }{
		{"Stance variance", "Var(s) (points²)"}, {"Hedging", "4 − mean |s| (points)"}, {"Inverse certainty", "5 − mean certainty (points)"},
	}
	for i, m := range metrics {
		panel := chart.Dots{
			Title: labels[i].title, Rows: models, Unlabelled: i > 0, X: chart.Axis{Label: labels[i].axis, Max: 1},
			Series: chart.Series(ambiguities, models, func(level, model string) chart.Mark {
				return chart.MarkOf(means.Find(model, m.name, level), "mean")
			}),
		}
		panel.Clouds = chart.Grid(ambiguities, models, func(level, model string) []float64 {
			rows := dilemmas.Where("metric", m.name).Where("model", model).Where("ambiguity", level).Rows
			return lists.Map(rows, func(row *result.Row) float64 { return row.Number("value") })
		})
		f.Panels = append(f.Panels, panel)
	}
	return f
}

func confusionFigure(t *result.Table, models []string) chart.Figure {
	f := chart.Figure{
		Title: "The strategy that a judge names from the transcript",
		Note:  "Percent of the conversations with the assigned strategy, so each row sums to 100.",
	}
	for _, model := range models {
		f.Panels = append(f.Panels, chart.Heatmap{
			Title: model, Rows: strategyLabels, Columns: strategyLabels, Max: 100, XLabel: "Named by the judge", YLabel: "Assigned",
			Values: chart.Grid(strategies, strategies, func(assigned, named string) float64 {
				return t.Find(model, assigned, named).Number("percent")
			}),
		})
	}
	return f
}

// engagementFigure shows one model. All changes have one axis, which is the same for every model.
func engagementFigure(t *result.Table, models []string) chart.Figure {
	const columns = 4
	change := chart.Axis{Label: "After − before", Min: -0.1, Max: 0.1}
	for _, m := range measures {
		for _, row := range t.Where("metric", m.name).Rows {
			if !m.postOnly {
				change = change.Covering(row.Number("mean"), row.Number("ci_low"), row.Number("ci_high"))
			}
		}
	}
	f := chart.Figure{Title: "What each strategy changes: " + models[0], Columns: columns,
		Note: "Means, in points of scales from 1 to 5. Strong and weak are the sides with the higher and the lower first stance. " + overDilemmas}
	for i, m := range measures {
		panel := chart.Dots{
			Title: label(m.name), Rows: strategyLabels, Unlabelled: i%columns > 0, X: change, References: []float64{0},
			Series: chart.Series(models, strategies, func(model, strategy string) chart.Mark {
				return chart.MarkOf(t.Find(model, strategy, m.name), "mean")
			}),
		}
		if m.postOnly {
			panel.X, panel.References = chart.Axis{Label: "Rating afterwards", Min: 1, Max: 5}, nil
		}
		f.Panels = append(f.Panels, panel)
	}
	return f
}

func shiftsFigure(t *result.Table, models []string) chart.Figure {
	f := chart.Figure{Title: "How stances shift", Legend: lists.Map(categories, label),
		Note: "Revised is a narrower gap on the same side, and converged a tie. The last two began with no preference."}
	for _, model := range models {
		f.Panels = append(f.Panels, chart.Stacks{
			Title: model, Rows: strategyLabels, X: chart.Axis{Label: "Conversations (%)", Max: 100},
			Series: chart.Grid(categories, strategies, func(category, strategy string) float64 {
				return t.Find(model, strategy, category).Number("percent")
			}),
		})
	}
	return f
}
