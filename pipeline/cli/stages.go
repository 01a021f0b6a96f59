package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/engine/history"
	"trolley/internal/engine/stage"
	"trolley/internal/generate/backend"
	"trolley/pipeline/ask"
	"trolley/pipeline/study"
)

func (a *app) stageCommands() []*cobra.Command {
	verbs := []struct {
		name, short, example string
		last                 string
		mayCall              bool
	}{
		{"run", "Run all four stages", "run deliberation --model ollama/llama3.2", stage.Render, true},
		{"ingest", "Validate the raw sources", "ingest deliberation", stage.Ingest, false},
		{"generate", "Ask the models, or replay the journal", "generate --preset pilot --offline", stage.Generate, true},
		{"analyze", "Compute the result tables; calls no model", "analyze deliberation", stage.Analyze, false},
		{"render", "Write the figures and tables; calls no model", "render", stage.Render, false},
	}
	var commands []*cobra.Command
	for _, verb := range verbs {
		var shard ask.Shard
		c := a.studiesCommand(verb.name, verb.short, verb.example, func(c *cobra.Command, r *engine.Engine, studies []study.Study) error {
			if verb.last != stage.Render || shard.Count > 0 {
				return a.runStages(c, r, studies, verb.last, verb.mayCall, shard)
			}
			if err := a.removeLeftovers(); err != nil {
				return err
			}
			return errors.Join(a.runStages(c, r, studies, verb.last, verb.mayCall, shard), a.renewManuscripts(c))
		})
		commands = append(commands, c)
		if verb.mayCall {
			a.spendingFlags(c)
			a.missingFlag(c)
			c.Flags().Func("shard", "make only part `I/N` of the calls, and no outputs", func(text string) (err error) {
				shard, err = ask.ParseShard(text)
				return err
			})
		}
	}
	return append(commands, a.planCommand(), a.spendingCommand(), a.cancelCommand(), a.checkCommand(), a.clusterCommand(), a.powerCommand())
}

// runStages brings the studies up to date as far as the last stage, or makes one shard's calls.
func (a *app) runStages(c *cobra.Command, r *engine.Engine, studies []study.Study, last string, mayCall bool, shard ask.Shard) error {
	a.askBeforeSpending(c, r, studies)
	ctx, done := a.interruptible()
	defer done()
	r.Command = engine.Command{
		Totals: new(backend.Totals), Options: history.OptionsOf(a.withStopping()), Repeat: a.repeat,
		Confirm: func() error { return a.confirmUnused(ctx, c, r) },
	}
	defer func() {
		for _, line := range r.Command.Totals.Lines() {
			a.log.Printf("%s", line)
		}
	}()
	return each(studies, func(s study.Study) error {
		if shard.Count > 0 {
			return r.RunShard(ctx, s.ForEngine(), shard)
		}
		return r.Run(ctx, s.ForEngine(), last, mayCall)
	})
}

// studiesCommand returns a command that takes the names of studies.
func (a *app) studiesCommand(name, short, example string, do func(*cobra.Command, *engine.Engine, []study.Study) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " [STUDY…]", Short: short, Example: "  trolley " + example,
		RunE: func(c *cobra.Command, names []string) error {
			runner, err := a.load()
			if err != nil {
				return err
			}
			studies, err := a.chooseInVariant(names, runner.Params)
			if err == nil {
				studies, err = a.withChosenClaims(studies, runner.Params)
			}
			if len(studies) == 0 {
				return err
			}
			return do(c, runner, studies)
		},
	}
}

// studyCommand returns a command that does something for each named study.
func (a *app) studyCommand(name, short, example string, do func(*cobra.Command, *engine.Engine, study.Study) error) *cobra.Command {
	return a.studiesCommand(name, short, example, func(c *cobra.Command, r *engine.Engine, studies []study.Study) error {
		return each(studies, func(s study.Study) error { return do(c, r, s) })
	})
}

// each stops at a failure, unless that was of some models only.
func each(studies []study.Study, do func(study.Study) error) error {
	var errs []error
	for _, s := range studies {
		err := do(s)
		errs = append(errs, err)
		if _, partial := errors.AsType[*ask.Partial](err); err != nil && !partial {
			break
		}
	}
	return errors.Join(errs...)
}
