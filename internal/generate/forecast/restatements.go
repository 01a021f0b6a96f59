package forecast

import "trolley/internal/generate/backend"

// The assumptions about restatements, which docs/costs.md explains.
const (
	requestBytes      = 250  // of the request for one
	shortestRestated  = 4    // tokens
	unstatedAllowance = 0.05 // of the replies, beyond those recorded
)

// restatements returns the share of a cell's replies that will be restated, and the tokens of one restatement.
// If nothing like them is recorded, any reply in text may need one.
func (f *forecaster) restatements(c *cell, reply expectation) (share, output span) {
	if !c.restatable {
		return share, output
	}
	// Until some are recorded, a restatement may take as much reasoning as a reply.
	output = span{shortestRestated, reply.output.high}
	atStep, restated := f.history[historyKey{c.configured, c.step}], f.history[historyKey{c.configured, c.step + backend.RestateSuffix}]
	if restated != nil && restated.output.n >= fewestMeasured {
		output = span{restated.output.mean() / 2, min(2*restated.output.mean(), c.maxTokens)}
	}
	switch replayed := c.replayed.output.n; {
	case replayed >= fewestMeasured:
		// A share is the mean of values that are 0 or 1.
		share = moments{n: replayed, sum: c.unstated, squares: c.unstated}.interval(replayed, replyAllowance)
	case c.enforced:
		return span{}, output
	case atStep != nil && atStep.output.n >= fewestMeasured && restated != nil:
		seen := restated.output.n / atStep.output.n
		share = span{seen / 2, seen * 2}
	case atStep == nil || atStep.output.n < fewestMeasured:
		share = span{0, 1}
	}
	return span{min(1, share.low), min(1, share.high+unstatedAllowance)}, output
}
