package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"trolley/pipeline/ask"
	"trolley/pipeline/fetch"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

func (a *app) stageCommands() []*cobra.Command {
	verbs := []struct {
		name, short, example string
		last                 study.Stage
		mayCall              bool
	}{
		{"run", "Run all four stages", "run deliberation --model ollama/llama3.2", study.RenderStage, true},
		{"ingest", "Validate the raw sources", "ingest deliberation", study.IngestStage, false},
		{"generate", "Ask the models, or replay the journal", "generate --preset pilot --offline", study.GenerateStage, true},
		{"analyze", "Compute the result tables; calls no model", "analyze deliberation", study.AnalyzeStage, false},
		{"render", "Write the figures and tables; calls no model", "render", study.RenderStage, false},
	}
	var commands []*cobra.Command
	for _, verb := range verbs {
		var shard ask.Shard
		c := a.studiesCommand(verb.name, verb.short, verb.example, func(c *cobra.Command, r *study.Runner, studies []study.Study) error {
			a.askBeforeSpending(c, r, studies)
			ctx, done := a.interruptible()
			defer done()
			return each(studies, func(s study.Study) error {
				if shard.Count > 0 {
					return r.RunShard(ctx, s, shard)
				}
				return r.Run(ctx, s, verb.last, verb.mayCall)
			})
		})
		if commands = append(commands, c); verb.mayCall {
			a.spendingFlags(c)
			c.Flags().Func("shard", "make only part `I/N` of the calls, and no outputs", func(text string) (err error) {
				shard, err = ask.ParseShard(text)
				return err
			})
		}
	}
	return append(commands, a.planCommand(), a.clusterCommand(), a.powerCommand())
}

// studiesCommand returns a command that takes the names of studies.
func (a *app) studiesCommand(name, short, example string, do func(*cobra.Command, *study.Runner, []study.Study) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " [STUDY…]", Short: short, Example: "  trolley " + example, ValidArgs: a.studyNames(),
		RunE: func(c *cobra.Command, names []string) error {
			runner, studies, err := a.open(names)
			if err != nil {
				return err
			}
			return do(c, runner, studies)
		},
	}
}

// studyCommand returns a command that does something for each named study.
func (a *app) studyCommand(name, short, example string, do func(*cobra.Command, *study.Runner, study.Study) error) *cobra.Command {
	return a.studiesCommand(name, short, example, func(c *cobra.Command, r *study.Runner, studies []study.Study) error {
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

func (a *app) statusCommand() *cobra.Command {
	const mostReasons = 5
	return a.studyCommand("status", "Say what is stale, and why", "status --preset paper", func(c *cobra.Command, r *study.Runner, s study.Study) error {
		report, err := r.Status(s)
		for _, status := range report {
			state := "up to date"
			if n := len(status.Reasons); n > 0 {
				state = "stale: " + strings.Join(status.Reasons[:min(n, mostReasons)], "; ")
				if n > mostReasons {
					state += fmt.Sprintf("; and %d more", n-mostReasons)
				}
			}
			fmt.Fprintf(c.OutOrStdout(), "%-13s %-9s %s\n", s.Name, status.Stage, words.Printable(state))
		}
		return err
	})
}

func (a *app) fetchCommand() *cobra.Command {
	return a.studyCommand("fetch", "Download the published instruments", "fetch deliberation", func(c *cobra.Command, r *study.Runner, s study.Study) error {
		list, ok := r.Params.Section(s.Name).(interface{ Files() []fetch.File })
		if !ok || len(list.Files()) == 0 {
			a.log.Printf("%s: nothing to download", s.Name)
			return nil
		}
		if r.Params.Offline {
			return errors.New("cannot download while offline; leave out --offline")
		}
		for _, f := range list.Files() {
			downloaded, err := fetch.Get(c.Context(), r.Dir, s.Name, f)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			a.log.Printf("%s: %s %s", s.Name, map[bool]string{true: "downloaded", false: "already have"}[downloaded], workspace.Fetched(s.Name, f.Name))
		}
		return nil
	})
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "import STUDY FILE…",
		Short:   "Keep your own observation tables or annotations",
		Example: "  trolley import deliberation ratings.csv",
		Args:    arguments(2, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			runner, studies, err := a.open(args[:1])
			if err != nil {
				return err
			}
			return runner.Import(studies[0], args[1:])
		},
	}
}
