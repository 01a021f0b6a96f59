// Package backend answers calls. Each way of doing so is a Backend, and package ask chooses among them.
//
// A call goes through three values. Each is made from the one before, and none is changed afterwards:
//
//	Call     what the protocol asks
//	Request  the call with the settings that are sent, and the key that follows from them
//	Result   the request with its reply and its cost
//
// Real.Answer is the whole path of a call to a real model, and the place to start reading.
package backend

import (
	"context"
	"fmt"

	"trolley/pipeline/params"
)

// A Backend answers calls. An error means that there is no reply. A reply that
// cannot be used is a Result like any other.
type Backend interface {
	Answer(ctx context.Context, c Call) (Result, error)
}

// ByKind hands the calls of real and of simulated models to a Backend each.
type ByKind struct{ Real, Simulated Backend }

// Answer implements Backend.
func (b ByKind) Answer(ctx context.Context, c Call) (Result, error) {
	if c.Model.Simulated() {
		return b.Simulated.Answer(ctx, c)
	}
	return b.Real.Answer(ctx, c)
}

// An Observer is told how a call ended. With an error, the result has only its Call and Spent.
type Observer func(Result, error)

// Observed tells Observe of every call that Next has dealt with.
type Observed struct {
	Next    Backend
	Observe Observer
}

// Answer implements Backend.
func (o Observed) Answer(ctx context.Context, c Call) (Result, error) {
	result, err := o.Next.Answer(ctx, c)
	if err != nil {
		o.Observe(Result{Request: &Request{Call: c}, Spent: result.Spent}, err)
	} else {
		o.Observe(result, nil)
	}
	return result, err
}

func ofModel(m params.Model, err error) error { return fmt.Errorf("model %s: %w", m.Name, err) }
