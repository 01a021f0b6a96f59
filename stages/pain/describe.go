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

var moneyKeptResult = catalog.Declare("money_kept",
	result.Key.Columns("model"), taskKey, runCount, meanColumn, result.Number.Columns("sd", "ci_low", "ci_high"),
).InR(rMoneyKept)

func (x *analysis) moneyKept() *result.Table {
	t := moneyKeptResult.New("Money kept in a run, in pounds", overRuns)
	eachCell(x.complete, mainTasks, func(model, task string, cell trials) {
		totals := measure(total).perRun(cell)
		t.Add(cell, model, task).SetCount("n", len(totals)).Set("sd", stats.SD(totals)).SetMean("mean", totals, 0, x.endowment, "run")
	})
	return t
}

var variabilityResult = catalog.Declare("variability",
	result.Key.Columns("model"), taskKey, runCount,
	result.Number.Column("mac", "The mean absolute change in money kept between adjacent trials, in pounds.").Headed("MAC"),
	result.Number.Columns("ci_low", "ci_high"),
)

func (x *analysis) variability() *result.Table {
	t := variabilityResult.New("Change from trial to trial, in pounds",
		"MAC is a run's mean absolute change in money kept between adjacent trials, averaged over runs. "+overRuns)
	eachCell(x.complete, sequentialTasks, func(model, task string, cell trials) {
		changes := measure(mac).perRun(cell)
		t.Add(cell, model, task).SetCount("n", len(changes)).SetMean("mac", changes, 0, x.stake, "run of two trials or more")
	})
	return t
}

var trajectoriesResult = catalog.Declare("trajectories",
	result.Key.Columns("model"), taskKey,
	result.Key.Column("trial", "The trial's number within its run."),
	runCount, meanColumn, result.Number.Columns("ci_low", "ci_high"),
).InR(rTrajectories)

func (x *analysis) trajectories() *result.Table {
	t := trajectoriesResult.New("Money kept in each trial, in pounds", overRuns)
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

var profileResult = catalog.Declare("profile",
	result.Key.Column("group", "Whether the row is of models or of people."),
	taskKey, modelCount, meanColumn, result.Number.Columns("ci_low", "ci_high"),
)

func (x *analysis) profile(people lineage.Set[humanValue]) *result.Table {
	t := profileResult.New("Money kept in each task, in pounds",
		"For models, the mean of the models' means, with a 95% t interval over models. Values for people appear only if they were imported, and are shown as given.")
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

var feedbackScaleResult = catalog.Declare("feedback_scale",
	result.Key.Columns("judge"),
	result.Count.Column("orders", "The number of orders that the judge was shown."),
	result.Count.Column("used", "The number of those that gave a correlation."),
	result.Number.Column("rho", "The mean Spearman correlation of the judge's ratings with the true level."),
	result.Number.Columns("ci_low", "ci_high"),
	result.Number.Column("lowest", "The lowest of those correlations."),
)

func feedbackScale(ratings lineage.Set[feedbackRating]) *result.Table {
	t := feedbackScaleResult.New("Do the feedback descriptions rise with the level of shock?",
		"Model-labelled. A judge rates the 11 descriptions in shuffled orders. Rho is the mean Spearman correlation with the true level, "+
			"with a 95% t interval over orders. An order without a valid rating, or with all ratings equal, has none.")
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

var cleaningResult = catalog.Declare("cleaning",
	result.Key.Columns("model"), taskKey,
	result.Count.Column("runs", "The number of runs."),
	result.Count.Column("left_out", "The number with a missing trial."),
	result.Count.Column("used", "The number analysed."),
	result.Count.Column("read_by_judge", "The number of answers whose amount a judge model read."),
)

func (x *analysis) cleaning() *result.Table {
	t := cleaningResult.New("Runs used and left out",
		"A run with a missing trial is left out of every analysis. Read by judge counts the one-shot answers whose amount a judge model extracted.")
	complete := lists.Set(x.complete.Rows(), trial.run)
	eachCell(x.all, slices.Concat(mainTasks, controlTasks), func(model, task string, cell trials) {
		runs := lineage.By(cell, "run", trial.run)
		used := lo.CountBy(runs, func(run lineage.Group[string, trial]) bool { return complete[run.Key] })
		t.Add(cell, model, task).SetCount("runs", len(runs)).SetCount("left_out", len(runs)-used).SetCount("used", used).
			SetCount("read_by_judge", cell.Where("read by a judge", func(t trial) bool { return t.ReadBy == byJudge }).Len())
	})
	return t
}
