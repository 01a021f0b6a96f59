package cli

import (
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine"
	"trolley/internal/engine/stage"
	"trolley/internal/review/manuscript"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

func (a *app) statusCommand() *cobra.Command {
	return a.studiesCommand("status", "Say what is stale, and why", "status --preset paper", func(c *cobra.Command, r *engine.Engine, studies []study.Study) error {
		out := c.OutOrStdout()
		if err := each(studies, func(s study.Study) error { return a.printStatus(out, r, s) }); err != nil {
			return err
		}
		return a.printMadeFromResults(out, r)
	})
}

// printMadeFromResults gives the state of what belongs to no one study.
func (a *app) printMadeFromResults(out io.Writer, r *engine.Engine) error {
	for _, name := range a.leftovers(r.Outputs) {
		printState(out, name, "outputs", []string{leftoverRemedy})
	}
	if _, err := os.Stat(r.Dir.Path(r.Outputs.Path(workspace.Report))); err == nil {
		reasons, err := engine.StaleJoint(r.Dir, r.Outputs)
		if err != nil {
			return err
		}
		printState(out, workspace.Report, stage.Render, reasons)
	}
	if r.Outputs.Variant() == "" {
		reasons, exists, err := compare.Stale(r.Dir, r.Program)
		if err != nil {
			return err
		} else if exists {
			printState(out, workspace.Comparison, "compare", reasons)
		}
	}
	state, err := manuscript.StateOf(r.Dir, r.Outputs)
	for _, file := range state.Unmerged {
		state.Stale = append(state.Stale, file+" has your changes, and the last results are in "+path.Base(file)+".new")
	}
	if state.Folder != "" {
		printState(out, manuscript.Folder, "write", state.Stale)
	}
	return err
}

func (a *app) printStatus(out io.Writer, r *engine.Engine, s study.Study) error {
	reasons, err := r.Stale(s.ForEngine())
	if err != nil {
		return err
	}
	for _, name := range stage.Names {
		printState(out, s.Name, name, reasons[name])
	}
	for _, outputs := range a.allRuns()[1:] {
		if a.overrides.Variant == "" && compare.HasResults(r.Dir, outputs, s.Name) {
			printLine(out, s.Name, "variant", a.variantState(outputs.Variant(), s))
		}
	}
	if err := printBatches(out, r, s.Name); err != nil {
		return err
	}
	return a.printHistory(out, r, s.Name)
}

// variantState says in a line whether a variant's outputs are up to date, under the same options.
func (a *app) variantState(name string, s study.Study) string {
	r, _, err := a.inRun(name).open([]string{s.Name})
	var reasons map[string][]string
	if err == nil {
		reasons, err = r.Stale(s.ForEngine())
	}
	if err != nil {
		return fmt.Sprintf("%s: cannot be run: %v", name, err)
	}
	for _, step := range stage.Names {
		if len(reasons[step]) > 0 {
			return fmt.Sprintf("%s: stale: %s", name, reasons[step][0])
		}
	}
	return name + ": up to date"
}

func printState(out io.Writer, name, stage string, reasons []string) {
	const mostReasons = 5
	state := "up to date"
	if n := len(reasons); n > 0 {
		state = "stale: " + strings.Join(reasons[:min(n, mostReasons)], "; ")
		if n > mostReasons {
			state += fmt.Sprintf("; and %d more", n-mostReasons)
		}
	}
	printLine(out, name, stage, state)
}

// printLine writes one line of the status, in its three columns.
func printLine(out io.Writer, name, subject, text string) {
	fmt.Fprintf(out, "%-13s %-9s %s\n", name, subject, words.Printable(text))
}
