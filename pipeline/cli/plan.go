package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/generate/preflight"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

func (a *app) planCommand() *cobra.Command {
	var asJSON bool
	c := a.studiesCommand("plan", "Show the calls, tokens and cost still to spend; calls no model",
		"plan --preset paper --model anthropic/NAME",
		func(c *cobra.Command, r *engine.Engine, studies []study.Study) error {
			p, err := preflight.NewPlan(c.Context(), r, studies)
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

func printPlan(out io.Writer, p preflight.Plan) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	addRow := func(batched string, cells ...string) {
		if len(p.Waves) > 0 {
			cells = append(cells, batched)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	addRow("cost with --batch", "study", "model", "recorded", "calls to make", "input tokens", "output tokens", "cost", "basis")
	for _, row := range append(slices.Clip(p.Rows), p.Total) {
		addRow(preflight.FormatCost(row.Batched), row.Study, strings.Join(strings.Fields(words.Printable(row.Model)), " "),
			humanize.Comma(int64(row.Recorded)), row.Calls.Format(humanize.Commaf),
			row.Input.Format(humanize.Commaf), row.Output.Format(humanize.Commaf), preflight.FormatCost(row.Cost), row.Basis)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, study := range slices.Sorted(maps.Keys(p.Prompts)) {
		fmt.Fprint(out, formatPrompt(study, p.Prompts[study]))
	}
	notes := p.Notes()
	for _, warning := range p.Warnings {
		notes = append(notes, "Warning: "+words.Printable(warning)+".")
	}
	_, err := io.WriteString(out, "\n"+strings.Join(notes, "\n")+"\n")
	return err
}
