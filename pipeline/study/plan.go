package study

import (
	"context"
	"errors"

	"trolley/pipeline/ask"
)

// Plan says what a study has still to ask. It makes no call, takes no lock and
// changes no file, so it can run beside a run.
func (r *Runner) Plan(ctx context.Context, s Study) (ask.Forecast, error) {
	e, err := r.ingestInMemory(s)
	if err != nil || e.restsOnImports() {
		return ask.Forecast{}, err
	}
	session, err := ask.Rehearse(e.runner.sessionConfig(s.Name))
	if err != nil {
		return ask.Forecast{}, r.failed(s, GenerateStage, err)
	}
	var forecast ask.Forecast
	if err = (&Generate{e, ctx, session}).protocol(); err == nil {
		forecast, err = session.Forecast()
	}
	return forecast, r.failed(s, GenerateStage, errors.Join(err, session.Close()))
}
