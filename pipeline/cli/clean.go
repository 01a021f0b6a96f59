package cli

import (
	"os"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/engine/stage"
	"trolley/pipeline/workspace"
)

func (a *app) cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "clean [NAME…]",
		Short:   "Remove the outputs of the named variants, or of all runs; sheets that were filled in are kept",
		Example: "  trolley clean\n  trolley clean reversed",
		RunE: func(_ *cobra.Command, names []string) error {
			if _, err := a.dir.Read(workspace.ParamsFile); err != nil {
				return notAWorkspace(a.dir.Path(workspace.ParamsFile))
			}
			if a.overrides.Variant != "" {
				names = append(names, a.overrides.Variant)
			}
			var runs []workspace.Outputs
			for _, name := range names {
				if err := workspace.CheckRunName(name); err != nil {
					return err
				}
				runs = append(runs, workspace.OutputsOf(name))
			}
			if len(runs) == 0 {
				runs = a.allRuns()
			}
			for _, outputs := range runs {
				if err := a.clean(outputs); err != nil {
					return err
				}
			}
			return engine.WithdrawComparison(a.dir)
		},
	}
}

func (a *app) clean(outputs workspace.Outputs) error {
	for _, study := range a.dir.Folders(outputs.Path(workspace.Tables)) {
		if err := (stage.Context{Dir: a.dir, Outputs: outputs}).KeepFilledSheets(study, a.note); err != nil {
			return err
		}
	}
	for _, folder := range append([]string{workspace.DerivedFolder}, workspace.OutputFolders...) {
		if err := os.RemoveAll(a.dir.Path(outputs.Path(folder))); err != nil {
			return err
		}
	}
	if outputs.Variant() != "" {
		for _, folder := range []string{outputs.Path("data"), outputs.Root, workspace.Variants} {
			_ = os.Remove(a.dir.Path(folder)) // it stays if anything else is in it
		}
	}
	return nil
}

func (a *app) note(text string) { a.log.Printf("%s", text) }
