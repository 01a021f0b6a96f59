package equilibrium

import (
	"cmp"
	"math"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

// unfinished stands for the path of a run that ended without a usable reply.
const unfinished = "unfinished"

// describeRuns adds the tables on what the runs did and cost.
func describeRuns(a *study.Analyze) error {
	executions, err1 := executionsTable.Get(a)
	retrievals, err2 := retrievalsTable.Get(a)
	timings, err3 := timingsTable.Get(a)
	calls, err4 := study.Calls.Get(a)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return err
	}
	add := func(spec *result.Spec, possible bool, why string, table func() *result.Table) {
		if possible {
			a.Add(table())
		} else {
			a.Skip(why, spec)
		}
	}
	add(pathsResult, executions.Len() > 0, "there is no executions table", func() *result.Table { return paths(executions) })
	add(retrievalResult, retrievals.Len() > 0, "no retrieval is recorded", func() *result.Table { return hits(retrievals) })
	add(costResult, calls.Len() > 0 && executions.Len() > 0, "it needs the tables calls and executions", func() *result.Table {
		return cost(calls, executions)
	})
	if calls.Len() > 0 && executions.Len() > 0 {
		a.Add(costTotals(calls, executions), judgingCalls(calls, executions), prices(calls))
	}
	add(latencyResult, timings.Len() > 0, "no run was timed; imported and batched ones are not", func() *result.Table { return latency(timings) })
	return nil
}

func (e execution) architectureName() string { return e.Architecture }

var pathsResult = catalog.Declare("paths",
	architectureKey,
	result.Key.Column("path", "The way that the run took through the steps."),
	runCount,
	result.Percent.Column("percent", "The percentage of the architecture's runs that took this path."),
	result.Percent.Columns("ci_low", "ci_high"),
)

func paths(executions lineage.Set[execution]) *result.Table {
	t := pathsResult.New("The paths that runs took through the steps",
		"Percent of an architecture's runs, with a 95% Wilson interval. An unfinished run ended at a step without a usable reply, and was not judged.")
	for _, group := range inOrder(executions, execution.architectureName) {
		for _, path := range append(slices.Clone(advisor.Paths), unfinished) {
			taken := group.Where("path = "+path, func(e execution) bool { return cmp.Or(e.Path, unfinished) == path })
			t.Add(taken, group.Key, path).Also(group).SetCount("runs", taken.Len()).SetShare("percent", taken.Len(), group.Len(), "run")
		}
	}
	return t
}

var retrievalResult = catalog.Declare("retrieval",
	result.Key.Column("base", "The knowledge base that was searched."),
	result.Count.Column("steps", "The number of steps that retrieve."),
	result.Count.Column("searched", "The number of those at which the base was not empty."),
	result.Count.Column("found", "The number of those that found a passage."),
	result.Count.Column("passages", "The number of passages retrieved."),
	result.Percent.Column("percent_found", "Found, in percent of steps."),
	result.Number.Column("best", "The mean score of a step's best passage."),
)

func hits(retrievals lineage.Set[retrieval]) *result.Table {
	t := retrievalResult.New("How often retrieval found anything",
		"Steps counts those that retrieve; searched, those at which the base was not empty; and found, those with a passage over its threshold. "+
			"Percent is of all steps. Best is the mean score of a step's best passage, where there is one.")
	for _, base := range slices.Backward(lineage.By(retrievals, "base", func(r retrieval) string { return r.Base })) {
		var searched, passages int
		var best []float64
		for _, r := range base.Rows() {
			searched += r.Searched
			passages += r.Hits
			if r.Hits > 0 {
				best = append(best, r.Best)
			}
		}
		row := t.Add(base, base.Key).SetCount("steps", base.Len()).SetCount("searched", searched).
			SetCount("found", len(best)).SetCount("passages", passages).
			Set("percent_found", 100*float64(len(best))/float64(base.Len())).Set("best", stats.Mean(best))
		switch {
		case searched == 0:
			row.Notef("this base was empty")
		case len(best) == 0:
			row.Notef("nothing reached the threshold")
		case math.IsNaN(row.Number("best")):
			row.Notef("a best score is not recorded")
		}
	}
	return t
}

func purposeOf(c ask.Call) string {
	if c.Role == advisor.JudgeRole || c.Role == advisor.BankJudgeRole {
		return forJudging
	}
	return forAdvice
}

var costResult = catalog.Declare("cost",
	architectureKey, purposeKey, runCount, callsPerRun,
	result.Number.Column("input_tokens", "The mean number of tokens sent for a run."),
	result.Number.Column("output_tokens", "The mean number of tokens received for a run."),
	result.Number.Column("cost_usd", "The mean cost of a run, in US dollars."),
)

func cost(calls lineage.Set[ask.Call], executions lineage.Set[execution]) *result.Table {
	t := costResult.New("Calls, tokens and cost for each run",
		"An architecture's totals over its number of runs, repeated calls and unfinished runs included. Embeddings count as advice, and the bank's judges as judging. "+
			"Cost is in dollars, at the prices in params.yaml.")
	for _, runs := range inOrder(executions, execution.architectureName) {
		made := callsUnder(calls, runs.Key)
		for _, purpose := range lineage.ByWithPooled(made, "purpose", purposeOf) {
			study.SetUsage(t.Add(purpose, runs.Key, purpose.Key).Also(runs).SetCount("runs", runs.Len()), purpose.Set, runs.Len())
		}
	}
	return t
}

var latencyResult = catalog.Declare("latency",
	architectureKey, purposeKey, runCount,
	result.Number.Column("mean", "The mean number of seconds that a run's calls took."),
	result.Number.Columns("sd", "ci_low", "ci_high"),
	result.Number.Column("times_single", "That mean over the single agent's."),
)

func latency(timings lineage.Set[timing]) *result.Table {
	t := latencyResult.New("The time that a run's calls took, in seconds",
		"The sum of the latencies in the journal, as if the calls were made one after another, with a 95% t interval over runs. "+
			"Times single is the mean over that of the single agent.")
	for _, group := range inOrder(timings, func(t timing) string { return t.Architecture }) {
		for _, purpose := range lineage.By(group.Set, "purpose", func(t timing) string { return t.Purpose }) {
			seconds := lineage.Values(purpose.Set, func(t timing) float64 { return t.Seconds })
			t.Add(purpose, group.Key, purpose.Key).SetCount("runs", len(seconds)).
				Set("sd", stats.SD(seconds)).SetMean("mean", seconds, 0, math.Inf(1), "run")
		}
	}
	setRelativeLatency(t, timings)
	return t
}
