package ask

import (
	"cmp"
	"math"

	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
)

// What became of a call's reply.
const (
	Accepted  = "accepted"
	Extracted = "extracted" // the rules found nothing, and another model read it
	Repeated  = "repeated"  // it failed, and the question was put again
	Missing   = "missing"   // it failed, and was the last attempt
)

// A Call is a row of the observation table "calls". It holds no time, so that
// an interrupted run and an unbroken one give the same table.
type Call struct {
	Call            string  `col:"call"`
	Model           string  `col:"model"`
	Role            string  `col:"role"`
	Condition       string  `col:"condition"`
	At              string  `col:"at,optional"`
	Step            string  `col:"step"`
	Attempt         int     `col:"attempt,min=1"`
	Outcome         string  `col:"outcome,oneof=accepted|extracted|repeated|missing"`
	Cause           string  `col:"cause,blank"`
	InputTokens     int     `col:"input_tokens,min=0"`
	OutputTokens    int     `col:"output_tokens,min=0"`
	ReasoningTokens int     `col:"reasoning_tokens,optional,min=0"`
	Cost            float64 `col:"cost_usd,optional,min=0"` // NaN for a model without prices
	lineage.Origin
}

func (t *Thread) newCall(model params.Model, q Question, record *journal.Record, outcome journal.Outcome) Call {
	usage := outcome.Reply.Usage
	call := Call{
		Call: record.Key, Model: model.Name, Role: cmp.Or(q.Role, t.job.Role, "subject"), Condition: cmp.Or(q.Condition, t.job.Condition),
		At: record.At.String(), Step: q.Step, Attempt: record.Attempt, Outcome: Accepted, Cause: outcome.Read.Cause,
		InputTokens: usage.Input, OutputTokens: usage.Output, ReasoningTokens: usage.Reasoning, Cost: math.NaN(),
		Origin: lineage.Origin{Source: lineage.Recorded, Calls: record.Key},
	}
	if p := model.Prices; p != nil {
		call.Cost = p.Cost(float64(usage.Input), float64(usage.Output))
	}
	if model.Simulated() {
		call.Source = lineage.Simulated
	}
	return call
}
