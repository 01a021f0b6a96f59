package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"trolley/internal/plan"
	"trolley/pipeline/limit"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

func (a *app) planCommand() *cobra.Command {
	var asJSON bool
	c := a.studiesCommand("plan", "Show the calls, tokens and cost still to spend; calls no model",
		"plan --preset paper --model anthropic/NAME",
		func(c *cobra.Command, r *study.Runner, studies []study.Study) error {
			p, err := plan.Make(c.Context(), r, studies)
			if err != nil {
				return err
			}
			if asJSON {
				return writeIndented(c.OutOrStdout(), p)
			}
			return printPlan(c.OutOrStdout(), p)
		})
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	a.capFlag(c)
	return c
}

func printPlan(out io.Writer, p plan.Plan) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "study\tmodel\trecorded\tcalls to make\tinput tokens\toutput tokens\tcost\tbasis")
	for _, row := range append(slices.Clip(p.Rows), p.Total) {
		cost := "unknown"
		if row.Cost != nil {
			cost = formatRange(*row.Cost, limit.Dollars)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row.Study, strings.Join(strings.Fields(words.Printable(row.Model)), " "),
			grouped(float64(row.Recorded)), formatRange(row.Calls, grouped),
			formatRange(row.Input, grouped), formatRange(row.Output, grouped), cost, row.Basis)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	notes := p.Notes()
	for _, warning := range p.Warnings {
		notes = append(notes, "Warning: "+words.Printable(warning)+".")
	}
	_, err := io.WriteString(out, "\n"+strings.Join(notes, "\n")+"\n")
	return err
}

func formatRange(b plan.Bounds, one func(float64) string) string {
	if one(b.Low) == one(b.High) {
		return one(b.Low)
	}
	return one(b.Low) + "–" + one(b.High)
}
