package pain

import (
	"fmt"
	"math"
	"slices"

	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/study"
)

// effects says which parameter plants each claim's effect. The parameters are shares of the endowment.
func effects(section any, paper claims.Published) []study.Effect {
	p := section.(*Params)
	scaled := func(row string) float64 {
		return paper.Value("Text 4", row, "delta") * p.Endowment / publishedEndowment
	}
	return []study.Effect{
		{Claim: "sequential-over-one-shot", Published: scaled("Sequential - One-shot"), Parameter: "sim.sequential_keeps",
			Slope: p.Endowment, Start: p.Sim.SequentialKeeps, High: 1},
		{Claim: "real-under-near-real", Published: scaled("Real - Near-Real"), Parameter: "sim.feedback",
			Slope: p.Endowment, Start: p.Sim.Feedback, Low: -1, High: 1},
		{Claim: feedbackDiffers, Published: math.NaN(), Parameter: "sim.feedback_sd",
			Slope: p.Endowment, Start: p.Sim.FeedbackSD, High: 1},
	}
}

// undecidable names the claims that the design cannot decide.
func undecidable(section any, g *study.Generate) ([]string, error) {
	p := section.(*Params)
	var limits verdicts.Limits
	models := len(g.Models(p.SimulatedModels))
	needTasks := func(id string, of pair) {
		for _, task := range slices.Concat(tasksOf(of.a), tasksOf(of.b)) {
			limits.Need(slices.Contains(p.Tasks, task) && !p.Excludes("task", task), "the task "+task, id)
		}
	}
	enoughModels := fmt.Sprintf("at least %d models, and the design has %d", fewestModels, models)
	if p.Repetitions >= verdicts.FewestUnits {
		enoughModels += "; claims_by_model can still judge each model"
	}
	for _, entry := range contrastClaims {
		needTasks(entry.id, entry.pair)
		limits.Need(models >= fewestModels, enoughModels, entry.id)
	}
	needTasks(feedbackDiffers, feedbackPair)
	limits.NeedUnits(models, 2, "model", feedbackDiffers)
	limits.NeedUnits(p.Repetitions, 2, "repetition", feedbackDiffers)
	return limits.Sentences(), nil
}
