package engine

import (
	"context"
	"errors"

	"trolley/pipeline/ask"
	"trolley/pipeline/stage"
)

// Plan rehearses a study's protocol.
func (e *Engine) Plan(ctx context.Context, s Study) (forecast ask.Forecast, err error) {
	sources, imported, err := e.ingestInMemory(s)
	if err != nil || imported {
		return forecast, err
	}
	scope := e.silent().inMemory(s, sources)
	session, err := ask.Rehearse(scope.SessionConfig(s.Name))
	if err != nil {
		return forecast, e.failed(s, stage.Generate, err)
	}
	if err = scope.protocol(ctx, session); err == nil {
		forecast, err = session.Forecast()
	}
	return forecast, e.failed(s, stage.Generate, errors.Join(err, session.Close()))
}
