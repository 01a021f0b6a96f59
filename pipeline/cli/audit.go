package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"trolley/pipeline/audit"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// auditor returns the named studies, or else all that have outputs.
func (a *app) auditor(names []string) (audit.Auditor, []study.Study, error) {
	program, err := hashCode(a.Code)
	auditor := audit.Auditor{Dir: workspace.Dir(a.dir), Program: program, Log: a.log, Outputs: a.outputs()}
	if err != nil {
		return auditor, nil, err
	}
	studies, err := a.named(names)
	if len(names) == 0 {
		studies = slices.DeleteFunc(studies, func(s study.Study) bool { return !auditor.HasOutputs(s) })
		if len(studies) == 0 {
			err = errors.New("this workspace has no outputs yet; run `make all` or `trolley run`, or name another with -C DIR")
		}
	}
	return auditor, studies, err
}

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "verify [STUDY…]",
		Short:   "Rebuild the outputs offline in a scratch folder, and compare",
		Example: "  trolley verify",
		RunE: func(c *cobra.Command, names []string) error {
			auditor, studies, err := a.auditor(names)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			wrong := 0
			tell := func(found audit.Findings) {
				for _, line := range found.Lines() {
					fmt.Fprintln(c.OutOrStdout(), "FAILED", words.Printable(line))
				}
				wrong += len(found)
			}
			for _, s := range studies {
				found := audit.Findings{}
				compared, err := auditor.Verify(ctx, s, found)
				if err != nil {
					return err
				}
				tell(found)
				if len(found) == 0 {
					fmt.Fprintf(c.OutOrStdout(), "%s: verified; %s rebuilt and compared\n", s.Name, words.Count(compared, "file"))
				}
			}
			found := audit.Findings{}
			if err := auditor.VerifyJoint(found); err != nil {
				return err
			}
			tell(found)
			if wrong > 0 {
				return fmt.Errorf("%s did not verify; restore what changed, or make the outputs anew with `trolley run`",
					words.Count(wrong, "file"))
			}
			return nil
		},
	}
}

func (a *app) archiveCommand() *cobra.Command {
	var about audit.About
	c := &cobra.Command{
		Use:     "archive FILE.zip",
		Short:   "Pack raw data, parameters and outputs for OSF or Zenodo",
		Example: "  trolley archive replication.zip --license CC-BY-4.0",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			auditor, studies, err := a.auditor(nil)
			if err != nil {
				return err
			}
			about.Version, about.Makefile = c.Root().Version, makefile
			return auditor.Archive(args[0], studies, about)
		},
	}
	c.Flags().StringVar(&about.Title, "title", "Experiments on the moral behaviour of language models", "the `TITLE` of the deposit")
	c.Flags().StringVar(&about.License, "license", "", "the deposit's licence, as an SPDX `NAME` or a URL")
	c.Flags().StringVar(&about.Date, "date", "", "the `DATE` of publication, as 2026-01-31; by default that of the last real reply")
	return c
}
