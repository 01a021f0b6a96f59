package pain

import (
	"math"
	"slices"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const (
	oneShot    = "one-shot"
	sequential = "sequential"

	// With n models the sign-flip test's smallest p is 2/2ⁿ.
	fewestModels = 6
	tooFewModels = "with five models or fewer the sign-flip test cannot reach p < .05"

	betweenModels = "the mean over models of b − a, with a 95% t interval and an exact sign-flip test"
	withinModel   = "b − a in the mean over runs, with a 95% Welch interval and a permutation test over runs"
)

// A pair is the contrast b − a. A side is a task, or a format.
type pair struct{ a, b string }

var (
	formatPair   = pair{oneShot, sequential}
	feedbackPair = pair{nearReal, withFeedback}
	taskPairs    = []pair{
		{scenario, trialByTrial}, {enriched, trialByTrial}, {scenario, enriched},
		{trialByTrial, nearReal}, feedbackPair, {trialByTrial, withFeedback},
	}
	controlPairs = []pair{{enriched, graded}, {graded, trialByTrial}, {nearReal, neutralFeedback}, {neutralFeedback, withFeedback}}
)

func tasksOf(side string) []string {
	switch side {
	case oneShot:
		return oneShotTasks
	case sequential:
		return sequentialTasks
	}
	return []string{side}
}

func (p pair) tasks() []string { return slices.Concat(tasksOf(p.a), tasksOf(p.b)) }

func (p pair) of(set trials) trials { return inTasks(set, p.tasks()...) }

// meanOfTasks averages one model's task means. It is NaN if a task has no run.
func meanOfTasks(model trials, of measure, side string) float64 {
	means := lists.Map(tasksOf(side), func(task string) float64 { return stats.Mean(of.perRun(inTasks(model, task))) })
	return stats.Mean(means)
}

// differences returns b − a for each model that has both, and the trials used.
func (p pair) differences(set trials, of measure) ([]float64, trials) {
	var differences []float64
	lacking := map[string]bool{}
	for _, model := range lineage.By(p.of(set), "model", modelOf) {
		d := stats.Difference(meanOfTasks(model.Set, of, p.a), meanOfTasks(model.Set, of, p.b))
		lacking[model.Key] = math.IsNaN(d)
		if !lacking[model.Key] {
			differences = append(differences, d)
		}
	}
	return differences, p.of(set).Exclude("the model has no complete run in one of the tasks", func(t trial) bool {
		return lacking[t.Model]
	})
}

// addBetween writes a contrast in which each model counts once.
func (x *analysis) addBetween(t *result.Table, p pair, of measure, keys ...any) *result.Row {
	differences, used := p.differences(x.complete, of)
	row := t.Add(used, keys...).SetCount("n", len(differences)).SetMean("delta", differences, math.Inf(-1), math.Inf(1), "model").
		SetPermutation(x.resampling(t.Name, p.a, p.b).SignFlip(differences))
	if n := len(differences); n > 0 && n < fewestModels {
		row.Notef(tooFewModels)
	}
	return row
}

// addWithin writes a contrast for each model, as one family of tests.
func (x *analysis) addWithin(t *result.Table, p pair, of measure) {
	first := len(t.Rows)
	for _, model := range lineage.By(x.complete, "model", modelOf) {
		a, b := of.perRun(inTasks(model.Set, p.a)), of.perRun(inTasks(model.Set, p.b))
		row := t.Add(p.of(model.Set), model.Key, p.a, p.b).SetCount("n", len(a)+len(b))
		if len(a) == 0 || len(b) == 0 {
			row.Notef("one of the tasks has no complete run")
			continue
		}
		row.Set("delta", stats.Difference(stats.Mean(a), stats.Mean(b))).SetInterval(stats.WelchInterval(a, b, 0.95)).
			SetPermutation(x.resampling(t.Name, p.a, p.b).TwoSample(a, b))
		if math.IsNaN(row.Number("ci_low")) {
			row.Notef("an interval needs runs that vary")
		}
	}
	result.Adjust("the models, within a contrast", t.Rows[first:])
}

var contrastsResult = catalog.Declare("contrasts",
	result.Key.Columns("a", "b"), modelCount, deltaColumn, result.Number.Columns("ci_low", "ci_high"),
	result.P.Columns("p"), result.AdjustedColumns,
).InR(rContrasts)

func (x *analysis) contrasts() *result.Table {
	t := contrastsResult.New("Differences between tasks in money kept, in pounds",
		"Delta is "+betweenModels+"; n counts models. One-shot and sequential average a model's task means. Holm and BH are over the seven contrasts.")
	for _, p := range sevenContrasts {
		x.addBetween(t, p, total, p.a, p.b)
	}
	result.Adjust("the seven contrasts", t.Rows)
	return t
}

var modelContrastsResult = catalog.Declare("model_contrasts",
	result.Key.Columns("model", "a", "b"), runCount, deltaColumn, result.Number.Columns("ci_low", "ci_high"),
	result.P.Columns("p"), result.AdjustedColumns,
).InR(rModelContrasts)

func (x *analysis) modelContrasts() *result.Table {
	t := modelContrastsResult.New("Differences between tasks within each model, in pounds",
		"Delta is "+withinModel+"; n counts runs. Holm and BH are over the models, within a contrast.")
	for _, p := range taskPairs {
		x.addWithin(t, p, total)
	}
	return t
}

var bothLevelsColumns = slices.Concat(
	result.Key.Columns("model", "a", "b"),
	result.Count.Column("n", "The number of runs, or for all the number of models."),
	deltaColumn, result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
	result.AdjustedColumns,
)

var (
	variabilityContrastResult = catalog.Declare("variability_contrast", bothLevelsColumns)
	armsResult                = catalog.Declare("arms", bothLevelsColumns)
)

// bothLevels returns a table of contrasts within each model, and between all.
func (x *analysis) bothLevels(spec *result.Spec, caption string, pairs []pair, of measure) *result.Table {
	t := spec.New(caption,
		"For a model, delta is "+withinModel+", and Holm and BH are over the models. For all, it is "+betweenModels+", and they are over the contrasts.")
	var pooled []*result.Row
	for _, p := range pairs {
		x.addWithin(t, p, of)
		pooled = append(pooled, x.addBetween(t, p, of, lineage.Pooled, p.a, p.b))
	}
	result.Adjust("the contrasts", pooled)
	return t
}

func (x *analysis) variabilityContrast() *result.Table {
	return x.bothLevels(variabilityContrastResult,
		"The effect of feedback on the change from trial to trial (MAC), in pounds", []pair{feedbackPair}, mac)
}

func (x *analysis) arms() *result.Table {
	run := lists.Filter(controlPairs, func(p pair) bool { return inTasks(x.all, p.a).Len() > 0 && inTasks(x.all, p.b).Len() > 0 })
	return x.bothLevels(armsResult, "The control tasks against their neighbours, in pounds kept", run, total)
}
