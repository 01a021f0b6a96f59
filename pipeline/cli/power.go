package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/pipeline/chart"
	"trolley/pipeline/power"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// powerFolder is apart from figures/ and tables/, which hold only what the journals give.
const powerFolder = "power"

const mostRuns = 100_000

type powerOptions struct {
	axes []string
	runs int
	only string
	from string
}

func (a *app) powerCommand() *cobra.Command {
	var o powerOptions
	c := &cobra.Command{
		Use: "power STUDY", Short: "Simulate each claim's power and false-positive rate; calls no model", Args: arguments(1, 1),
		Example: "  trolley power pain --vary simulated_models=6,8,12 --runs 500",
		RunE: func(c *cobra.Command, args []string) error {
			r, studies, err := a.open(args)
			if err != nil {
				return err
			}
			analysis, err := a.simulatePower(c, r, studies[0], o)
			if err != nil {
				return err
			}
			table := analysis.Table()
			return errors.Join(printPower(c.OutOrStdout(), table), a.writePower(r.Dir, args[0], table, analysis.Figure(table)))
		},
	}
	c.Flags().StringArrayVar(&o.axes, "vary", nil,
		"try each value of `KEY=VALUE,VALUE…` of the study's parameters (repeatable, for a grid)")
	c.Flags().IntVar(&o.runs, "runs", 100, "simulate `N` studies of each design, with effects and again without")
	c.Flags().StringVar(&o.only, "only", "", "simulate just the `planted` effects, or just the null")
	c.Flags().StringVar(&o.from, "from", "", "plant the `published` effects, or those observed in this workspace, in place of those in params.yaml")
	return c
}

func (a *app) simulatePower(c *cobra.Command, r *engine.Engine, s study.Study, o powerOptions) (analysis power.Analysis, err error) {
	switch {
	case s.Power == nil:
		return analysis, fmt.Errorf("%s does not say what its null is; set the field Power of its Study", s.Name)
	case o.runs < 2 || o.runs > mostRuns:
		return analysis, fmt.Errorf("--runs must be from 2 to %d, which gives a rate to within a third of a point", mostRuns)
	case !slices.Contains([]string{"", "planted", "null"}, o.only):
		return analysis, fmt.Errorf("--only must be planted or null, not %q", o.only)
	case !slices.Contains([]string{"", "published", "observed"}, o.from):
		return analysis, fmt.Errorf("--from must be published or observed, not %q", o.from)
	}
	analysis = power.Analysis{Title: s.Title, Spec: s.Power(r.Params.Section(s.Name))}
	if len(o.axes) == 0 {
		o.axes = []string{analysis.Spec.Vary}
	}
	if analysis.Grid, err = power.ParseGrid(s.Name, o.axes); err != nil {
		return analysis, err
	}
	if realistic := analysis.Spec.Realistic; len(realistic) > 0 {
		a.log.Printf("%s: the simulated models get the habits of real ones: %s", s.Name, strings.Join(realistic, ", "))
	}
	var effects []string
	if o.from != "" {
		if effects, err = a.effectsFrom(c.Context(), r, s, o.from, o.runs, analysis.Spec.Realistic); err != nil {
			return analysis, err
		}
		analysis.Effects = fmt.Sprintf("the %s effects (%s)", o.from, strings.Join(effects, ", "))
		a.log.Printf("%s: planting %s", s.Name, analysis.Effects)
	}
	points := len(analysis.Grid.Points)
	analysis.Planted, analysis.Null = make([]power.Series, points), make([]power.Series, points)

	// All designs are set up first, so that a mistake in the last does not show after an hour.
	var simulations []power.Simulation
	var results []*power.Series
	for point := range points {
		for _, side := range []struct {
			name     string
			settings []string
			result   *power.Series
		}{{"planted", nil, &analysis.Planted[point]}, {"null", analysis.Spec.Null, &analysis.Null[point]}} {
			if o.only == "" || o.only == side.name {
				simulation, err := a.simulation(s, slices.Concat(analysis.Spec.Realistic, effects, analysis.Grid.Settings(point), side.settings))
				if err != nil {
					return analysis, err
				}
				simulations, results = append(simulations, simulation), append(results, side.result)
			}
		}
	}
	// Little stays alive between studies, so at its default the collector would run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	bar := a.log.Count(s.Name+": power", "studies", len(simulations)*o.runs)
	defer bar.Finish()
	for i, simulation := range simulations {
		if *results[i], err = power.Repeat(c.Context(), simulation, r.Params.Seed, o.runs, func() { bar.Made(0) }); err != nil {
			return analysis, err
		}
	}
	return analysis, nil
}

// simulation lays settings of the study's own over the command line's.
func (a *app) simulation(s study.Study, settings []string) (power.Simulation, error) {
	varied := *a
	varied.overrides.Set = slices.Clone(a.overrides.Set)
	for _, setting := range settings {
		varied.overrides.Set = append(varied.overrides.Set, s.Name+"."+setting)
	}
	r, _, err := varied.open([]string{s.Name})
	if err != nil {
		return nil, err
	}
	return r.Simulate(s.ForEngine())
}

func printPower(out io.Writer, t *result.Table) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "design\tcalls\tclaim\tpower\tfalse positive\tnote")
	for _, row := range t.Rows {
		rate := func(column string) string {
			if math.IsNaN(row.Number(column)) {
				return "-"
			}
			return fmt.Sprintf("%.1f%% (%.1f–%.1f)", 100*row.Number(column), 100*row.Number(column+"_low"), 100*row.Number(column+"_high"))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", row.Text("design"), humanize.Commaf(row.Number("calls")),
			row.Text("claim"), rate("power"), rate("false_positive"), row.Note)
	}
	fmt.Fprintln(table, "\nSimulated. In brackets: 95% intervals of the Monte Carlo error.")
	return table.Flush()
}

func (a *app) writePower(dir workspace.Dir, study string, table *result.Table, figure chart.Figure) error {
	base := a.outputs().Path(powerFolder, study)
	csv, err := table.Frame().CSV()
	if err != nil {
		return err
	}
	files := map[string][]byte{base + ".csv": csv, base + ".tex": sheet.LaTeX(study, table)}
	for _, format := range chart.Formats {
		if files[base+"."+format], err = figure.Encode(format); err != nil {
			return err
		}
	}
	if err := workspace.WriteAll(dir, "", files); err != nil {
		return err
	}
	a.log.Printf("%s: the table and the curves are in %s.{csv,tex,png,svg,pdf}", study, dir.Path(base))
	return nil
}
