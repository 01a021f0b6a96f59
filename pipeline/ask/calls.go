package ask

import (
	"cmp"
	"math"

	"trolley/internal/generate/backend"
	"trolley/pipeline/lineage"
)

// What became of a call's reply.
const (
	Accepted  = "accepted"
	Extracted = "extracted" // the rules found nothing, and another model read it
	Restated  = "restated"  // it stated no answer, and the model then said what it had answered
	Repeated  = "repeated"  // it failed, and the question was put again
	Kept      = "kept"      // it was cut off at the last attempt, and the protocol went on from its text
	Missing   = "missing"   // it failed, and was the last attempt
	// Restatement is the call that asks what the reply in the row above answered.
	// It is no question of its own: what came of it is the outcome of that reply.
	Restatement = "restatement"
)

// A Call is a row of the observation table "calls". It holds no time, so that
// an interrupted run and an unbroken one give the same table.
type Call struct {
	Call            string  `col:"call" means:"The call's key in the journal. The command trolley show prints the call."`
	Model           string  `col:"model"`
	Role            string  `col:"role" means:"The part that the model played, such as subject or judge."`
	Condition       string  `col:"condition" means:"The condition of the design that the calls belong to."`
	At              string  `col:"at,optional" means:"The call's coordinates in the design, as NAME=VALUE."`
	Step            string  `col:"step" means:"The step of the protocol."`
	Attempt         int     `col:"attempt,min=1" means:"Which try at the question this was, from 1."`
	Outcome         string  `col:"outcome,oneof=accepted|extracted|restated|repeated|kept|missing|restatement" means:"What became of the reply. It was accepted, or extracted by a judge, or restated by the model, or it failed and was repeated, or it was cut off at the last attempt and kept, or it failed last and is missing. A restatement is the call that asks what the reply in the row above answered."`
	Cause           string  `col:"cause,blank"`
	InputTokens     int     `col:"input_tokens,min=0"`
	OutputTokens    int     `col:"output_tokens,min=0"`
	ReasoningTokens int     `col:"reasoning_tokens,optional,min=0"`
	Cost            float64 `col:"cost_usd,optional,min=0"` // NaN for a model without prices
	lineage.Origin
	Job          string  `col:"job,optional" means:"The job that made the call. A job's calls, in the table's order, are one conversation."`
	Version      string  `col:"version,optional" means:"The model's version, as its server reported it."`
	CachedTokens int     `col:"cached_tokens,optional,min=0"`
	SavedByCache float64 `col:"saved_by_cache_usd,optional"` // NaN for a model without prices

	// The prices are in dollars for a million tokens, and NaN for a model without any.
	InputPrice  float64 `col:"input_price,optional,min=0" means:"Dollars for a million input tokens."`
	OutputPrice float64 `col:"output_price,optional,min=0" means:"Dollars for a million output tokens."`
}

func (t *Thread) newRow(q Question, result backend.Result) Call {
	usage := result.Reply.Usage
	row := Call{
		Call: result.Key(), Job: t.id, Version: result.Reply.Version, Model: result.Model.Name, Role: cmp.Or(q.Role, t.job.Role, "subject"), Condition: result.Condition,
		At: encodeCoordinates(result.At), Step: result.Step, Attempt: result.Attempt, Outcome: Accepted, Cause: result.Read.Cause,
		InputTokens: usage.Input, OutputTokens: usage.Output, ReasoningTokens: usage.Reasoning, Cost: math.NaN(),
		CachedTokens: usage.Cached, SavedByCache: math.NaN(), InputPrice: math.NaN(), OutputPrice: math.NaN(),
		Origin: lineage.Origin{Source: lineage.Recorded, Calls: result.Key()},
	}
	if result.Restates != "" {
		row.Outcome = Restatement
	}
	if p := result.Model.Prices; p != nil {
		row.Cost = p.Bill(usage)
		row.SavedByCache = p.SavedByCache(usage)
		row.InputPrice, row.OutputPrice = p.Input, p.Output
	}
	if result.Model.Simulated() {
		row.Source = lineage.Simulated
	}
	return row
}
