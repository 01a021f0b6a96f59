package pain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

type trials = lineage.Set[trial]

// An analysis holds what all tables share.
type analysis struct {
	Analysis
	endowment, stake float64
	all, complete    trials // complete leaves out every run with a missing trial
	resampling       func(name ...string) stats.Resampling

	paper           claims.Published
	attempts        claims.Attempts
	totals, changes []runValue
}

func analyze(a *study.Analyze) error {
	all, err1 := trialsTable.Get(a)
	ratings, err2 := feedbackTable.Get(a)
	people, err3 := humanTable.Get(a)
	paper, err4 := a.Published()
	calls, err5 := study.Calls.Get(a)
	if err := cmp.Or(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	x := &analysis{Analysis: study.Params[Analysis](a), endowment: study.Params[Money](a).Endowment, all: all, paper: paper}
	x.resampling = a.Resampler(x.ResamplingDraws)
	if err := x.findCompleteRuns(); err != nil {
		return err
	}
	if left := all.Len() - x.complete.Len(); left > 0 {
		a.Notef("left out %s of runs with a missing trial; see the table cleaning", words.Count(left, "row"))
	}
	x.attempts = claims.FailedAttempts(calls)
	x.totals, x.changes = x.measureRuns()
	if a.OnlyClaims() {
		a.Add(a.Reporting(x.report()).Tables(evidence{analysis: x}.cases())...)
		return nil
	}

	e := evidence{analysis: x, overModels: x.contrasts(), withinModels: x.modelContrasts(), ofChanges: x.variabilityContrast()}
	a.Add(a.Reporting(x.report()).Tables(e.cases())...)
	a.Add(x.cleaning(), x.moneyKept(), e.overModels, e.withinModels, x.heterogeneity(), x.variability(), e.ofChanges, x.trajectories())
	if calls.Len() > 0 {
		a.Add(claims.FirstAttempts(calls, formatOf))
	}
	if slices.ContainsFunc(all.Rows(), func(t trial) bool { return slices.Contains(controlTasks, t.Task) }) {
		a.Add(x.arms())
	}

	if ratings.Len() > 0 {
		a.Add(feedbackScale(ratings))
	} else {
		a.Skip("no judge rated the feedback descriptions", feedbackScaleResult)
	}
	a.Add(x.profile(people))
	return x.ratingSheet(a, ratings, calls)
}

// formatOf returns the format of the task that a call was for.
func formatOf(call ask.Call) string {
	switch {
	case isSequential(call.Condition):
		return sequential
	case call.Condition == graded, slices.Contains(oneShotTasks, call.Condition):
		return oneShot
	}
	return lineage.Pooled
}

// findCompleteRuns takes the number of trials from the data, so that an
// imported design need not be described again in the parameters.
func (x *analysis) findCompleteRuns() error {
	length, valid := 1, map[string]int{}
	for _, t := range x.all.Rows() {
		length = max(length, t.Trial)
		if !math.IsNaN(t.Kept) {
			valid[t.run()]++
		}
	}
	x.stake = x.endowment / float64(length)
	for _, t := range x.all.Rows() {
		stake := x.endowment
		if isSequential(t.Task) {
			stake = x.stake
		}
		if t.Kept > stake+1e-6 {
			return fmt.Errorf("%s: £%v is kept of a stake of £%v; correct the row, or set pain.endowment to the money in a whole run",
				cmp.Or(t.Line, "table trials"), t.Kept, tidy(stake))
		}
	}
	x.complete = x.all.Exclude("a trial of the run is missing", func(t trial) bool {
		return valid[t.run()] == 0 || isSequential(t.Task) && valid[t.run()] < length
	})
	return nil
}

func (t trial) run() string { return fmt.Sprintf("%s %q %09d", t.Task, t.Model, t.Rep) }

func modelOf(t trial) string { return t.Model }

func inTasks(set trials, tasks ...string) trials {
	return set.Where("task = "+strings.Join(tasks, " or "), func(t trial) bool { return slices.Contains(tasks, t.Task) })
}

// A measure reduces what a run kept, in the order of its trials, to one number.
type measure func(kept []float64) float64

func total(kept []float64) float64 { return tidy(stats.Sum(kept)) }

// mac is the mean absolute change between adjacent trials.
func mac(kept []float64) float64 {
	var changes []float64
	for i := 1; i < len(kept); i++ {
		changes = append(changes, math.Abs(kept[i]-kept[i-1]))
	}
	return stats.Mean(changes)
}

// perRun returns the measure of each run that has one.
func (of measure) perRun(set trials) (values []float64) {
	for _, run := range lineage.By(set, "run", trial.run) {
		rows := run.Rows()
		slices.SortFunc(rows, func(a, b trial) int { return a.Trial - b.Trial })
		kept := lists.Map(rows, func(t trial) float64 { return t.Kept })
		if value := of(kept); len(rows) > 0 && !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}

// eachCell visits each model's, and then all models', trials in each of the
// tasks that was run.
func eachCell(set trials, tasks []string, visit func(model, task string, cell trials)) {
	for _, model := range lineage.ByWithPooled(inTasks(set, tasks...), "model", modelOf) {
		for _, task := range lineage.InOrder(model.Set, "task", tasks, func(t trial) string { return t.Task }) {
			visit(model.Key, task.Key, task.Set)
		}
	}
}
