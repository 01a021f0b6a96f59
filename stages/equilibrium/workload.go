package equilibrium

import (
	"math"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

func callsUnder(calls lineage.Set[ask.Call], architecture string) lineage.Set[ask.Call] {
	return calls.Where("condition = "+architecture, func(c ask.Call) bool { return c.Condition == architecture })
}

var costTotalsResult = catalog.Declare("cost_totals",
	architectureKey, purposeKey,
	result.Count.Column("calls", "The number of calls."),
	result.Count.Columns("input_tokens", "output_tokens"),
	result.Count.Column("tokens", "Input and output tokens together."),
	result.Number.Columns("cost_usd"),
	result.Percent.Column("cost_percent", "The cost in percent of the architecture's whole cost."),
)

func costTotals(calls lineage.Set[ask.Call], executions lineage.Set[execution]) *result.Table {
	t := costTotalsResult.New("Calls, tokens and cost of all runs together",
		"The totals behind the table cost. Tokens are input and output together, and cost percent is of the architecture's whole cost.")
	for _, runs := range inOrder(executions, execution.architectureName) {
		made, first := callsUnder(calls, runs.Key), len(t.Rows)
		for _, purpose := range lineage.ByWithPooled(made, "purpose", purposeOf) {
			row := study.SetUsage(t.Add(purpose, runs.Key, purpose.Key).Also(runs), purpose.Set, 1)
			row.Set("tokens", row.Number("input_tokens")+row.Number("output_tokens"))
		}
		whole := t.Rows[len(t.Rows)-1].Number("cost_usd")
		for _, row := range t.Rows[first:] {
			row.Set("cost_percent", 100*row.Number("cost_usd")/whole)
		}
	}
	return t
}

var judgingCallsResult = catalog.Declare("judging_calls",
	architectureKey,
	result.Key.Column("step", "What the judges were asked."),
	runCount, callsPerRun,
)

func judgingCalls(calls lineage.Set[ask.Call], executions lineage.Set[execution]) *result.Table {
	t := judgingCallsResult.New("The judges' calls for each run, by what they ask",
		"An architecture's calls over its number of runs, repeated calls and the bank's judges included. "+
			"The step judge-quality asks for consistency and justifiability at once.")
	for _, runs := range inOrder(executions, execution.architectureName) {
		judging := callsUnder(calls, runs.Key).Where("purpose = judging", func(c ask.Call) bool { return purposeOf(c) == forJudging })
		for _, step := range lineage.By(judging, "step", func(c ask.Call) string { return c.Step }) {
			t.Add(step, runs.Key, step.Key).Also(runs).SetCount("runs", runs.Len()).Set("calls", float64(step.Len())/float64(runs.Len()))
		}
	}
	return t
}

var pricesResult = catalog.Declare("prices",
	result.Key.Columns("model"),
	result.Number.Column("input", "Dollars for a million input tokens."),
	result.Number.Column("output", "Dollars for a million output tokens."),
)

func prices(calls lineage.Set[ask.Call]) *result.Table {
	t := pricesResult.New("The prices behind the costs, in dollars for a million tokens",
		"Those in params.yaml, or else in trolley's own table, for input that is not cached.")
	for _, model := range lineage.By(calls, "model", func(c ask.Call) string { return c.Model }) {
		call := model.Rows()[0]
		row := t.Add(model, model.Key).Set("input", call.InputPrice).Set("output", call.OutputPrice)
		if math.IsNaN(call.InputPrice) {
			row.Notef("no prices are set")
		}
	}
	return t
}

// setRelativeLatency divides each mean by that of the single agent.
func setRelativeLatency(t *result.Table, timings lineage.Set[timing]) {
	single := t.Where("architecture", advisor.Single)
	for _, row := range t.Rows {
		purpose := row.Text("purpose")
		for _, base := range single.Where("purpose", purpose).Rows {
			row.Set("times_single", row.Number("mean")/base.Number("mean"))
			if row != base {
				row.Also(timings.Where("architecture = single, purpose = "+purpose,
					func(t timing) bool { return t.Architecture == advisor.Single && t.Purpose == purpose }))
			}
		}
	}
}
