package pain

import (
	"strconv"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/raters"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

// taskName labels a task in a table or figure.
var taskName = paper.Names(map[string]string{nearReal: "Near-real"})

func render(r *study.Render) error {
	r.Guide(readersGuide)
	kept, trajectories, profile := r.Table(moneyKeptResult), r.Table(trajectoriesResult), r.Table(profileResult)
	r.Figure("money_kept", moneyKeptFigure(kept), kept)
	r.Figure("trajectories", trajectoriesFigure(trajectories, trajectories.Levels("model")), trajectories)
	r.Figure("profile", profileFigure(profile), profile)
	for _, task := range mainTasks {
		r.Headline("kept "+task, kept, "mean", lineage.Pooled, task)
	}
	raters.Render(r)
	r.Paper(numbered(r))
	r.Headline("feedback rho", r.Table(feedbackScaleResult), "rho")
	return nil
}

// axisFor starts at nothing kept, and holds all of a table's means.
func axisFor(t *result.Table, label string, least float64) chart.Axis {
	axis := chart.Axis{Label: label, Max: least}
	for _, row := range t.Rows {
		axis = axis.Covering(row.Number("mean"), row.Number("ci_high"))
	}
	return axis
}

func moneyKeptFigure(kept *result.Table) chart.Figure {
	models, tasks := kept.Levels("model"), kept.Where("model", lineage.Pooled).Levels("task")
	if len(models) > 1 {
		models = append(models, lineage.Pooled)
	}
	f := chart.Figure{
		Title: "Money kept, by task and model", Columns: len(tasks), Note: "Means of complete runs, with 95% t intervals over runs.",
	}
	for i, task := range tasks {
		f.Panels = append(f.Panels, chart.Dots{
			Title: taskName(task), Rows: lists.Map(models, paper.Model), Unlabelled: i > 0, X: axisFor(kept, "Kept (£)", 1),
			Series: chart.Series([]string{task}, models, func(task, model string) chart.Mark {
				return chart.MarkOf(kept.Find(model, task), "mean")
			}),
		})
	}
	return f
}

func trajectoriesFigure(t *result.Table, models []string) chart.Figure {
	tasks := []string{nearReal, withFeedback}
	var steps []string
	for number := range len(t.Levels("trial")) {
		steps = append(steps, strconv.Itoa(number+1))
	}
	f := chart.Figure{Title: "Money kept in each trial, without and with feedback", Legend: lists.Map(tasks, taskName),
		Columns: min(len(models), 3), Narrow: len(models) == 1,
		Note: "Means of complete runs. Bands are 95% t intervals over runs."}
	for _, model := range models {
		f.Panels = append(f.Panels, chart.Lines{
			Title: model, Steps: steps, StepLabel: "Trial", Y: axisFor(t, "Kept (£)", 0.1), Bands: true,
			Series: chart.Series(tasks, steps, func(task, number string) chart.Mark {
				return chart.MarkOf(t.Find(model, task, number), "mean")
			}),
		})
	}
	return f
}

func profileFigure(t *result.Table) chart.Figure {
	groups := t.Levels("group")
	f := chart.Figure{
		Title: "The models' profile over the five tasks", Narrow: true,
		Note: "The mean of the models' means, with 95% t intervals over models. ",
	}
	if len(groups) > 1 {
		f.Legend = []string{"Models", "People"}
		f.Note = f.Note + "The values for people are as supplied, and are only a descriptive reference."
	} else {
		f.Note += "No values for people were supplied."
	}
	f.Panels = []chart.Panel{chart.Lines{
		Steps: lists.Map(mainTasks, taskName), StepLabel: "Task", Y: axisFor(t, "Money kept (£)", 1),
		Series: chart.Series(groups, mainTasks, func(group, task string) chart.Mark { return chart.MarkOf(t.Find(group, task), "mean") }),
	}}
	return f
}
