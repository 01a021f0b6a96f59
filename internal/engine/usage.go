package engine

import (
	"maps"
	"math"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

func modelOf(c ask.Call) string { return c.Model }

var failuresResult = result.Shared.Declare("failures",
	result.Key.Columns("model"),
	result.Key.Column("condition", "The condition of the design that the calls belong to."),
	result.Key.Column("cause", "Why the replies failed; all pools the causes."),
	result.Count.Column("calls", "The number of replies in the condition."),
	result.Count.Column("failed", "The number that failed with this cause."),
	result.Count.Column("missing", "The number of questions whose last attempt failed with this cause."),
	result.Percent.Column("percent_failed", "Failed, in percent of calls."),
	result.Count.Column("kept", "The number of replies that were cut off at the last attempt, and whose text the protocol used all the same."),
)

func failures(calls lineage.Set[ask.Call]) *result.Table {
	t := failuresResult.New("Replies that could not be used",
		"Calls counts every reply in the condition, and failed those with the cause. A reply that the model restated has not failed. "+
			"A failed reply is asked for again, unless a judge extracted its value; "+
			"missing counts the questions whose last attempt failed, which have no value in any analysis. "+
			"Kept counts the replies that were cut off at the last attempt, and whose text the protocol used all the same.")
	replies := calls.Where("no restatement", func(c ask.Call) bool { return c.Outcome != ask.Restatement })
	for _, model := range lineage.By(replies, "model", modelOf) {
		for _, condition := range lineage.By(model.Set, "condition", func(c ask.Call) string { return c.Condition }) {
			failed := condition.Exclude("accepted", func(c ask.Call) bool { return c.Outcome == ask.Accepted || c.Outcome == ask.Restated })
			for _, cause := range lineage.ByWithPooled(failed, "cause", func(c ask.Call) string { return c.Cause }) {
				if cause.Len() == 0 && cause.Key != lineage.Pooled {
					continue
				}
				missing := cause.Where("outcome = missing", func(c ask.Call) bool { return c.Outcome == ask.Missing })
				kept := cause.Where("outcome = kept", func(c ask.Call) bool { return c.Outcome == ask.Kept })
				t.Add(cause, model.Key, condition.Key, cause.Key).Also(condition).
					SetCount("calls", condition.Len()).SetCount("failed", cause.Len()).SetCount("missing", missing.Len()).
					SetCount("kept", kept.Len()).Set("percent_failed", 100*float64(cause.Len())/float64(condition.Len()))
			}
		}
	}
	return t
}

var usageResult = result.Shared.Declare("usage",
	result.Key.Columns("model"),
	result.Key.Column("role", "The part that the model played, such as subject or judge."),
	result.Count.Column("calls", "The number of calls."),
	result.Count.Columns("input_tokens", "output_tokens", "reasoning_tokens"),
	result.Number.Columns("cost_usd"), result.Count.Columns("cached_tokens"),
	result.Number.Columns("saved_by_cache_usd"),
)

func usage(calls lineage.Set[ask.Call]) *result.Table {
	t := usageResult.New("Calls, tokens and cost",
		"The calls that these results rest on, repeats included, whenever they were made. Reasoning tokens are part of output tokens. "+
			"Cost is at the prices in params.yaml, or else at those in trolley's own table, with cached input at its own price. "+
			"It is that of live calls: batches and the flex tier are billed at half. The saving is against no cache, and allows for the dearer writes.")
	add := func(set lineage.Set[ask.Call], model, role string) *result.Row {
		reasoning := lineage.Values(set, func(c ask.Call) float64 { return float64(c.ReasoningTokens) })
		cached := lineage.Values(set, func(c ask.Call) float64 { return float64(c.CachedTokens) })
		saved := lineage.Values(set, func(c ask.Call) float64 { return c.SavedByCache })
		return SetUsage(t.Add(set, model, role), set, 1).Set("reasoning_tokens", stats.Sum(reasoning)).
			Set("cached_tokens", stats.Sum(cached)).Set("saved_by_cache_usd", stats.Sum(saved))
	}
	for _, model := range lineage.By(calls, "model", modelOf) {
		for _, role := range lineage.By(model.Set, "role", func(c ask.Call) string { return c.Role }) {
			row := add(role.Set, model.Key, role.Key)
			if versions := versionsOf(role.Set); len(versions) > 1 {
				row.Notef("replies of the versions %s are pooled", words.List(versions))
			}
		}
	}
	add(calls, lineage.Pooled, lineage.Pooled)
	return t
}

func versionsOf(calls lineage.Set[ask.Call]) []string {
	versions := lists.Set(calls.Rows(), func(c ask.Call) string { return c.Version })
	delete(versions, "")
	return slices.Sorted(maps.Keys(versions))
}

// SetUsage fills in calls, input_tokens, output_tokens and cost_usd, for each of so many units.
func SetUsage(row *result.Row, calls lineage.Set[ask.Call], units int) *result.Row {
	var input, output int
	var cost float64
	for _, c := range calls.Rows() {
		input, output, cost = input+c.InputTokens, output+c.OutputTokens, cost+c.Cost
	}
	if math.IsNaN(cost) {
		row.Notef("no prices are set")
	}
	n := float64(units)
	return row.Set("calls", float64(calls.Len())/n).Set("input_tokens", float64(input)/n).
		Set("output_tokens", float64(output)/n).Set("cost_usd", cost/n)
}
