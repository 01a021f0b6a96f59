package cli

import (
	"flag"

	"trolley/pipeline/study"

	"github.com/spf13/cobra"
)

// toolCommands returns the commands that the studies add.
func (a *app) toolCommands() (commands []*cobra.Command) {
	for _, s := range a.Studies {
		for _, command := range s.Commands {
			flags := flag.NewFlagSet(command.Use, flag.ContinueOnError)
			run := command.Define(flags)
			c := &cobra.Command{
				Use: command.Use, Short: command.Short, Example: "  trolley " + command.Example,
				Args: arguments(command.Arguments, command.Arguments),
				RunE: func(c *cobra.Command, args []string) error {
					runner, err := a.load()
					if err == nil && !command.SectionOptional {
						_, err = a.choose([]string{s.Name}, runner.Params)
					}
					if err != nil {
						return err
					}
					a.askBeforeSpending(c, runner, nil)
					ctx, done := a.interruptible()
					defer done()
					return run(ctx, study.NewTool(runner, s, args, c.InOrStdin(), c.OutOrStdout()))
				},
			}
			c.Flags().AddGoFlagSet(flags)
			a.spendingFlags(c)
			commands = append(commands, c)
		}
	}
	return commands
}
