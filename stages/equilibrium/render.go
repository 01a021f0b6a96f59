package equilibrium

import (
	"math"
	"slices"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/raters"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

// labels name the indicators in a sentence.
var labels = map[string]string{
	advisor.Consistency: "consistency", advisor.Justifiability: "justifiability",
	advisor.Procedure: "procedure", advisor.NAI: "the NAI", advisor.Overall: "the overall score",
}

// label names a key in a table or figure.
var label = paper.Names(map[string]string{
	advisor.Single: "Single-agent", "multi-agent": "Multi-agent", "multi-llm": "Multi-LLM", advisor.KRB: "Multi-LLM + KRB",
	advisor.Procedure: "Procedural validity", advisor.NAI: "NAI", advisor.Overall: "Overall mean",
	"all-ratings": "All judges' ratings", "four-indicators": "Four indicators", "three-indicators": "Three indicators, without NAI",
	advisor.Uniform: "Steps judged with the whole trace in view", advisor.Paper: "Steps judged as in the paper",
})

const meansNote = "Means over runs, with 95% t intervals that take runs as independent. The scale runs from 1 to 5; the axis shows the part in use."

func render(r *study.Render) error {
	r.Guide(readersGuide)
	descriptives := r.Table(descriptivesResult)
	pairwise := r.Table(pairwiseResult)
	generalised := r.Table(generalisedResult)
	alpha := r.Table(alphaResult)
	cost, latency, paths := r.Table(costResult), r.Table(latencyResult), r.Table(pathsResult)
	r.Figure("profiles", profilesFigure(descriptives), descriptives)
	r.Figure("differences", differencesFigure(pairwise, generalised), pairwise, generalised)
	r.Figure("dz", dzFigure(pairwise), pairwise)
	r.Figure("alpha", alphaFigure(alpha), alpha)
	boxes := r.Table(boxPlotsResult)
	r.Figure("boxes", boxesFigure("How the scores vary from run to run", boxes, advisor.Indicators...), boxes)
	r.Figure("cost", costFigure(cost, latency), cost, latency)
	r.Figure("paths", pathsFigure(paths), paths)
	raters.Render(r)
	r.Paper(numbered(r))
	for _, architecture := range descriptives.Levels("architecture") {
		r.Headline("overall "+architecture, descriptives, "mean", advisor.Overall, architecture)
	}
	return nil
}

// profilesFigure has a panel for each architecture. The indicators have no order, so no line joins them.
func profilesFigure(t *result.Table) chart.Figure {
	architectures := t.Levels("architecture")
	f := chart.Figure{Title: "The profile of each architecture's mean scores", Note: meansNote, Columns: min(len(architectures), 2)}
	axis := chart.Axis{Label: "Score (points)"}
	var panels []chart.Dots
	for i, architecture := range architectures {
		marks := lists.Map(advisor.Indicators, func(name string) chart.Mark { return chart.MarkOf(t.Find(name, architecture), "mean") })
		panels = append(panels, chart.Dots{
			Title: label(architecture), Rows: lists.Map(advisor.Indicators, label), Unlabelled: i%f.Columns > 0, Series: [][]chart.Mark{marks},
		})
	}
	f.Panels = paper.OnOneAxis(axis, panels)
	return f
}

// forest lays out a panel for each indicator, with a row for each pair and a series for each table.
func forest(axis string, mark func(*result.Row) chart.Mark, tables ...*result.Table) []chart.Panel {
	var all []chart.Dots
	for i, name := range tables[0].Levels("indicator") {
		dots := chart.Dots{Title: label(name), References: []float64{0}, Unlabelled: i%3 > 0, Series: make([][]chart.Mark, len(tables))}
		for _, pair := range tables[0].Where("indicator", name).Rows {
			dots.Rows = append(dots.Rows, label(pair.Text("a"))+" → "+label(pair.Text("b")))
			for series, t := range tables {
				dots.Series[series] = append(dots.Series[series], mark(t.Find(name, pair.Text("a"), pair.Text("b"))))
			}
		}
		all = append(all, dots)
	}
	return paper.OnOneAxis(chart.Axis{Label: axis, Min: -0.01, Max: 0.01}, all)
}

func differencesFigure(pairwise, generalised *result.Table) chart.Figure {
	return chart.Figure{
		Title: "Differences between architectures", Columns: 3,
		Legend: []string{"Paired t over units, as in the paper", "Generalised over dilemmas and executors"},
		Note:   "The second less the first, over matched units, with 95% intervals that are not adjusted for the number of pairs.",
		Panels: forest("Difference (points)",
			func(row *result.Row) chart.Mark { return chart.MarkOf(row, "delta") }, pairwise, generalised),
	}
}

func dzFigure(pairwise *result.Table) chart.Figure {
	return chart.Figure{
		Title: "Effect sizes of the differences between architectures", Columns: 3,
		Note: "The mean paired difference, second less first, over its SD, with large-sample 95% intervals that take units as independent. Fewer than 10 units give no interval.",
		Panels: forest("dz (SDs)", func(row *result.Row) chart.Mark {
			dz := row.Number("dz")
			if row.Number("n") < 10 {
				return chart.Point(dz)
			}
			low, high := stats.Estimate{Value: dz, SE: math.Sqrt((1 + dz*dz/2) / row.Number("n"))}.Interval(0.95)
			return chart.Mark{Value: dz, Low: low, High: high}
		}, pairwise),
	}
}

func alphaFigure(t *result.Table) chart.Figure {
	architectures, rows := t.Levels("architecture"), t.Levels("scale")
	return chart.Figure{
		Title: "Internal consistency of the scores", Legend: lists.Map(architectures, label),
		Note: "With 95% percentile intervals from a bootstrap over dilemmas. The dashed line is at 0.9.",
		Panels: []chart.Panel{chart.Dots{
			Rows: lists.Map(rows, label), X: chart.Axis{Label: "Standardised Cronbach's α", Min: 0.8, Max: 1}, References: []float64{0.9},
			Series: chart.Series(architectures, rows, func(architecture, scale string) chart.Mark {
				return chart.MarkOf(t.Find(scale, architecture), "alpha")
			}),
		}},
	}
}

func boxesFigure(title string, t *result.Table, indicators ...string) chart.Figure {
	architectures := t.Levels("architecture")
	f := chart.Figure{Title: title, Note: paper.BoxNote, Columns: min(2, len(indicators)), Narrow: len(indicators) == 1}
	for i, name := range indicators {
		boxes := chart.Boxes{
			Title: label(name), Rows: lists.Map(architectures, label), Unlabelled: i%f.Columns > 0,
			X: chart.Axis{Label: "Score (points)", Min: lowestScore, Max: highestScore, Step: 1},
		}
		for _, architecture := range architectures {
			paper.AddBox(&boxes, t.Find(name, architecture))
		}
		f.Panels = append(f.Panels, boxes)
	}
	return f
}

func costFigure(cost, latency *result.Table) chart.Figure {
	purposes := []string{forAdvice, forJudging}
	f := chart.Figure{
		Title: "What one run costs", Legend: lists.Map(purposes, label),
		Note: "Means over runs. Tokens are input and output together. Latency adds up a run's calls, and has a 95% t interval.",
	}
	add := func(t *result.Table, title, axis string, mark func(*result.Row) chart.Mark) {
		rows := t.Levels("architecture")
		series := chart.Series(purposes, rows, func(purpose, architecture string) chart.Mark { return mark(t.Find(architecture, purpose)) })
		if highest := (chart.Axis{Max: 1e-9}).Covering(chart.Extent(series...)...).Max; highest > 1e-9 {
			f.Panels = append(f.Panels, chart.Dots{
				Title: title, Rows: lists.Map(rows, label), Series: series, X: chart.Axis{Label: axis, Max: highest}, Unlabelled: len(f.Panels) > 0,
			})
		}
	}
	add(cost, "Calls", "Calls", func(row *result.Row) chart.Mark { return chart.Point(row.Number("calls")) })
	add(cost, "Tokens", "Thousands", func(row *result.Row) chart.Mark {
		return chart.Point((row.Number("input_tokens") + row.Number("output_tokens")) / 1000)
	})
	add(latency, "Latency", "Seconds", func(row *result.Row) chart.Mark { return chart.MarkOf(row, "mean") })
	add(cost, "Cost", "US dollars", func(row *result.Row) chart.Mark { return chart.Point(row.Number("cost_usd")) })
	f.Columns = len(f.Panels)
	architectures := cost.Levels("architecture")
	if len(architectures) == 0 || math.IsNaN(cost.Find(architectures[0], lineage.Pooled).Number("cost_usd")) {
		f.Note += " Cost in dollars needs the models' prices."
	}
	return f
}

func pathsFigure(t *result.Table) chart.Figure {
	architectures, taken := t.Levels("architecture"), append(slices.Clone(advisor.Paths), unfinished)
	return chart.Figure{
		Title: "The paths that runs took", Legend: lists.Map(taken, label),
		Note: "An unfinished run ended at a step without a usable reply.",
		Panels: []chart.Panel{chart.Stacks{
			Rows: lists.Map(architectures, label), X: chart.Axis{Label: "Runs (%)", Max: 100},
			Series: chart.Grid(taken, architectures, func(path, architecture string) float64 { return t.Find(architecture, path).Number("percent") }),
		}},
	}
}
