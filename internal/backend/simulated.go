package backend

import (
	"context"

	"trolley/pipeline/llm/connect"
	"trolley/pipeline/llm/sim"
)

// Simulated answers an identified call from the study's script.
type Simulated struct {
	Journal *Journal // nil keeps nothing
}

// Answer implements Backend.
func (s Simulated) Answer(ctx context.Context, c *Call) (Outcome, error) {
	request := c.Request.Request
	request.Script = c.Script
	reply, err := connect.Answer(ctx, sim.Provider{}, request)
	if err != nil {
		return Outcome{}, ofModel(c.Model, err)
	}
	at, latency := sim.Timing(*request.Seed, reply.Usage)
	outcome := c.Answered(reply, at, latency)
	if s.Journal != nil {
		err = s.Journal.Append(&c.Record)
	}
	return outcome, err
}

// AllSimulated puts a simulated model in the place of every model, and keeps nothing.
type AllSimulated struct{}

// Answer implements Backend.
func (AllSimulated) Answer(ctx context.Context, c *Call) (Outcome, error) {
	c.Model = c.Model.AsSimulated()
	if err := c.Identify(); err != nil {
		return Outcome{}, err
	}
	return Simulated{}.Answer(ctx, c)
}

// ByKind hands the calls of real and of simulated models to a Backend each.
type ByKind struct{ Real, Simulated Backend }

// Answer implements Backend.
func (b ByKind) Answer(ctx context.Context, c *Call) (Outcome, error) {
	if c.Model.Simulated() {
		return b.Simulated.Answer(ctx, c)
	}
	return b.Real.Answer(ctx, c)
}
