package backend

import (
	"context"

	"trolley/internal/generate/connect"
	"trolley/pipeline/llm/sim"
)

// Simulated answers a simulated model's calls. It replays those that the journal has, and journals the others.
type Simulated struct{ Journal *Journal }

// Answer implements Backend.
func (s Simulated) Answer(ctx context.Context, c Call) (Result, error) {
	request, err := c.asAsked()
	if err != nil {
		return Result{}, err
	}
	return s.Journal.findOr(request, func() (Result, error) {
		result, err := Simulate(ctx, request)
		if err != nil {
			return result, err
		}
		return result, s.Journal.add(result)
	})
}

// AllSimulated puts a simulated model in the place of every model, and keeps nothing.
type AllSimulated struct{}

// Answer implements Backend.
func (AllSimulated) Answer(ctx context.Context, c Call) (Result, error) {
	c.Model = c.Model.AsSimulated()
	request, err := c.asAsked()
	if err != nil {
		return Result{}, err
	}
	return Simulate(ctx, request)
}

// Simulate answers a simulated model's request from the study's script.
func Simulate(ctx context.Context, r *Request) (Result, error) {
	content := r.Content()
	content.Script = r.Script
	reply, err := connect.Answer(ctx, sim.Provider{}, content)
	if err != nil {
		return Result{}, ofModel(r.Model, err)
	}
	at, latency := sim.Timing(*content.Seed, reply.Usage)
	return r.Answered(reply, at, latency), nil
}
