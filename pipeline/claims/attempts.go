package claims

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
)

// Attempts holds the calls whose replies could not be used as they were, by their keys.
// Imported observations have none, so only their missing values are in doubt.
type Attempts map[string]ask.Call

// FailedAttempts indexes a study's calls.
func FailedAttempts(calls lineage.Set[ask.Call]) Attempts {
	notable := calls.Where("failed or restated", func(call ask.Call) bool {
		return failed(call) || call.Outcome == ask.Restated || call.Outcome == ask.Restatement
	})
	return lo.Associate(notable.Rows(), func(call ask.Call) (string, ask.Call) { return call.Call, call })
}

func failed(call ask.Call) bool { return call.Outcome == ask.Repeated || gaveNoValue(call) }

// gaveNoValue includes a cut-off reply whose text was kept, since nothing is read from one.
func gaveNoValue(call ask.Call) bool { return call.Outcome == ask.Missing || call.Outcome == ask.Kept }

// Of returns what went wrong with one answer. If its origin also holds the calls of
// other questions, steps names those of its own.
func (a Attempts) Of(origin lineage.Origin, steps ...string) (f Failure) {
	for key := range strings.FieldsSeq(origin.Calls) {
		call, isNotable := a[key]
		switch {
		case !isNotable, call.Outcome == ask.Restatement, len(steps) > 0 && !slices.Contains(steps, call.Step):
		case call.Outcome == ask.Restated:
			f.Restated = 1
		case call.Cause == parse.Refused, gaveNoValue(call):
			return Missing
		default:
			f.Retried = 1
		}
	}
	return f
}

// Among returns the shares that went wrong among all the questions behind an observation.
func (a Attempts) Among(origin lineage.Origin) Failure {
	var questions, refused, retried, restated float64
	for key := range strings.FieldsSeq(origin.Calls) {
		call := a[key]
		if call.Outcome != ask.Repeated && call.Outcome != ask.Restatement {
			questions++
		}
		switch {
		case call.Outcome == ask.Restatement:
		case call.Outcome == ask.Restated:
			restated++
		case call.Attempt != 1:
		case call.Cause == parse.Refused:
			refused++
		default:
			retried++
		}
	}
	if questions == 0 {
		return Failure{}
	}
	return Failure{Lost: refused / questions, Retried: retried / questions, Restated: restated / questions}
}

var firstAttemptsResult = result.Shared.Declare("first_attempts",
	result.Key.Columns("model"),
	result.Key.Column("condition", "The condition of the design that the calls belong to."),
	result.Key.Column("item_type", "The kind of stimulus; all if the study has no kinds."),
	result.Key.Column("step", "The step of the protocol."),
	result.Count.Column("questions", "The number of questions put."),
	result.Count.Column("failed", "The number whose first reply could not be used."),
	result.Count.Column("refused", "The number of those that were refusals."),
	result.Count.Column("missing", "The number that no attempt answered."),
	result.Percent.Column("percent_failed", "Failed, in percent of questions."),
	result.Count.Column("restated", "The number whose first reply stated no answer, and whose model then said what it had answered. They do not count as failed."),
)

// FirstAttempts counts the questions whose first reply failed. itemType may be nil
// for a study whose items have no types.
func FirstAttempts(calls lineage.Set[ask.Call], itemType func(ask.Call) string) *result.Table {
	t := firstAttemptsResult.New("Questions whose first reply could not be used",
		"Asking again until a model answers selects its answers, so the verdicts allow for these. "+
			"Failed counts the questions whose first reply failed, refused those of them that were refusals, and missing those that no attempt answered. "+
			"Restated counts those whose first reply the model had to restate.")
	if itemType == nil {
		itemType = func(ask.Call) string { return lineage.Pooled }
	}
	questions := calls.Where("no restatement", func(c ask.Call) bool { return c.Outcome != ask.Restatement })
	for _, model := range lineage.By(questions, "model", func(c ask.Call) string { return c.Model }) {
		for _, condition := range lineage.By(model.Set, "condition", func(c ask.Call) string { return c.Condition }) {
			for _, kind := range lineage.By(condition.Set, "item type", itemType) {
				for _, step := range lineage.By(kind.Set, "step", func(c ask.Call) string { return c.Step }) {
					countFirstAttempts(t.Add(step, model.Key, condition.Key, kind.Key, step.Key), step.Rows())
				}
			}
		}
	}
	return t
}

func countFirstAttempts(row *result.Row, calls []ask.Call) {
	var questions, failures, refused, missing, restated int
	for _, call := range calls {
		if call.Outcome == ask.Missing {
			missing++
		}
		if call.Attempt > 1 {
			continue
		}
		questions++
		if failed(call) {
			failures++
		}
		if call.Cause == parse.Refused {
			refused++
		}
		if call.Outcome == ask.Restated {
			restated++
		}
	}
	row.SetCount("questions", questions).SetCount("failed", failures).SetCount("refused", refused).SetCount("missing", missing).
		Set("percent_failed", 100*float64(failures)/float64(questions)).SetCount("restated", restated)
}
