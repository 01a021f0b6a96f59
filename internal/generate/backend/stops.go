package backend

import (
	"context"
	"errors"
	"sync"

	"trolley/pipeline/params"
)

// ModelStopped is an error that ends one model's work, and lets the others go on.
type ModelStopped struct{ error }

func (e *ModelStopped) Unwrap() error { return e.error }

// Stops lets each model be stopped by itself, within one set of jobs.
type Stops struct {
	Jobs   context.Context
	OnStop func(m params.Model, why error) // is told the first reason for each model

	scopes sync.Map // of *modelScope, by entryID
}

// A modelScope cancels one model's calls in the set.
type modelScope struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (s *Stops) scopeOf(m params.Model) *modelScope {
	scope, known := s.scopes.Load(entryOf(m))
	if !known {
		ctx, cancel := context.WithCancelCause(s.Jobs)
		scope, _ = s.scopes.LoadOrStore(entryOf(m), &modelScope{ctx, cancel})
	}
	return scope.(*modelScope)
}

// Stop ends a model's part in the set, and returns the first reason that was given for that.
func (s *Stops) Stop(m params.Model, why error) error {
	scope, stopped := s.scopeOf(m), &ModelStopped{why}
	scope.cancel(stopped)
	first, ok := errors.AsType[*ModelStopped](context.Cause(scope.ctx))
	if !ok { // the set had ended already
		return stopped
	}
	if first == stopped {
		s.OnStop(m, why)
	}
	return first
}
