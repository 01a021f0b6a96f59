package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

// hasCurve reports whether a factor's levels are best drawn along a numeric axis.
func (f factor) hasCurve() bool { return f.isNumeric() && len(f.levels) > 2 && !f.isSample() }

// mostRows is the most levels of a factor that a figure lists. The tables have all.
const mostRows = 30

func (f factor) fitsAFigure() bool { return len(f.levels) > 1 && len(f.levels) <= mostRows }

// meanAt returns a model's row of the table means, at one level of one factor.
func (d drawing) meanAt(means *result.Table, model, factor, level string) *result.Row {
	return find(means, append([]any{model}, levelKeys(d.factors, factor, level)...)...)
}

func (d drawing) drawMeans() {
	means := d.table(meansResult)
	models := means.Levels("model")
	f, names := chart.Figure{Legend: d.legend(models)}, []string{}
	var rows shown
	var heights []int
	for _, factor := range d.factors {
		if levels := means.Levels(factor.Name); len(levels) > 1 && factor.fitsAFigure() && !factor.hasCurve() {
			names, heights = append(names, d.heading(factor.Name)), append(heights, len(levels))
			f.Panels = append(f.Panels, chart.Dots{
				Title: d.heading(factor.Name), Rows: lists.Map(levels, d.of), X: d.axis(),
				Series: chart.Series(models, levels, func(model, level string) chart.Mark { return rows.mean(d.meanAt(means, model, factor.Name, level)) }),
			})
		}
	}
	f.Title = d.quantity() + ", by " + words.List(names) + d.whose(models)
	if len(f.Panels) == 0 {
		marks := lists.Map(models, func(model string) chart.Mark { return rows.mean(d.meanAt(means, model, "", "")) })
		f = chart.Figure{Title: d.quantity(), Panels: []chart.Panel{chart.Dots{Rows: lists.Map(models, d.of), X: d.axis(), Series: [][]chart.Mark{marks}}}}
	}
	f.Note = rows.meansNote()
	fitSideBySide := len(heights)%2 == 0 && lo.Max(heights) < 2*lo.Min(heights)
	d.write("means", inGrid(f, lo.Ternary(fitSideBySide, 2, 1)), means)
}

// How many letters of labels fit side by side under a panel that takes a half, or a third, of the page.
const (
	roomInAHalf  = 48
	roomInAThird = 24
)

// mostPanelsOver returns how many panels over a factor's levels fit side by side.
func (d drawing) mostPanelsOver(f factor) int {
	return lo.Ternary(f.hasCurve() || widthOf(lists.Map(f.levelNames(), d.of)) <= roomInAThird, 3, 2)
}

// panelOver draws series over some levels: on a numeric axis if they are numbers, and otherwise as lines, or as rows if their labels are long.
func (d drawing) panelOver(title string, over factor, series []string, mark func(series, level string) chart.Mark) chart.Panel {
	levels := over.levelNames()
	lines := chart.Lines{Title: title, StepLabel: d.heading(over.Name), Y: d.axis()}
	if over.hasCurve() {
		slices.SortFunc(levels, func(a, b string) int { return cmp.Compare(numbersOf([]string{a})[0], numbersOf([]string{b})[0]) })
		lines.At = numbersOf(levels)
	} else if widthOf(lists.Map(levels, d.of)) > roomInAHalf {
		return chart.Dots{Title: title, Rows: lists.Map(levels, d.of), X: d.axis(), Series: chart.Series(series, levels, mark)}
	}
	lines.Steps, lines.Series = lists.Map(levels, d.of), chart.Series(series, levels, mark)
	return lines
}

// drawCurves draws the course over the turns, and a curve for each other factor of numbers.
func (d drawing) drawCurves() {
	means := d.table(meansResult)
	models := means.Levels("model")
	for _, f := range lists.Filter(d.factors, factor.hasCurve) {
		var rows shown
		had := lists.Filter(models, func(model string) bool { return len(means.Where("model", model).Levels(f.Name)) > 0 })
		panel := d.panelOver("", f, had, func(model, level string) chart.Mark { return rows.mean(d.meanAt(means, model, f.Name, level)) })
		d.write(words.Either(f.Name == turnFactor, "course", "curve_"+f.Name), inGrid(chart.Figure{
			Title: d.quantity() + ", by " + d.heading(f.Name) + d.whose(had), Note: rows.meansNote(), Legend: d.legend(had), Panels: []chart.Panel{panel},
		}, 1), means)
	}
}

// titleOf is the title of one model's panel, which a single one does without.
func (d drawing) titleOf(model string, models []string) string {
	return words.Either(len(models) > 1, d.of(model), "")
}

// legendOf names a factor's levels.
func (d drawing) legendOf(f factor) []string {
	return lists.Map(f.levelNames(), func(level string) string { return d.heading(f.Name) + ": " + d.of(level) })
}

func (d drawing) drawInteractions() {
	for _, c := range lists.Filter(d.crossings(), func(c crossing) bool { return c.along.fitsAFigure() || c.along.hasCurve() }) {
		t := d.table(interactionsResult).Where("factor", c.along.Name).Where("by", c.lines.Name)
		f, models := chart.Figure{Legend: d.legendOf(c.lines)}, t.Levels("model")
		var rows shown
		for _, model := range models {
			f.Panels = append(f.Panels, d.panelOver(d.titleOf(model, models), c.along, c.lines.levelNames(), func(by, level string) chart.Mark {
				return rows.mean(find(t, model, c.along.Name, level, c.lines.Name, by))
			}))
		}
		f.Title = fmt.Sprintf("%s, in each combination of %s and %s%s", d.quantity(), d.heading(c.along.Name), d.heading(c.lines.Name), d.whose(models))
		f.Note = rows.meansNote()
		d.write("interaction_"+c.along.Name+"_"+c.lines.Name, inGrid(f, d.mostPanelsOver(c.along)), t)
	}
}

// drawProfile has a line for each model. If a factor has few levels, each model gets a panel with a line for each level, beside people's.
func (d drawing) drawProfile(s Scores) {
	t := d.table(scoresResult)
	if len(t.Levels("subscale")) == 0 {
		return
	}
	subscales := factor{Factor: Factor{Name: s.By, Sample: new(true)}} // as a sample it is never taken for numbers
	subscales.levels = lists.Map(t.Levels("subscale"), func(name string) level { return level{Name: name} })
	conditions, models := d.conditionsOfScores(s), t.Levels("model")
	var rows shown
	score := func(model, subscale, factor, level string) chart.Mark {
		return rows.mean(find(t, append([]any{model, subscale}, levelKeys(conditions, factor, level)...)...))
	}
	f := chart.Figure{Title: d.quantity() + ", by " + d.heading(s.By)}
	if at := slices.IndexFunc(conditions, d.makesLines); at < 0 {
		f.Legend = d.legend(models)
		f.Panels = []chart.Panel{d.panelOver("", subscales, models, func(model, subscale string) chart.Mark { return score(model, subscale, "", "") })}
	} else {
		by := conditions[at]
		series := by.levelNames()
		f.Title, f.Legend = f.Title+" and "+d.heading(by.Name), d.legendOf(by)
		const peopleSeries = "" // no level has this name
		if slices.Contains(models, peopleLevel) && len(t.Where("model", peopleLevel).Levels(by.Name)) == 0 {
			models = slices.DeleteFunc(models, func(model string) bool { return model == peopleLevel })
			series, f.Legend = append(series, peopleSeries), append(f.Legend, d.heading(peopleLevel))
		}
		for _, model := range models {
			f.Panels = append(f.Panels, d.panelOver(d.titleOf(model, models), subscales, series, func(level, subscale string) chart.Mark {
				if level == peopleSeries {
					return score(peopleLevel, subscale, "", "")
				}
				return score(model, subscale, by.Name, level)
			}))
		}
	}
	f.Title += d.whose(models)
	f.Note = fmt.Sprintf("Each point is the mean score of n = %s respondents on %s items. A model's respondents are its repetitions. "+
		"Bars are 95%% t intervals over respondents.", rows.count("respondents"), rows.count("items"))
	d.write("profile", inGrid(f, d.mostPanelsOver(subscales)), t)
}

func (d drawing) makesLines(f factor) bool { return d.mayInteract(f) && len(f.levels) <= mostLines }

func (d drawing) drawPeople() {
	summary, byItem := d.table(againstPeopleResult), d.table(itemMeansResult)
	models := byItem.Levels("model")
	if len(models) == 0 {
		return
	}
	f := chart.Figure{Title: d.quantity() + ", of models against people"}
	var rows shown
	var correlations []string
	for _, model := range models {
		own := byItem.Where("model", model).Rows
		rows = append(rows, own...)
		column := func(name string) []float64 {
			return lists.Map(own, func(row *result.Row) float64 { return row.Number(name) })
		}
		f.Panels = append(f.Panels, chart.Scatter{
			Title: d.titleOf(model, models), X: column("people"), Y: column("mean"), Scale: d.axis(),
			XLabel: d.heading(peopleLevel) + ": " + d.quantity(), YLabel: words.Either(len(models) > 1, "Model", d.of(model)) + ": " + d.quantity(),
		})
		if r := chart.MarkOf(find(summary, model), "r"); r.Low <= r.High {
			correlations = append(correlations, fmt.Sprintf("%.2f [%.2f, %.2f] in %s", r.Value, r.Low, r.High, d.of(model)))
		}
	}
	people := "people's mean"
	if participants := rows.count("participants"); participants != "0" {
		people = "the mean of " + participants + " participants"
	}
	f.Note = fmt.Sprintf("Each point is one of %s items: the mean of a model's n = %s answers, against %s. On the dashed line they are equal.",
		shown(summary.Rows).count("items"), rows.count("n"), people)
	if len(correlations) > 0 {
		f.Note += " Pearson's r, with its 95% interval, is " + strings.Join(correlations, "; ") + "."
	}
	d.write("people", inGrid(f, 3), summary, byItem)
}

// mostColumns is how many points of a scale fit a heat map. A longer scale is smoothed.
const mostColumns = 11

func (d drawing) drawDistribution() {
	t, means := d.table(distributionResult), d.table(meansResult)
	values, models := t.Levels("answer"), t.Levels("model")
	columns, xLabel := values, d.axis().Label
	if options := d.kind.optionNames(); len(options) == len(values) {
		columns, xLabel = lists.Map(options, d.of), d.answerName()
	}
	f := chart.Figure{Title: d.answerName() + ": the distribution of answers" + d.whose(models), Note: "Each cell is a percentage of its row's n valid answers, after re-keying."}
	if !d.kind.hasWholeValues() && !d.kind.isUnordered() {
		f.Note += " Answers are counted at the nearest tenth of their range."
	}
	for _, model := range models {
		violins := chart.Violins{Title: d.titleOf(model, models), X: d.axis(), Values: numbersOf(values), Bandwidth: float64(len(values)) / 25}
		add := func(label, factor, level string) {
			own, n := t.Where("model", model).Where("factor", factor).Where("level", level).Rows, 0.0
			for _, row := range own {
				n += row.Number("n")
			}
			if len(own) > 0 {
				violins.Rows = append(violins.Rows, fmt.Sprintf("%s (n = %.0f)", label, n))
				violins.Marks = append(violins.Marks, chart.MarkOf(d.meanAt(means, model, factor, level), "mean"))
				violins.Counts = append(violins.Counts, lists.Map(own, func(row *result.Row) float64 { return row.Number("percent") }))
			}
		}
		for _, factor := range lists.Filter(d.factors, factor.fitsAFigure) {
			for i, label := range d.legendOf(factor) {
				add(label, factor.Name, factor.levels[i].Name)
			}
		}
		if len(violins.Rows) == 0 {
			add("All answers", lineage.Pooled, lineage.Pooled)
		}
		if len(values) > mostColumns && !d.kind.isUnordered() {
			f.Note = "Outlines smooth the counts of a row's n valid answers, and are scaled to one height. Marks are means, with 95% t intervals over items."
			f.Panels = append(f.Panels, violins)
			continue
		}
		f.Panels = append(f.Panels, chart.Heatmap{
			Title: violins.Title, Rows: violins.Rows, Columns: columns, Values: violins.Counts, Max: 100, XLabel: xLabel, Stretched: true,
		})
	}
	const mostSideBySide = 5 // columns of a heat map that fit beside its labels in half a page
	if len(values) <= mostSideBySide && (len(values) == 2 || widthOf(columns) <= roomInAThird) {
		f = inGrid(f, 2)
	}
	d.write("distribution", f, t, means)
}
