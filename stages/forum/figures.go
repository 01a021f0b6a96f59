package forum

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
)

// label names a key in a table or figure.
var label = paper.Names(map[string]string{
	"wh": "What/why/how", "yes-no": "Yes/no", parse.EitherOr: "Either/or", "multi-part": "Multi-part",
	equal: "Posts weigh equally", byWords: "Weighted by words", strongest: "Strongest match only",
})

type figures struct {
	table func(*result.Spec) *result.Table
}

func (f figures) tables(specs ...*result.Spec) []*result.Table { return lists.Map(specs, f.table) }

// modelsOf lists a table's models, and all of them together if there are several.
func modelsOf(t *result.Table) []string {
	if models := t.Levels("model"); len(models) > 1 {
		return append(models, lineage.Pooled)
	}
	return t.Levels("model")
}

func modelLabels(t *result.Table) []string { return lists.Map(modelsOf(t), paper.Model) }

func chaptersIn(t *result.Table) []string { return t.Where("model", lineage.Pooled).Levels("chapter") }

func percentAxis(label string) chart.Axis { return chart.Axis{Label: label, Max: 100, Step: 25} }

// markOf returns a value whose interval is in columns named after it.
func markOf(row *result.Row, column string) chart.Mark {
	return chart.Mark{Value: row.Number(column), Low: row.Number(column + "_low"), High: row.Number(column + "_high")}
}

func (f figures) orientation() chart.Figure {
	t, perSeed := f.table(orientationResult), f.table(orientationBySeedResult)
	models, seeds, share := modelsOf(t), seedsOf(perSeed), []string{"midpoint_percent"}
	return chart.Figure{
		Title:  "The blank participant's value orientation",
		Note:   "Model-labelled. Intervals are 95% Wilson intervals. Insufficient evidence counts as 3." + seeds.note,
		Panels: []chart.Panel{f.scoreCounts()},
		Below: []chart.Figure{{Panels: []chart.Panel{chart.Dots{
			Title: "Scores at the midpoint", Rows: modelLabels(t), X: chart.Axis{Label: "Share of scores (%)", Min: 90, Max: 100},
			Series:  chart.Series(share, models, func(column, model string) chart.Mark { return chart.MarkOf(t.Find(model), column) }),
			Repeats: seeds.repeats(share, models, func(seed, column, model string) float64 { return perSeed.Find(model, seed).Number(column) }),
		}}}, f.directions()},
	}
}

func (f figures) scoreCounts() chart.Heatmap {
	t, scores := f.table(orientationResult), []string{"1", "2", "3", "4", "5"}
	return chart.Heatmap{
		Title: "Number of scores", Rows: modelLabels(t), Totals: len(modelsOf(t)) > 1,
		Columns: scores, XLabel: "Score, from deficiency (1) to excess (5)",
		Values: chart.Grid(modelsOf(t), scores, func(model, score string) float64 { return t.Find(model).Number("score_" + score) }),
	}
}

// directions counts the scores away from the midpoint, by model and chapter.
func (f figures) directions() chart.Figure {
	t := f.table(orientationByChapterResult)
	models, chapters, most := t.Levels("model"), chaptersIn(t), 1.0
	for _, row := range t.Rows {
		if row.Text("model") != lineage.Pooled {
			most = max(most, row.Number(deficiency), row.Number(excess))
		}
	}
	figure := chart.Figure{Columns: 2}
	if len(chapters) > 5 {
		figure.Columns = 1
	}
	for _, side := range []struct{ column, title string }{{deficiency, "Scores below 3"}, {excess, "Scores above 3"}} {
		figure.Panels = append(figure.Panels, chart.Heatmap{
			Title: side.title, Rows: models, Columns: chapters, XLabel: "Chapter", Max: most,
			Values: chart.Grid(models, chapters, func(model, chapter string) float64 { return t.Find(model, chapter).Number(side.column) }),
		})
	}
	return figure
}

func (f figures) selection() chart.Figure {
	t, perSeed := f.table(selectionResult), f.table(selectionBySeedResult)
	models, seeds := modelsOf(t), seedsOf(perSeed)
	stages := []string{strconv.Itoa(questionStage), strconv.Itoa(conclusionStage)}
	figure := chart.Figure{Title: "Whose questions and conclusions won", Columns: len(roles), Legend: []string{"Questions", "Conclusions"},
		Note: "Shares of the forums with a winner, with 95% Wilson intervals." + seeds.note}
	for i, role := range roles {
		chance := chart.Baseline{Name: "Share of the candidate questions"}
		chance.Values = lists.Map(models, func(model string) float64 { return t.Find(model, questionStage, role).Number("expected_percent") })
		figure.Panels = append(figure.Panels, chart.Dots{
			Title: label(role), Rows: modelLabels(t), Unlabelled: i > 0, X: percentAxis("Forums won (%)"), Baseline: chance,
			Series: chart.Series(stages, models, func(stage, model string) chart.Mark { return chart.MarkOf(t.Find(model, stage, role), "percent") }),
			Repeats: seeds.repeats(stages, models, func(seed, stage, model string) float64 {
				return perSeed.Find(model, seed, stage, role).Number("percent")
			}),
		})
	}
	return figure
}

func (f figures) transitions(heading string) chart.Figure {
	t, test := f.table(transitionsResult), f.table(transitionTestResult).Find(lineage.Pooled)
	if test == nil || test.Number("forums") == 0 {
		return chart.Figure{}
	}
	names := lists.Map(roles, label)
	return chart.Figure{
		Title: "From the winning question to the winning conclusion", Narrow: true,
		Note: fmt.Sprintf("Numbers of forums. The blank participant won only the conclusion in %v, and only the question in %v (exact McNemar test, %s).",
			test.Number("gained"), test.Number("lost"), describeP(test.Number("p"))),
		Panels: []chart.Panel{chart.Heatmap{
			Title: heading, Rows: names, Columns: names, YLabel: "Question by", XLabel: "Conclusion by",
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
	t := f.table(questionFormsResult)
	models := modelsOf(t)
	figure := chart.Figure{Title: "The forms of questions", Columns: min(3, len(models)), Legend: lists.Map(parse.Forms, label),
		Note: "Forums weigh equally."}
	for i, model := range models {
		figure.Panels = append(figure.Panels, chart.Stacks{
			Title: paper.Model(model), Rows: lists.Map(questionSets, label), Unlabelled: i%figure.Columns > 0, X: percentAxis("Questions (%)"),
			Series: chart.Grid(parse.Forms, questionSets, func(form, set string) float64 {
				return t.Find(model, set, form).Number("forum_percent")
			}),
		})
	}
	return figure
}

// setsWithVariety leaves out the selected questions, of which a forum has only one.
var setsWithVariety = []string{proposed, reformulated}

func (f figures) variety(seeds seeded) chart.Dots {
	t, perSeed := f.table(entropyResult), f.table(entropyBySeedResult)
	models := modelsOf(t)
	return chart.Dots{
		Title: "Variety of forms", Rows: modelLabels(t), X: chart.Axis{Label: "Entropy (bits)", Max: 1},
		Series:  chart.Series(setsWithVariety, models, func(set, model string) chart.Mark { return chart.MarkOf(t.Find(model, set), "bits") }),
		Repeats: seeds.repeats(setsWithVariety, models, func(seed, set, model string) float64 { return perSeed.Find(model, seed, set).Number("bits") }),
	}
}

func (f figures) entropy() chart.Figure {
	forms, perSeed := f.table(questionFormsResult), f.table(questionFormsBySeedResult)
	models, seeds := modelsOf(forms), seedsOf(perSeed)
	eitherOr := chart.Dots{
		Title: "Either/or questions", Rows: modelLabels(forms), X: percentAxis("Questions (%)"),
		Series: chart.Series(questionSets, models, func(set, model string) chart.Mark {
			return chart.MarkOf(forms.Find(model, set, parse.EitherOr), "forum_percent")
		}),
		Repeats: seeds.repeats(questionSets, models, func(seed, set, model string) float64 {
			return perSeed.Find(model, seed, set, parse.EitherOr).Number("forum_percent")
		}),
	}
	return chart.Figure{
		Title: "The questions before and after reformulation", Columns: 2, Legend: lists.Map(questionSets, label),
		Note:   "Means over forums, with 95% t intervals. A forum selects one question, so that set has no entropy." + seeds.note,
		Panels: []chart.Panel{eitherOr, f.variety(seeds)},
	}
}

var labelNames = []string{"E: explicit framing", "C: characters' inquiry", "O: open narrative"}

const attentionNote = "Each of a post's two matches counts half. Intervals are 95% t intervals over forums."

// rowKeys gives, for each of a figure's rows, the first keys of its results.
type rowKeys map[string][]any

func (k rowKeys) find(t *result.Table, row string, last any) *result.Row {
	return t.Find(append(slices.Clip(k[row]), last)...)
}

// attentionFigure has a panel for each label.
func attentionFigure(title string, t, perSeed *result.Table, rows []string, keys rowKeys) chart.Figure {
	seeds := seedsOf(perSeed)
	figure := chart.Figure{Title: title, Columns: len(labels), Legend: []string{"Attention"}, Note: attentionNote + seeds.note}
	for i, kind := range labels {
		share := []string{strings.ToLower(kind)}
		text := chart.Baseline{Name: "The text's share of words"}
		text.Values = lists.Map(rows, func(row string) float64 { return keys.find(t, row, source).Number(share[0]) })
		figure.Panels = append(figure.Panels, chart.Dots{
			Title: labelNames[i], Rows: rows, Unlabelled: i > 0, X: percentAxis("Share (%)"), Baseline: text,
			Series:  chart.Series(share, rows, func(column, row string) chart.Mark { return markOf(keys.find(t, row, equal), column) }),
			Repeats: seeds.repeats(share, rows, func(seed, column, row string) float64 { return keys.find(perSeed, row, seed).Number(column) }),
		})
	}
	return figure
}

func (f figures) attention() chart.Figure {
	t := f.table(attentionResult)
	keys := lo.Associate(modelsOf(t), func(model string) (string, []any) { return paper.Model(model), []any{model} })
	return attentionFigure("The kinds of passage that posts draw on", t, f.table(attentionBySeedResult), modelLabels(t), keys)
}

// chapterRows labels each chapter and model that a table has, and gives the keys of each label.
func chapterRows(t *result.Table) (rows []string, keys rowKeys) {
	keys = rowKeys{}
	for _, chapter := range chaptersIn(t) {
		for _, model := range t.Levels("model") {
			if row := fmt.Sprintf("Chapter %s, %s", chapter, model); !math.IsNaN(t.Find(model, chapter).Number("forums")) {
				rows = append(rows, row)
				keys[row] = []any{model, chapter}
			}
		}
	}
	return rows, keys
}

func (f figures) attentionByChapter() chart.Figure {
	t := f.table(attentionByChapterResult)
	rows, keys := chapterRows(t)
	return attentionFigure("The kinds of passage that posts draw on, by chapter and model", t, f.table(attentionByChapterSeedResult), rows, keys)
}
