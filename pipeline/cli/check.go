package cli

import (
	"io"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/generate/preflight"
	"trolley/internal/progress"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
)

func (a *app) checkCommand() *cobra.Command {
	c := a.studiesCommand("check", "Try each model and judge with a few calls", "check --model anthropic/NAME --cap 5",
		func(c *cobra.Command, r *engine.Engine, studies []study.Study) error {
			a.askBeforeSpending(c, r, nil)
			ctx, done := a.interruptible()
			defer done()
			config := r.SessionConfig(preflight.CheckName)
			config.Notices = a.log
			config.Log = progress.New(io.Discard)
			return preflight.Check(ctx, config, candidates(r.Params, studies), c.OutOrStdout())
		})
	a.spendingFlags(c)
	return c
}

// candidates lists the models and judges of some studies, each once.
func candidates(p *params.Params, studies []study.Study) (all []preflight.Candidate) {
	for _, s := range studies {
		for _, m := range slices.Concat(params.For(s.Name, p.Models), p.JudgesFor(s.Name)) {
			at := slices.IndexFunc(all, func(c preflight.Candidate) bool {
				return c.Model.ID() == m.ID() && reflect.DeepEqual(c.Model.Sampling, m.Sampling) && slices.Equal(c.Model.Versions, m.Versions)
			})
			if at < 0 {
				at = len(all)
				all = append(all, preflight.Candidate{Model: m, Tuned: map[string]params.Model{}})
			}
			if s.Tuned != nil {
				all[at].Tuned[s.Name] = s.Tuned(p.Section(s.Name), m)
			}
		}
	}
	return all
}
