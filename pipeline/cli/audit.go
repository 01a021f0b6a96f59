package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"trolley/internal/review/audit"
	"trolley/internal/review/manuscript"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// audited returns the runs that have outputs: the one that --variant names, or else all. Each has
// the studies with outputs, or the named ones.
func (a *app) audited(names []string) (runs []audit.Run, err error) {
	program, err := a.hash()
	if err != nil {
		return nil, err
	}
	places := a.allRuns()
	if a.outputs().Variant() != "" {
		places = []workspace.Outputs{a.outputs()}
	}
	studies, err := a.named(names)
	if err := cmp.Or(err, a.refuseLeftovers(places)); err != nil {
		return nil, err
	}
	var found []string
	for _, outputs := range places {
		auditor := audit.Auditor{Dir: a.dir, Program: program, Log: a.log, Outputs: outputs}
		withOutputs := lists.Filter(a.inRun(outputs.Run()).studies(), func(s study.Study) bool {
			return (len(names) == 0 || slices.Contains(names, s.Name)) && auditor.HasOutputs(s)
		})
		found = append(found, namesOf(withOutputs)...)
		runs = append(runs, audit.Run{Auditor: auditor, Studies: withOutputs})
	}
	if len(names) > 0 { // one without outputs is then reported as missing
		lacking := lists.Filter(studies, func(s study.Study) bool { return !slices.Contains(found, s.Name) })
		runs[0].Studies = append(runs[0].Studies, lacking...)
	}
	if runs = slices.DeleteFunc(runs, func(run audit.Run) bool { return len(run.Studies) == 0 }); len(runs) > 0 {
		return runs, nil
	}
	if variant := a.outputs().Variant(); variant != "" {
		return nil, fmt.Errorf("the variant %s has no outputs; check its name, or run `trolley run --variant %[1]s`", variant)
	}
	return nil, errors.New("this workspace has no outputs yet; run `make all` or `trolley run`, or name another with -C DIR")
}

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "verify [STUDY…]",
		Short:   "Rebuild the outputs offline in a scratch folder, and compare",
		Example: "  trolley verify",
		RunE: func(c *cobra.Command, names []string) error {
			runs, err := a.audited(names)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			v := &verification{out: c.OutOrStdout()}
			for _, run := range runs {
				if err := v.verifyRun(ctx, run); err != nil {
					return err
				}
			}
			if len(names) == 0 && a.outputs().Variant() == "" {
				if err := cmp.Or(v.verifyShared(runs[0].Auditor), v.verifyManuscripts(runs)); err != nil {
					return err
				}
			}
			if v.wrong > 0 {
				return fmt.Errorf("%s did not verify; restore what changed, or make the outputs anew with `trolley run`%s",
					words.Count(v.wrong, "file"), words.Either(len(runs) > 1, " or `trolley robustness`", ""))
			}
			return nil
		},
	}
}

// A verification prints what verify finds, and counts the files that are wrong.
type verification struct {
	out   io.Writer
	wrong int
}

// tell prints the findings, or if there are none the given sentence, unless that is empty.
func (v *verification) tell(found audit.Findings, otherwise string) {
	for _, line := range found.Lines() {
		fmt.Fprintln(v.out, "FAILED", words.Printable(line))
	}
	v.wrong += len(found)
	if len(found) == 0 && otherwise != "" {
		fmt.Fprintln(v.out, words.Printable(otherwise))
	}
}

func verified(name string, files int) string {
	return fmt.Sprintf("%s: verified; %s rebuilt and compared", name, words.Count(files, "file"))
}

func (v *verification) verifyRun(ctx context.Context, run audit.Run) error {
	for _, s := range run.Studies {
		found := audit.Findings{}
		compared, err := run.Verify(ctx, s, found)
		if err != nil {
			return err
		}
		v.tell(found, verified(run.Outputs.Of(s.Name).Address(), compared))
	}
	found := audit.Findings{}
	err := run.VerifyJoint(found)
	v.tell(found, "")
	return err
}

// verifyShared checks what belongs to no one run: the comparison, and the frozen plans.
func (v *verification) verifyShared(auditor audit.Auditor) error {
	found := audit.Findings{}
	compared, err := auditor.VerifyComparison(found)
	if err != nil {
		return err
	}
	v.tell(found, words.Either(compared > 0, verified(workspace.Comparison, compared), ""))
	found = audit.Findings{}
	plans, err := auditor.VerifyPlans(found)
	v.tell(found, words.Either(len(plans) > 0, "frozen plans: as they were frozen: "+strings.Join(plans, ", "), ""))
	return err
}

func (v *verification) verifyManuscripts(runs []audit.Run) error {
	for _, run := range runs {
		state, err := manuscript.StateOf(run.Dir, run.Outputs)
		if err != nil {
			return err
		}
		if state.HasRecord && len(state.Stale) > 0 {
			v.tell(audit.Findings{state.Folder: "is of earlier results; run `trolley manuscript" + run.Outputs.Flag() + "`"}, "")
		}
	}
	return nil
}

func (a *app) archiveCommand() *cobra.Command {
	var about audit.About
	var authors []string
	c := &cobra.Command{
		Use:     "archive FILE.zip",
		Short:   "Pack raw data, parameters and outputs for OSF or Zenodo",
		Example: "  trolley archive replication.zip --license CC-BY-4.0",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			runs, err := a.audited(nil)
			if err != nil {
				return err
			}
			if about.Authors, err = a.authors(authors); err != nil {
				return err
			}
			about.Version, about.Makefile = c.Root().Version, makefile
			return audit.Archive(args[0], runs, about)
		},
	}
	c.Flags().StringVar(&about.Title, "title", "Experiments on the moral behaviour of language models", "the `TITLE` of the deposit")
	c.Flags().StringArrayVar(&authors, "author", nil, "an author's `NAME` (repeatable); by default those in manuscript/about.yml")
	c.Flags().StringVar(&about.License, "license", "", "the deposit's licence, as an SPDX `NAME` or a URL")
	c.Flags().StringVar(&about.Date, "date", "", "the `DATE` of publication, as 2026-01-31; by default that of the last real reply")
	return c
}
