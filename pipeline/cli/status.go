package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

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
		if err != nil {
			return err
		}
		return a.printHistory(c.OutOrStdout(), r, s.Name)
	})
}
