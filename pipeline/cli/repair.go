package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trolley/pipeline/journal"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

func (a *app) repairCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "repair [STUDY…]",
		Short:   "Keep the whole records of a damaged journal, and say what was lost",
		Example: "  trolley repair deliberation",
		RunE: func(c *cobra.Command, names []string) error {
			studies, err := a.named(names)
			if err != nil {
				return err
			}
			journals := 0
			for _, s := range studies {
				if !slices.ContainsFunc(a.outputs().Of(s.Name).Journals(), a.dir.IsFolder) {
					continue
				}
				journals++
				if err := a.repair(c.OutOrStdout(), s.Name); err != nil {
					return fmt.Errorf("%s: %w", s.Name, err)
				}
			}
			if journals == 0 {
				return fmt.Errorf("%s holds no journal to repair; check the study, and name the workspace with -C DIR", a.dir)
			}
			return nil
		},
	}
}

func (a *app) repair(out io.Writer, study string) error {
	release, err := a.dir.Lock(study, func() { a.log.Printf("%s: waiting for another trolley process in this workspace", study) })
	if err != nil {
		return err
	}
	defer release()
	damaged := 0
	for _, folder := range a.outputs().Of(study).Journals() {
		err := journal.Repair(a.dir.Path(folder), a.dir.Path(workspace.Damaged(study)), func(r journal.Repaired) {
			damaged++
			fmt.Fprint(out, words.Printable(describeRepair(r)))
		})
		if err != nil {
			return err
		}
	}
	if damaged == 0 {
		fmt.Fprintf(out, "%s: the journal is whole\n", study)
	} else {
		fmt.Fprintf(out, "%s: repaired %s; `trolley plan %s` says which calls are left to make\n", study, words.Count(damaged, "segment"), study)
	}
	return nil
}

func describeRepair(r journal.Repaired) string {
	lost := fmt.Sprint("lost ", len(r.Lost))
	if !r.Counted {
		lost = fmt.Sprintf("found %d broken; any that left no trace cannot be counted", len(r.Lost))
	}
	text := fmt.Sprintf("%s: kept %s, and %s\n  the damaged file is now %s\n",
		filepath.ToSlash(r.File), words.Count(r.Kept, "record"), lost, filepath.ToSlash(r.SetAside))
	if len(r.Lost) > 0 {
		text += "  lost: " + strings.Join(r.Lost, "\n  lost: ") + "\n"
	}
	return text
}
