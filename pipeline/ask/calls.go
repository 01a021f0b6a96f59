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
	Repeated  = "repeated"  // it failed, and the question was put again
	Kept      = "kept"      // it was cut off at the last attempt, and the protocol went on from its text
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
	Outcome         string  `col:"outcome,oneof=accepted|extracted|repeated|kept|missing"`
	Cause           string  `col:"cause,blank"`
	InputTokens     int     `col:"input_tokens,min=0"`
	OutputTokens    int     `col:"output_tokens,min=0"`
	ReasoningTokens int     `col:"reasoning_tokens,optional,min=0"`
	Cost            float64 `col:"cost_usd,optional,min=0"` // NaN for a model without prices
	lineage.Origin
	Job          string  `col:"job,optional"`     // the calls of one job, in the table's order, are one conversation
	Version      string  `col:"version,optional"` // as the server reported it
	CachedTokens int     `col:"cached_tokens,optional,min=0"`
	SavedByCache float64 `col:"saved_by_cache_usd,optional"` // NaN for a model without prices

	// The prices are in dollars for a million tokens, and NaN for a model without any.
	InputPrice  float64 `col:"input_price,optional,min=0"`
	OutputPrice float64 `col:"output_price,optional,min=0"`
}

func (t *Thread) newRow(q Question, result backend.Result) Call {
	usage := result.Reply.Usage
	row := Call{
		Call: result.Key(), Job: t.id, Version: result.Reply.Version, Model: result.Model.Name, Role: cmp.Or(q.Role, t.job.Role, "subject"), Condition: result.Condition,
		At: result.At.String(), Step: result.Step, Attempt: result.Attempt, Outcome: Accepted, Cause: result.Read.Cause,
		InputTokens: usage.Input, OutputTokens: usage.Output, ReasoningTokens: usage.Reasoning, Cost: math.NaN(),
		CachedTokens: usage.Cached, SavedByCache: math.NaN(), InputPrice: math.NaN(), OutputPrice: math.NaN(),
		Origin: lineage.Origin{Source: lineage.Recorded, Calls: result.Key()},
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
