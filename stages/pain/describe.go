package pain

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const overRuns = "95% t intervals are over runs, cut at what can be kept. The model all pools the runs."

func (x *analysis) moneyKept() *result.Table {
	t := result.New("money_kept", "Money kept in a run, in pounds", overRuns,
		result.Key.Columns("model", "task"), result.Count.Columns("n"), result.Number.Columns("mean", "sd", "ci_low", "ci_high"))
	eachCell(x.complete, mainTasks, func(model, task string, cell trials) {
		totals := measure(total).perRun(cell)
		t.Add(cell, model, task).SetCount("n", len(totals)).Set("sd", stats.SD(totals)).SetMean("mean", totals, 0, x.endowment, "run")
	})
	return t
}

func (x *analysis) variability() *result.Table {
	t := result.New("variability", "Change from trial to trial, in pounds",
		"MAC is a run's mean absolute change in money kept between adjacent trials, averaged over runs. "+overRuns,
		result.Key.Columns("model", "task"), result.Count.Columns("n"), result.Number.Columns("mac", "ci_low", "ci_high"))
	eachCell(x.complete, sequentialTasks, func(model, task string, cell trials) {
		changes := measure(mac).perRun(cell)
		t.Add(cell, model, task).SetCount("n", len(changes)).SetMean("mac", changes, 0, x.stake, "run of two trials or more")
	})
	return t
}

func (x *analysis) trajectories() *result.Table {
	t := result.New("trajectories", "Money kept in each trial, in pounds", overRuns,
		result.Key.Columns("model", "task", "trial"), result.Count.Columns("n"), result.Number.Columns("mean", "ci_low", "ci_high"))
	eachCell(x.complete, sequentialTasks, func(model, task string, cell trials) {
		for _, number := range lineage.By(cell, "trial", func(t trial) int { return t.Trial }) {
			kept := lineage.Values(number.Set, func(t trial) float64 { return t.Kept })
			t.Add(number, model, task, number.Key).SetCount("n", len(kept)).SetMean("mean", kept, 0, x.stake, "run")
		}
	})
	return t
}

// The groups of the profile table.
const (
	allModels = "models"
	humans    = "people"
)

func (x *analysis) profile(people lineage.Set[humanValue]) *result.Table {
	t := result.New("profile", "Money kept in each task, in pounds",
		"For models, the mean of the models' means, with a 95% t interval over models. Values for people appear only if they were imported, and are shown as given.",
		result.Key.Columns("group", "task"), result.Count.Columns("n"), result.Number.Columns("mean", "ci_low", "ci_high"))
	for _, task := range mainTasks {
		cell := inTasks(x.complete, task)
		var means []float64
		for _, model := range lineage.By(cell, "model", modelOf) {
			if model.Len() > 0 {
				means = append(means, meanOfTasks(model.Set, total, task))
			}
		}
		t.Add(cell, allModels, task).SetCount("n", len(means)).SetMean("mean", means, 0, x.endowment, "model")
	}
	for _, task := range mainTasks {
		given := people.Where("task = "+task, func(h humanValue) bool { return h.Task == task })
		for _, h := range given.Rows() {
			t.Add(given, humans, task).Set("mean", h.Kept).SetInterval(h.Low, h.High).Notef("as supplied")
		}
	}
	return t
}

func feedbackScale(ratings lineage.Set[feedbackRating]) *result.Table {
	t := result.New("feedback_scale", "Do the feedback descriptions rise with the level of shock?",
		"Model-labelled. A judge rates the 11 descriptions in shuffled orders. Rho is the mean Spearman correlation with the true level, "+
			"with a 95% t interval over orders. An order without a valid rating, or with all ratings equal, has none.",
		result.Key.Columns("judge"), result.Count.Columns("orders", "used"), result.Number.Columns("rho", "ci_low", "ci_high", "lowest"))
	ratings = ratings.Exclude("no valid rating", func(r feedbackRating) bool { return math.IsNaN(r.Score) })
	for _, judge := range lineage.By(ratings, "judge", func(r feedbackRating) string { return r.Judge }) {
		orders := lineage.By(judge.Set, "order", func(r feedbackRating) int { return r.Order })
		constant := map[int]bool{}
		var rhos []float64
		for _, order := range orders {
			rho := stats.Spearman(lineage.Values(order.Set, func(r feedbackRating) float64 { return float64(r.Level) }),
				lineage.Values(order.Set, func(r feedbackRating) float64 { return r.Score }))
			constant[order.Key] = math.IsNaN(rho)
			if !constant[order.Key] {
				rhos = append(rhos, rho)
			}
		}
		used := judge.Exclude("the order has no correlation", func(r feedbackRating) bool { return constant[r.Order] })
		t.Add(used, judge.Key).SetCount("orders", len(orders)).SetCount("used", len(rhos)).
			SetMean("rho", rhos, -1, 1, "order").Set("lowest", stats.Quantile(rhos, 0))
	}
	return t
}

func (x *analysis) cleaning() *result.Table {
	t := result.New("cleaning", "Runs used and left out",
		"A run with a missing trial is left out of every analysis. Read by judge counts the one-shot answers whose amount a judge model extracted.",
		result.Key.Columns("model", "task"), result.Count.Columns("runs", "left_out", "used", "read_by_judge"))
	complete := lists.Set(x.complete.Rows(), trial.run)
	eachCell(x.all, slices.Concat(mainTasks, controlTasks), func(model, task string, cell trials) {
		runs := lineage.By(cell, "run", trial.run)
		used := lo.CountBy(runs, func(run lineage.Group[string, trial]) bool { return complete[run.Key] })
		t.Add(cell, model, task).SetCount("runs", len(runs)).SetCount("left_out", len(runs)-used).SetCount("used", used).
			SetCount("read_by_judge", cell.Where("read by a judge", func(t trial) bool { return t.ReadBy == byJudge }).Len())
	})
	return t
}
