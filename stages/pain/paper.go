package pain

import (
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/paper"
	"trolley/pipeline/study"
)

// numbered lists the paper's tables and figures.
func numbered(r *study.Render) []paper.Item {
	profile := r.Table(profileResult)
	return []paper.Item{
		moneyKeptTable(r),
		paper.None("Figure 1", "How the five tasks were built", "It is a schematic."),
		feedbackTrajectories(r),
		paper.Figure("Figure 3", profileFigure(profile), profile),
	}
}

func moneyKeptTable(r *study.Render) paper.Item {
	kept, withinModels := r.Table(moneyKeptResult), r.Table(modelContrastsResult)
	means := paper.Each("task", mainTasks, taskName).From(kept).Showing(paper.MeanSD(2))
	contrasts := paper.Join(paper.At("Δ(T − S)", "a", scenario), paper.At("Δ(T − E)", "a", enriched)).
		Where("b", trialByTrial).From(withinModels).Showing(paper.Fixed("delta", 2).Starred("p_bh"))
	return paper.Table("Table 1", "Money kept in the five tasks, in pounds",
		"T is trial by trial, S scenario and E enriched. A model's contrasts have permutation tests over its runs, and the overall ones "+
			"sign-flip tests over models. Stars follow the Benjamini–Hochberg correction: "+paper.StarsNote,
		paper.Pivot{
			Stub: []string{"Model"},
			Rows: paper.Join(
				paper.Each("model", kept.Levels("model"), paper.AsIs),
				paper.At("Overall", "model", lineage.Pooled).Replacing(withinModels, r.Table(contrastsResult))),
			Columns: paper.Join(paper.At("Money kept, M (SD)").Times(means), paper.At("Contrasts of format").Times(contrasts)),
		})
}

// feedbackTrajectories shows, as the paper does, the models that keep significantly less with feedback.
func feedbackTrajectories(r *study.Render) paper.Item {
	trajectories, contrasts := r.Table(trajectoriesResult), r.Table(modelContrastsResult)
	feedback := contrasts.Where("a", nearReal).Where("b", withFeedback)
	models := slices.DeleteFunc(feedback.Levels("model"), func(model string) bool {
		row := feedback.Find(model)
		keepsLess := row.Number("delta") < 0 && row.Number("p_bh") < claims.Alpha
		return !keepsLess
	})
	which := " These are the models that kept significantly less with feedback, after the Benjamini–Hochberg correction."
	if len(models) == 0 {
		models = trajectories.Levels("model")
		which = " No model kept significantly less with feedback, so all are shown."
	}
	figure := trajectoriesFigure(trajectories, models)
	figure.Note += which
	return paper.Figure("Figure 2", figure, trajectories, contrasts)
}
