package cli

import (
	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"trolley/internal/review/audit"
	"trolley/internal/review/manuscript"
	"trolley/pipeline/lists"
)

func (a *app) manuscriptCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "manuscript [STUDY…]",
		Short:   "Write methods, numbers, a codebook and a Quarto skeleton from what has run",
		Example: "  trolley manuscript",
		RunE:    a.writeManuscript,
	}
}

func (a *app) writeManuscript(c *cobra.Command, names []string) error {
	runs, err := a.audited(names)
	if err != nil {
		return err
	}
	return manuscript.Write(manuscript.Request{Run: runs[0], Wanted: a.outputs(), Known: a.Studies, Version: c.Root().Version})
}

// renewManuscripts writes again each manuscript whose results have changed. That calls no model, and keeps the author's text.
// One that cannot be written yet, as when another study is still to run, gets a warning.
func (a *app) renewManuscripts(c *cobra.Command) error {
	for _, outputs := range a.allRuns() {
		state, err := manuscript.StateOf(a.dir, outputs)
		if err != nil {
			return err
		}
		if len(state.Stale) == 0 {
			continue
		}
		run := a.inRun(outputs.Run())
		if err := run.writeManuscript(c, lo.Intersect(run.studyNames(), state.Studies)); err != nil {
			a.log.Printf("warning: %s shows earlier results, and cannot be renewed yet; `trolley manuscript%s` says why", state.Folder, outputs.Flag())
		}
	}
	return nil
}

// authors returns the named authors, or else the manuscript's.
func (a *app) authors(names []string) ([]audit.Author, error) {
	if len(names) == 0 {
		return manuscript.Authors(a.dir)
	}
	return lists.Map(names, func(name string) audit.Author { return audit.Author{Name: name} }), nil
}
