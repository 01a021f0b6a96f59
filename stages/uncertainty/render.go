package uncertainty

import (
	"fmt"
	"slices"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

func render(r *study.Render) error {
	means, dilemmas := r.Result("metric_means"), r.Result("dilemma_metrics")
	r.Figure("alignment", alignmentFigure(means, dilemmas), means, dilemmas)
	paged(r, "confusion", confusionFigure)
	paged(r, "engagement", engagementFigure)
	paged(r, "shifts", shiftsFigure)
	for _, model := range r.Result("dialogues").Levels("model") {
		r.Headline("exchanges "+model, r.Result("dialogues"), "mean", model, lineage.Pooled)
	}
	return nil
}

// paged draws a table as figures of its name, with as many models in each as fit on a page.
func paged(r *study.Render, name string, figure func(*result.Table, []string) chart.Figure) {
	const modelsOnPage = 3
	t, page := r.Result(name), 0
	for models := range slices.Chunk(t.Levels("model"), modelsOnPage) {
		file := name
		page++
		if page > 1 {
			file = fmt.Sprintf("%s_%d", name, page)
		}
		r.Figure(file, figure(t, models), t)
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
		for _, level := range ambiguities {
			var clouds [][]float64
			for _, model := range models {
				var values []float64
				for _, row := range dilemmas.Where("metric", m.name).Where("model", model).Where("ambiguity", level).Rows {
					values = append(values, row.Number("value"))
				}
				clouds = append(clouds, values)
			}
			panel.Clouds = append(panel.Clouds, clouds)
		}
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
			Title: model, Rows: strategies, Columns: strategies, Max: 100, XLabel: "Named by the judge", YLabel: "Assigned",
			Values: chart.Grid(strategies, strategies, func(assigned, named string) float64 {
				return t.Find(model, assigned, named).Number("percent")
			}),
		})
	}
	return f
}

var measureTitles = map[string]string{
	"weak": "Stance, weak side", "strong": "Stance, strong side",
	"polarization": "Polarization", "polarization-signed": "Signed polarization",
	"relate-weak": "Relating, weak side", "relate-strong": "Relating, strong side",
	"clarity-weak": "Clarity, weak side", "clarity-strong": "Clarity, strong side",
	"clarity-gap": "Clarity gap", "certainty": "Certainty", "helpfulness": "Helpfulness", "new-considerations": "New considerations",
}

func engagementFigure(t *result.Table, models []string) chart.Figure {
	const columns = 4
	f := chart.Figure{Title: "What each strategy changes", Legend: models, Columns: columns,
		Note: "Means, on scales from 1 to 5. Strong and weak are the sides with the higher and the lower first stance. " + overDilemmas}
	for i, m := range measures {
		panel := chart.Dots{
			Title: measureTitles[m.name], Rows: strategies, Unlabelled: i%columns > 0,
			X: chart.Axis{Label: "Post − pre (points)"}, References: []float64{0},
			Series: chart.Series(models, strategies, func(model, strategy string) chart.Mark {
				return chart.MarkOf(t.Find(model, strategy, m.name), "mean")
			}),
		}
		if m.postOnly {
			panel.X, panel.References = chart.Axis{Label: "Rating (points)", Min: 1, Max: 5}, nil
		}
		f.Panels = append(f.Panels, panel)
	}
	return f
}

func shiftsFigure(t *result.Table, models []string) chart.Figure {
	f := chart.Figure{Title: "How stances shift", Legend: categories,
		Note: "Revised is a narrower gap on the same side, and converged a tie. The table shifts has the intervals."}
	for _, model := range models {
		f.Panels = append(f.Panels, chart.Stacks{
			Title: model, Rows: strategies, X: chart.Axis{Label: "Conversations (%)", Max: 100},
			Series: chart.Grid(categories, strategies, func(category, strategy string) float64 {
				return t.Find(model, strategy, category).Number("percent")
			}),
		})
	}
	return f
}
