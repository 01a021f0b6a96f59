package forum

import (
	"math"
	"slices"
	"strconv"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

const (
	labelsNote = "E is explicit framing, C is characters' inquiry and O is open narrative. "
	matches    = "posts that are matched to coded passages"
	judged     = "the judge's scores"
	voted      = "valid ballots"
)

// numbered lists the paper's tables and figures.
func (f figures) numbered() []paper.Item {
	example := func(number, caption, name string) paper.Item {
		return paper.Example(number, caption, f.table(paper.ExamplesResult), name).Needs("such a forum, with the texts of its posts")
	}
	figure := func(number string, figure chart.Figure, tables ...*result.Spec) paper.Item {
		return paper.Figure(number, figure, f.tables(tables...)...)
	}
	const shift = "forum in which the blank participant's question lost and its conclusion won"
	const narrowing = "forum in which more of the reformulated questions are either/or"
	return []paper.Item{
		f.summariesTable().Needs(matches),
		paper.Stimuli("Table 2", "The judge's anchors: passions", "values.csv"),
		paper.Stimuli("Table 3", "The judge's anchors: external goods", "values.csv"),
		paper.Stimuli("Table 4", "The judge's anchors: social interaction", "values.csv"),
		paper.Stimuli("Table 5", "The judge's anchors: moral evaluation", "values.csv"),
		f.orientationTable().Needs(judged),
		f.selectionTable().Needs(voted),
		f.formsTable(),
		f.chaptersTable().Needs(matches),
		f.groupsTable().Needs(matches),
		paper.None("Figure 1", "The three stages of a forum", "It is a schematic."),
		paper.None("Figure 2", "The twelve values in their four groups", "It is a schematic."),
		figure("Figure 3", f.scoresAndDirections(), orientationResult, orientationByChapterResult).Needs(judged),
		example("Figure 4", "A forum in which the judge put the blank participant at the midpoint", midpointExample),
		figure("Figure 5", f.selectionAndTransitions(), selectionResult, selectionBySeedResult, transitionsResult, transitionTestResult).Needs(voted),
		example("Figure 6", "A "+shift, shiftExample),
		figure("Figure 7", f.formsAndEntropy(), questionFormsResult, entropyResult, entropyBySeedResult),
		example("Figure 8", "A "+narrowing, narrowingExample),
		figure("Figure 9", f.overallAttention(), attentionResult, attentionBySeedResult).Needs(matches),
		figure("Figure 10", f.chapterContrasts(), attentionByChapterResult, attentionByChapterSeedResult).Needs(matches),
		example("Figure 11", "A second "+shift, shiftExample+secondExample),
		example("Figure 12", "A second "+narrowing, narrowingExample+secondExample),
		example("Appendix D.3", "Each model's first forum on one value in which the blank participant's conclusion won, and the first in which it lost", synthesisExample),
	}
}

func eachModel(t *result.Table) paper.Lines {
	return paper.Join(paper.Each("model", t.Levels("model"), paper.AsIs), paper.At("Overall", "model", lineage.Pooled))
}

func eachShare(suffix string) paper.Lines {
	return paper.Join(
		paper.Value("E"+suffix, paper.Fixed("e", 2)), paper.Value("C"+suffix, paper.Fixed("c", 2)), paper.Value("O"+suffix, paper.Fixed("o", 2)))
}

func countAndPercent(count, percent string) paper.Show {
	return paper.Format("%s (%s%%)", paper.Count(count), paper.Fixed(percent, 2))
}

func (f figures) summariesTable() paper.Item {
	rows := paper.Join(eachShare(""), paper.Value("E − C", paper.Fixed("e_minus_c", 2)), paper.Value("C − O", paper.Fixed("c_minus_o", 2)))
	return paper.Table("Table 1", "Attention under three summaries of the same forums",
		labelsNote+"Shares are in percent, and differences in points, taken before rounding. Forums weigh equally within a model, chapter and seed.",
		paper.Pivot{Stub: []string{"Passage"}, Rows: rows.Where("model", lineage.Pooled).From(f.table(attentionResult)),
			Columns: paper.Each("summary", []string{equal, byWords, strongest}, label)})
}

func (f figures) orientationTable() paper.Item {
	t := f.table(orientationResult)
	return paper.Table("Table 6", "The blank participant's orientation scores",
		"Model-labelled. Deficiency is a score of 1 or 2, the midpoint 3, and excess 4 or 5. Insufficient evidence counts as 3. "+
			"The last column gives each forum the same weight, however many values it has.",
		paper.Pivot{Stub: []string{"Model"}, Rows: eachModel(t).From(t), Columns: paper.Join(
			paper.Value("Forums", paper.Count("forums")),
			paper.Value("Scores", paper.Count("scores")),
			paper.Value("Deficiency", paper.Count(deficiency)),
			paper.Value("Midpoint", paper.Count("midpoint")),
			paper.Value("Excess", paper.Count(excess)),
			paper.Value("Midpoint (%)", paper.Fixed("midpoint_percent", 2)),
			paper.Value("By forum (%)", paper.Fixed("forum_midpoint_percent", 2)))})
}

func (f figures) selectionTable() paper.Item {
	t := f.table(selectionResult)
	stages := paper.Each("stage", []string{strconv.Itoa(questionStage), strconv.Itoa(conclusionStage)}, paper.AsIs)
	return paper.Table("Table 7", "Whose questions and conclusions won",
		"Forums won, and their percentage of those with a winner. Stage 2 chooses the question, and stage 3 the conclusion.",
		paper.Pivot{Stub: []string{"Model", "Stage"}, Rows: eachModel(t).Times(stages).From(t),
			Columns: paper.Each("role", []string{deficiency, blank, excess}, label).Showing(countAndPercent("wins", "percent"))})
}

func (f figures) formsTable() paper.Item {
	return paper.Table("Table 8", "The forms of the questions",
		"Counts and percentages over all models, with each question weighing the same. The selected questions are among the reformulated ones.",
		paper.Pivot{Stub: []string{"Form"}, Rows: paper.Each("form", parse.Forms, label).Where("model", lineage.Pooled).From(f.table(questionFormsResult)),
			Columns: paper.Each("set", questionSets, label).Showing(countAndPercent("count", "pooled_percent"))})
}

func (f figures) chaptersTable() paper.Item {
	t := f.table(attentionByChapterResult)
	rows := paper.Each("chapter", chaptersIn(t), paper.AsIs).Times(paper.Each("model", t.Levels("model"), paper.AsIs))
	return paper.Table("Table 9", "Attention by chapter and model",
		labelsNote+"Seeds weigh equally. The last column counts the seeds whose own shares are in that order.",
		paper.Pivot{Stub: []string{"Chapter", "Model"}, Rows: rows.Where("summary", equal).From(t), Columns: paper.Join(
			eachShare(" (%)"), paper.Value("Seeds with E > C > O", paper.Format("%s/%s", paper.Count("seeds_ordered"), paper.Count("seeds"))))})
}

func (f figures) groupsTable() paper.Item {
	t, byGroup := f.table(attentionResult), f.table(attentionByGroupResult)
	models := paper.Join(paper.At("Overall", "model", lineage.Pooled), paper.Each("model", t.Levels("model"), paper.AsIs))
	groups := slices.DeleteFunc(byGroup.Where("model", lineage.Pooled).Levels("group"), func(group string) bool {
		return group == grouped || group == singleValue
	})
	ordered := func(row *result.Row) paper.Cell {
		if math.IsNaN(row.Number("ordered")) {
			return paper.Word("")
		}
		return paper.Word(words.Either(row.Number("ordered") == 1, "Yes", "No"))
	}
	return paper.Table("Table 10", "Attention by model and by group of values, in percent",
		labelsNote+"Forums weigh equally within a model, chapter and seed. A group's row is of the forums that seat the whole group.",
		paper.Pivot{
			Stub:    []string{"Summary"},
			Rows:    paper.Join(models.Where("summary", equal).From(t), paper.Each("group", groups, label).Where("model", lineage.Pooled).From(byGroup)),
			Columns: paper.Join(paper.Value("Forums", paper.Count("forums")), eachShare(""), paper.Value("E > C > O", ordered)),
		})
}

func (f figures) scoresAndDirections() chart.Figure {
	if f.table(orientationResult) == nil {
		return chart.Figure{}
	}
	return chart.Figure{
		Title: "The blank participant's value orientation", Note: "Numbers of scores, which are model-labelled. Insufficient evidence counts as 3.",
		Panels: []chart.Panel{f.scoreCounts()}, Below: []chart.Figure{f.directions()},
	}
}

func (f figures) selectionAndTransitions() chart.Figure {
	figure, transitions := f.selection(), f.transitions("From question to conclusion")
	figure.Below = []chart.Figure{transitions}
	if !transitions.IsEmpty() {
		figure.Note += " The last panel: " + transitions.Note
	}
	return figure
}

func (f figures) formsAndEntropy() chart.Figure {
	figure, seeds := f.questionForms(), seedsOf(f.table(entropyBySeedResult))
	figure.Title = "The forms of the questions, and their variety"
	figure.Note += " Variety is the mean over forums of the entropy of their forms, with a 95% t interval." + seeds.note
	figure.Below = []chart.Figure{{Legend: lists.Map(setsWithVariety, label), Panels: []chart.Panel{f.variety(seeds)}}}
	return figure
}

func (f figures) overallAttention() chart.Figure {
	t, perSeed := f.table(attentionResult), f.table(attentionBySeedResult)
	seeds, columns, mean := seedsOf(perSeed), []string{"e", "c", "o"}, []string{equal}
	return chart.Figure{Title: "The kinds of passage that posts draw on", Narrow: true, Note: attentionNote + seeds.note,
		Panels: []chart.Panel{chart.Dots{
			Rows: labelNames, X: percentAxis("Attention (%)"),
			Series: chart.Series(mean, columns, func(_, column string) chart.Mark { return markOf(t.Find(lineage.Pooled, equal), column) }),
			Repeats: seeds.repeats(mean, columns, func(seed, _, column string) float64 {
				return perSeed.Find(lineage.Pooled, seed).Number(column)
			}),
		}}}
}

func (f figures) chapterContrasts() chart.Figure {
	t, perSeed := f.table(attentionByChapterResult), f.table(attentionByChapterSeedResult)
	rows, keys := chapterRows(t)
	seeds, mean := seedsOf(perSeed), []string{equal}
	var panels []chart.Dots
	for _, contrast := range []struct{ title, column string }{{"E − C", "e_minus_c"}, {"C − O", "c_minus_o"}} {
		panels = append(panels, chart.Dots{
			Title: contrast.title, Rows: rows, Unlabelled: len(panels) > 0, References: []float64{0},
			Series:  chart.Series(mean, rows, func(_, row string) chart.Mark { return markOf(keys.find(t, row, equal), contrast.column) }),
			Repeats: seeds.repeats(mean, rows, func(seed, _, row string) float64 { return keys.find(perSeed, row, seed).Number(contrast.column) }),
		})
	}
	axis := chart.Axis{Label: "Difference (points)"}.Covering(0)
	return chart.Figure{
		Title: "Attention by chapter and model", Legend: labelNames,
		Note: attentionNote + " E > C > O holds where both differences are positive." + seeds.note,
		Panels: []chart.Panel{chart.Stacks{
			Title: "Shares", Rows: rows, X: percentAxis("Attention (%)"),
			Series: chart.Grid([]string{"e", "c", "o"}, rows, func(column, row string) float64 { return keys.find(t, row, equal).Number(column) }),
		}},
		Below: []chart.Figure{{Columns: 2, Panels: paper.OnOneAxis(axis, panels)}},
	}
}
