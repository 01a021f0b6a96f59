package forum

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/study"
)

func render(r *study.Render) error {
	f := figures{r.Result}
	for _, figure := range []struct {
		name string
		draw func() chart.Figure
		from string
	}{
		{"orientation", f.orientation, "orientation"},
		{"selection", f.selection, "selection"},
		{"transitions", f.transitions, "transitions"},
		{"question_forms", f.questionForms, "question_forms"},
		{"entropy", f.entropy, "entropy"},
		{"attention", f.attention, "attention"},
		{"attention_by_chapter", f.attentionByChapter, "attention_by_chapter"},
	} {
		if table := r.Result(figure.from); table != nil {
			r.Figure(figure.name, figure.draw(), table)
		}
	}
	for _, label := range labels {
		r.Headline("attention "+label, r.Result("attention"), strings.ToLower(label), lineage.Pooled, equal)
	}
	r.Headline("blank questions", r.Result("selection"), "percent", lineage.Pooled, questionStage, blank)
	r.Headline("blank conclusions", r.Result("selection"), "percent", lineage.Pooled, conclusionStage, blank)
	r.Headline("blank expected", r.Result("selection"), "expected_percent", lineage.Pooled, questionStage, blank)

	transcripts := r.Result("transcripts")
	for _, row := range transcripts.Rows {
		text := row.Text("text")
		if transcripts.Source == lineage.Simulated {
			text = lineage.SimulatedMark + ".\n" + text
		}
		r.File(row.Text("file"), []byte(text))
	}
	if coding := r.Result("coding"); coding != nil {
		r.Form(sheet.Form{Table: coding})
	}
	return nil
}

type figures struct{ table func(string) *result.Table }

// modelsOf lists a table's models, and all of them together if there are several.
func modelsOf(t *result.Table) []string {
	if models := t.Levels("model"); len(models) != 1 {
		return append(models, lineage.Pooled)
	}
	return t.Levels("model")
}

func percentAxis(label string) chart.Axis { return chart.Axis{Label: label, Max: 100, Step: 25} }

func (f figures) orientation() chart.Figure {
	t := f.table("orientation")
	chapters := f.table("orientation_by_chapter")
	perSeed := f.table("orientation_by_seed")
	models, seeds, scores := modelsOf(t), seedsOf(perSeed), []string{"1", "2", "3", "4", "5"}
	figure := chart.Figure{Title: "The blank participant's value orientation", Columns: 2, Legend: seeds.legend("All seeds"),
		Note: "Intervals are 95% Wilson intervals, and the dashed line is the claimed 95%. Insufficient evidence counts as 3." + seeds.note}
	figure.Panels = []chart.Panel{
		chart.Heatmap{Title: "Number of scores", Rows: models, Columns: scores, XLabel: "Score, from deficiency (1) to excess (5)",
			Values: chart.Grid(models, scores, func(model, score string) float64 { return t.Find(model).Number("score_" + score) })},
		chart.Dots{Title: "Scores at the midpoint", Rows: models,
			X: chart.Axis{Label: "Share of scores (%)", Min: 90, Max: 100}, References: []float64{95},
			Series: seeds.series(models, func(model string) chart.Mark { return chart.MarkOf(t.Find(model), "midpoint_percent") },
				func(model, seed string) float64 { return perSeed.Find(model, seed).Number("midpoint_percent") })},
	}
	names := chapters.Where("model", lineage.Pooled).Levels("chapter")
	var headings []string
	for _, chapter := range names {
		headings = append(headings, "Chapter "+chapter)
	}
	most := 1.0
	for _, row := range chapters.Rows {
		most = max(most, row.Number(deficiency), row.Number(excess))
	}
	for _, side := range []struct{ column, title string }{{deficiency, "Scores below 3"}, {excess, "Scores above 3"}} {
		panel := chart.Heatmap{Title: side.title, Rows: headings, Columns: t.Levels("model"), Max: most}
		panel.Values = chart.Grid(names, panel.Columns, func(chapter, model string) float64 {
			return chapters.Find(model, chapter).Number(side.column)
		})
		if len(panel.Columns) > 4 { // their names would not fit side by side
			panel.Rows, panel.Columns, panel.XLabel = panel.Columns, names, "Chapter"
			panel.Values = chart.Grid(panel.Rows, names, func(model, chapter string) float64 {
				return chapters.Find(model, chapter).Number(side.column)
			})
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

var stageNames = map[int]string{questionStage: "Questions", conclusionStage: "Conclusions"}

func (f figures) selection() chart.Figure {
	t, perSeed := f.table("selection"), f.table("selection_by_seed")
	models, seeds := modelsOf(t), seedsOf(perSeed)
	figure := chart.Figure{Title: "Whose questions and conclusions won",
		Columns: len(roles), Legend: seeds.legend("All seeds", "Share of candidates"),
		Note: "Shares of the forums with a winner, with 95% Wilson intervals." + seeds.note}
	for _, stage := range voteStages {
		for i, role := range roles {
			figure.Panels = append(figure.Panels, chart.Dots{
				Title: stageNames[stage] + " by " + role, Rows: models, Unlabelled: i > 0, X: percentAxis("Forums won (%)"),
				Series: seeds.series(models, func(model string) chart.Mark { return chart.MarkOf(t.Find(model, stage, role), "percent") },
					func(model, seed string) float64 { return perSeed.Find(model, seed, stage, role).Number("percent") },
					func(model string) float64 { return t.Find(model, stage, role).Number("expected_percent") }),
			})
		}
	}
	return figure
}

func (f figures) transitions() chart.Figure {
	t, test := f.table("transitions"), f.table("transition_test").Find(lineage.Pooled)
	if test.Number("forums") == 0 {
		return chart.Figure{}
	}
	return chart.Figure{
		Title: "From the winning question to the winning conclusion",
		Note: fmt.Sprintf("Numbers of forums. The blank participant won only the conclusion in %v, and only the question in %v (exact McNemar test, %s).",
			test.Number("gained"), test.Number("lost"), describeP(test.Number("p"))),
		Panels: []chart.Panel{chart.Heatmap{
			Rows: roles, Columns: roles, YLabel: "Question by", XLabel: "Conclusion by",
			Values: chart.Grid(roles, roles, func(from, to string) float64 { return t.Find(from, to).Number("forums") }),
		}},
	}
}

func describeP(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}

func (f figures) questionForms() chart.Figure {
	t := f.table("question_forms")
	models := modelsOf(t)
	figure := chart.Figure{Title: "The forms of questions", Columns: min(3, len(models)), Legend: parse.Forms,
		Note: "Forums weigh equally. The figure entropy gives intervals, and each seed's share of either-or questions."}
	for i, model := range models {
		figure.Panels = append(figure.Panels, chart.Stacks{
			Title: model, Rows: questionSets, Unlabelled: i%figure.Columns > 0, X: percentAxis("Questions (%)"),
			Series: chart.Grid(parse.Forms, questionSets, func(form, set string) float64 {
				return t.Find(model, set, form).Number("forum_percent")
			}),
		})
	}
	return figure
}

func (f figures) entropy() chart.Figure {
	t := f.table("entropy")
	perSeed := f.table("entropy_by_seed")
	forms := f.table("question_forms")
	formsPerSeed := f.table("question_forms_by_seed")
	seeds, bits := seedsOf(perSeed), chart.Axis{Label: "Entropy of forms (bits)", Max: 1}
	for _, row := range slices.Concat(t.Rows, perSeed.Rows) {
		bits = bits.Covering(row.Number("bits"), t.Find(row.Text("model"), row.Text("set")).Number("ci_high"))
	}
	models := modelsOf(t)
	figure := chart.Figure{Title: "How the questions narrow", Columns: len(questionSets), Legend: seeds.legend("All seeds"),
		Note: "Means over forums, with 95% t intervals. A forum selects one question, so that set has no entropy." + seeds.note}
	for i, set := range questionSets {
		figure.Panels = append(figure.Panels, chart.Dots{
			Title: "Either-or: " + set, Rows: models, Unlabelled: i > 0, X: percentAxis("Questions (%)"),
			Series: seeds.series(models, func(model string) chart.Mark {
				return chart.MarkOf(forms.Find(model, set, parse.EitherOr), "forum_percent")
			},
				func(model, seed string) float64 {
					return formsPerSeed.Find(model, seed, set, parse.EitherOr).Number("forum_percent")
				}),
		})
	}
	for i, set := range []string{proposed, reformulated} {
		figure.Panels = append(figure.Panels, chart.Dots{
			Title: "Variety: " + set, Rows: models, Unlabelled: i > 0, X: bits,
			Series: seeds.series(models, func(model string) chart.Mark { return chart.MarkOf(t.Find(model, set), "bits") },
				func(model, seed string) float64 { return perSeed.Find(model, seed, set).Number("bits") }),
		})
	}
	return figure
}

var labelNames = []string{"E: explicit framing", "C: characters' inquiry", "O: open narrative"}

// attentionFigure has a panel for each label. Keys gives each row's keys in the two tables.
func attentionFigure(title string, t, perSeed *result.Table, rows []string, keys map[string][]any) chart.Figure {
	seeds := seedsOf(perSeed)
	figure := chart.Figure{Title: title, Columns: len(labels), Legend: seeds.legend("Attention", "The text's share of words"),
		Note: "Each of a post's two matches counts half. Intervals are 95% t intervals over forums." + seeds.note}
	for i, label := range labels {
		column := strings.ToLower(label)
		find := func(t *result.Table, row string, more ...any) *result.Row {
			return t.Find(slices.Concat(keys[row], more)...)
		}
		figure.Panels = append(figure.Panels, chart.Dots{
			Title: labelNames[i], Rows: rows, Unlabelled: i > 0, X: percentAxis("Share (%)"),
			Series: seeds.series(rows, func(row string) chart.Mark {
				found := find(t, row, equal)
				return chart.Mark{Value: found.Number(column), Low: found.Number(column + "_low"), High: found.Number(column + "_high")}
			}, func(row, seed string) float64 { return find(perSeed, row, seed).Number(column) },
				func(row string) float64 { return find(t, row, source).Number(column) }),
		})
	}
	return figure
}

func (f figures) attention() chart.Figure {
	t, keys := f.table("attention"), map[string][]any{}
	for _, model := range modelsOf(t) {
		keys[model] = []any{model}
	}
	return attentionFigure("The kinds of passage that posts draw on", t, f.table("attention_by_seed"), modelsOf(t), keys)
}

func (f figures) attentionByChapter() chart.Figure {
	t, keys := f.table("attention_by_chapter"), map[string][]any{}
	var rows []string
	for _, chapter := range t.Where("model", lineage.Pooled).Levels("chapter") {
		for _, model := range t.Levels("model") {
			if row := fmt.Sprintf("Chapter %s, %s", chapter, model); !math.IsNaN(t.Find(model, chapter).Number("forums")) {
				rows, keys[row] = append(rows, row), []any{model, chapter}
			}
		}
	}
	return attentionFigure("The kinds of passage that posts draw on, by chapter and model",
		t, f.table("attention_by_chapter_seed"), rows, keys)
}
