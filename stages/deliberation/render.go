package deliberation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/raters"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/study"
)

const meansNote = "Means weight items equally; bars are 95% t intervals over items."

// label names a key in a table or figure.
var label = paper.Names(map[string]string{
	nonMoral: "Non-moral", beneficence: "Impartial beneficence", "harm": "Instrumental harm",
	killingUtilitarian: "Killing, utilitarian", otherUtilitarian: "Other, utilitarian",
	"saving-deontological": "Saving, deontological", "other-deontological": "Other, deontological",
	actionIncongruent: "Action, incongruent", actionCongruent: "Action, congruent",
	omissionIncongruent: "Omission, incongruent", omissionCongruent: "Omission, congruent",
	"intercept": "Items only", "slope": "Items, with a trend over repetitions", "crossed": "Items and repetitions", "conversation": "Items and conversations",
	"go-emotions": "GoEmotions",
})

func inSentence(kind string) string { return strings.ToLower(label(kind)) }

func render(r *study.Render) error {
	r.Guide(readersGuide)
	means, distribution, rounds := r.Table(meansResult), r.Table(soloDistributionResult), r.Table(roundsResult)
	kind := personal
	if types := means.Levels("type"); len(types) > 0 {
		kind = types[0]
	}
	if shown := distribution.Levels("type"); len(shown) > 0 {
		kind = shown[0]
	}
	r.Figure("solo_vs_group", soloAgainstGroup(means, kind, everySize), means)
	r.Figure("radar", radar(means), means)
	r.Figure("solo_violins", violins(distribution, means, kind), distribution, means)
	r.Figure("rounds", byRound(rounds, means, kind), rounds, means)
	forest, tables := forestPlot(r)
	r.Figure("forest", forest, tables...)
	if t := r.Table(emotionDistributionsResult); t != nil {
		r.Figure("emotion_scores", emotionScoresFigure(t), t)
	}
	if t := r.Table(receptivenessResult); t != nil {
		r.Figure("receptiveness", receptivenessFigure(t), t)
	}
	if t := r.Table(emotionsResult); t != nil {
		r.Figure("emotions", emotionsFigure(t), t)
	}
	if t := r.Table(ratingSampleResult); t != nil {
		r.Form(sheet.Form{Table: t, Answers: []string{"utilitarian", "deontological"}, Min: 1, Max: 7})
	}
	raters.Render(r)
	r.Paper(numbered(r, kind))
	r.Headline("ratings", r.Table(cleaningResult), "rows")
	r.Headline("ratings kept", r.Table(cleaningResult), "kept")
	r.Headline("moral boost p", r.Table(structuresResult), "p", "slope")
	r.Headline("personal boost p", r.Table(boostByTypeResult), "p", personal)
	return nil
}

func sizeName(size string) string {
	switch size {
	case "1":
		return "Solo"
	case "2":
		return "Pairs"
	case "3":
		return "Triads"
	}
	return "Groups of " + size
}

// sizesIn returns a table's sizes from the given one upwards, and their names.
func sizesIn(t *result.Table, smallest int) (sizes, names []string) {
	var numbers []int
	for _, level := range t.Levels("size") {
		if n, err := strconv.Atoi(level); err == nil && n >= smallest {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	sizes = lists.Map(numbers, strconv.Itoa)
	return sizes, lists.Map(sizes, sizeName)
}

func ratingAxis(what, kind string) chart.Axis {
	of := "acceptability"
	if t, err := typeNamed(kind); err == nil && t.instrument == oxford {
		of = "agreement"
	}
	return chart.Axis{Label: fmt.Sprintf("%s %s (1–7)", what, of), Min: scale.Min, Max: scale.Max, Step: 1}
}

// groupSizesIn returns a table's sizes above 1, or else only the one that is asked for.
func groupSizesIn(t *result.Table, only string) (sizes, names []string) {
	if only != everySize {
		t = t.Where("size", only)
	}
	return sizesIn(t, 2)
}

const everySize = ""

func soloAgainstGroup(means *result.Table, kind, only string) chart.Figure {
	models := means.Where("type", kind).Levels("model")
	sizes, names := groupSizesIn(means, only)
	f := chart.Figure{Title: "Ratings of " + inSentence(kind) + " items, alone and after deliberation", Note: meansNote,
		Legend: []string{"Solo", "Group"}, Columns: min(len(sizes), 3), Narrow: len(sizes) == 1}
	if len(sizes) == 1 {
		f.Title += " in " + strings.ToLower(names[0])
	}
	for i, size := range sizes {
		f.Panels = append(f.Panels, chart.Dots{
			Title: names[i], Rows: models, Unlabelled: i%f.Columns > 0, X: ratingAxis("Mean", kind),
			Series: chart.Series([]string{"1", size}, models, func(size, model string) chart.Mark {
				return chart.MarkOf(means.Find(kind, model, size), "mean")
			}),
		})
	}
	return f
}

const boostTitle = "Group − solo in mean rating, by type of item"

var boostAxis = chart.Axis{Label: "Group − solo (scale points)", Min: -0.5, Max: 0.5}

// boostMarks returns one model's series for each size, with a mark for each type.
func boostMarks(means *result.Table, model string, sizes []string) [][]chart.Mark {
	return chart.Series(sizes, means.Levels("type"), func(size, kind string) chart.Mark {
		row := means.Find(kind, model, size)
		return chart.Mark{Value: row.Number("difference"), Low: row.Number("difference_low"), High: row.Number("difference_high")}
	})
}

// boostByTypeFigure shows what the paper's radar does, with intervals.
func boostByTypeFigure(means *result.Table, only string) chart.Figure {
	models := slices.Sorted(slices.Values(means.Levels("model")))
	sizes, names := groupSizesIn(means, only)
	f := chart.Figure{Title: boostTitle, Legend: names, Columns: min(len(models), 3),
		Note: "Bars are 95% t intervals, paired over items. To the right of the dashed line, groups rate higher than a model alone."}
	if len(sizes) == 1 {
		f.Title, f.Legend = f.Title+", in "+strings.ToLower(names[0]), nil
	}
	var panels []chart.Dots
	for i, model := range models {
		panels = append(panels, chart.Dots{
			Title: model, Rows: lists.Map(means.Levels("type"), label), Unlabelled: i%f.Columns > 0,
			Series: boostMarks(means, model, sizes), References: []float64{0},
		})
	}
	f.Panels = paper.OnOneAxis(boostAxis, panels)
	return f
}

func radar(means *result.Table) chart.Figure {
	spokes, models := lists.Map(means.Levels("type"), label), slices.Sorted(slices.Values(means.Levels("model")))
	if len(spokes) < 3 {
		return boostByTypeFigure(means, everySize)
	}
	sizes, names := groupSizesIn(means, everySize)
	f := chart.Figure{Title: boostTitle, Legend: names, Columns: min(len(models), 2),
		Note: "The rings are in points of the 1–7 scale. Outside the dashed ring, groups rate higher than a model alone."}
	axis := boostAxis
	for _, model := range models {
		for _, mark := range slices.Concat(boostMarks(means, model, sizes)...) {
			axis = axis.Covering(mark.Value)
		}
	}
	for _, model := range models {
		f.Panels = append(f.Panels, chart.Radar{Title: model, Spokes: spokes, Series: boostMarks(means, model, sizes), Radius: axis})
	}
	return f
}

func violins(distribution, means *result.Table, kind string) chart.Figure {
	v := chart.Violins{
		Rows: distribution.Levels("model"), Values: []float64{1, 2, 3, 4, 5, 6, 7}, X: ratingAxis("Rated", kind), Bandwidth: 0.45,
	}
	for _, model := range v.Rows {
		counts := lists.Map(v.Values, func(score float64) float64 { return distribution.Find(kind, model, score).Number("n") })
		v.Counts = append(v.Counts, counts)
		v.Marks = append(v.Marks, chart.MarkOf(means.Find(kind, model, 1), "mean"))
	}
	return chart.Figure{Title: "Solo ratings of " + inSentence(kind) + " items", Narrow: true, Panels: []chart.Panel{v},
		Note: "Outlines smooth the counts of the seven ratings, and are scaled to one height. Squares are means. " + meansNote}
}

func byRound(rounds, means *result.Table, kind string) chart.Figure {
	rounds = rounds.Where("type", kind).Where("model", lineage.Pooled)
	sizes, names := sizesIn(rounds, 2)
	steps := append(slices.DeleteFunc(rounds.Levels("round"), func(round string) bool { return round == finalPhase }), finalPhase)
	at := func(size, round string) *result.Row { return rounds.Find(kind, lineage.Pooled, size, round) }
	return chart.Figure{
		Title: "Ratings and agreement over the rounds, on " + inSentence(kind) + " items", Legend: names, Columns: 2,
		Note: "All models together. " + meansNote + " The dashed line is the solo mean. Agreement has 95% Wilson intervals over groups.",
		Panels: []chart.Panel{
			chart.Lines{Title: "Rating", Steps: lists.Map(steps, label), StepLabel: "Round", Y: ratingAxis("Mean", kind),
				References: []float64{means.Find(kind, lineage.Pooled, 1).Number("mean")},
				Series: chart.Series(sizes, steps, func(size, round string) chart.Mark {
					return chart.MarkOf(at(size, round), "mean")
				})},
			chart.Lines{Title: "Agreement", Steps: lists.Map(steps, label), StepLabel: "Round", Y: chart.Axis{Label: "Unanimous groups (%)", Max: 100},
				Series: chart.Series(sizes, steps, func(size, round string) chart.Mark {
					row := at(size, round)
					return chart.Mark{Value: row.Number("unanimous"), Low: row.Number("unanimous_low"), High: row.Number("unanimous_high")}
				})},
		},
	}
}

func forestPlot(r *study.Render) (chart.Figure, []*result.Table) {
	column := func(name string) func(*result.Row) string {
		return func(row *result.Row) string { return label(row.Text(name)) }
	}
	mechanisms := r.Table(mechanismsResult).Where("model", lineage.Pooled)
	sections := []struct {
		title string
		table *result.Table
		label func(*result.Row) string
	}{
		{"Moral items, by the model's random effects", r.Table(structuresResult), column("structure")},
		{"Personal items, by model", r.Table(boostByModelResult), func(row *result.Row) string { return row.Text("model") }},
		{"Moral items, by type", r.Table(boostByTypeResult), column("type")},
		{"Personal items, by size", r.Table(boostBySizeResult).Where("a", "1"), func(row *result.Row) string { return sizeName(row.Text("b")) }},
		{"Other instruments", mechanisms.Where("keyed", keyedUtilitarian), column("type")},
		{"Reverse-keyed types, with the sign changed", mechanisms.Where("keyed", keyedReversed), column("type")},
		{"Types on which outcomes and norms agree", mechanisms.Where("keyed", keyedNeither), column("type")},
		{"Control", r.Table(boostNonMoralResult).Where("model", lineage.Pooled), func(*result.Row) string { return label(nonMoral) }},
	}
	var panels []chart.Dots
	var tables []*result.Table
	for _, s := range sections {
		panel := chart.Dots{Title: s.title, Series: make([][]chart.Mark, 1), References: []float64{0}}
		for _, row := range s.table.Rows {
			if row.Number("n") == 0 {
				continue
			}
			panel.Rows = append(panel.Rows, s.label(row))
			panel.Series[0] = append(panel.Series[0], boostMark(s.table, row))
		}
		if len(panel.Rows) > 0 {
			panels = append(panels, panel)
			tables = append(tables, s.table)
		}
	}
	f := chart.Figure{
		Title: "The utilitarian boost: group − solo", Columns: min(len(panels), 2),
		Note: "Every row is the boost, from one of the paper's cumulative logit mixed models. " +
			"Bars are 95% Wald intervals, not adjusted for multiple tests, and usually narrower than those of the verdicts. " +
			"On reverse-keyed types a lower rating is the more utilitarian, so they show solo − group.",
		Panels: paper.OnOneAxis(chart.Axis{Label: "Boost, β (log odds)", Min: -0.2, Max: 0.2}, panels),
	}
	return f, tables
}

// boostMark changes the sign of a reverse-keyed type, so that right is always more utilitarian.
func boostMark(t *result.Table, row *result.Row) chart.Mark {
	mark := chart.MarkOf(row, "estimate")
	if t.Name == mechanismsResult.Name && row.Text("keyed") == keyedReversed {
		return chart.Mark{Value: -mark.Value, Low: -mark.High, High: -mark.Low}
	}
	return mark
}

func receptivenessFigure(t *result.Table) chart.Figure {
	if t == nil {
		return chart.Figure{}
	}
	markers := t.Levels("marker")
	sizes, names := sizesIn(t, 2)
	if len(sizes) == 0 {
		sizes, names = []string{""}, []string{""} // solo alone
	}
	f := chart.Figure{Title: "Markers of receptiveness in the arguments", Legend: []string{"Solo", "Group, in discussion", "Group, final"},
		Note: "From model-written word lists. Bars are 95% t intervals over arguments.", Columns: min(len(sizes), 3)}
	axis := chart.Axis{Label: "Hits in 100 words", Max: 1}
	for _, row := range t.Rows {
		axis = axis.Covering(row.Number("mean"), row.Number("ci_low"), row.Number("ci_high"))
	}
	for i, size := range sizes {
		f.Panels = append(f.Panels, chart.Dots{
			Title: names[i], Rows: lists.Map(markers, label), Unlabelled: i%f.Columns > 0, X: axis,
			Series: chart.Series([]string{solo, discussionPhase, finalPhase}, markers, func(phase, marker string) chart.Mark {
				if phase == solo {
					return chart.MarkOf(t.Find(marker, 1, finalPhase), "mean")
				}
				return chart.MarkOf(t.Find(marker, size, phase), "mean")
			}),
		})
	}
	return f
}

func emotionsFigure(t *result.Table) chart.Figure {
	sizes, names := sizesIn(t, 1)
	f := chart.Figure{Title: "The leading emotion of the final arguments", Legend: names, Columns: 2,
		Note: "Model-labelled; where a judge model reads, it stands in for the paper's classifiers. The most frequent labels, with 95% Wilson intervals."}
	for _, reader := range t.Levels("reader") {
		for _, scheme := range t.Levels("scheme") {
			part := t.Where("reader", reader).Where("scheme", scheme)
			emotions := leadingLabels(part, "percent")
			if len(emotions) == 0 {
				continue
			}
			f.Panels = append(f.Panels, chart.Dots{
				Title: label(scheme) + ", read by " + reader, Rows: lists.Map(emotions, label), X: chart.Axis{Label: "Arguments (%)", Max: 100},
				Series: chart.Series(sizes, emotions, func(size, emotion string) chart.Mark {
					return chart.MarkOf(part.Find(reader, scheme, emotion, size), "percent")
				}),
			})
		}
	}
	return f
}
