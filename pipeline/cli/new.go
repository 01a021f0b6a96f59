package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"trolley/internal/yamlstudy"
	"trolley/internal/yamlstudy/example"
	"trolley/pipeline/workspace"
)

func (a *app) newCommand() *cobra.Command {
	var items string
	c := &cobra.Command{
		Use:     "new NAME",
		Short:   "Start an experiment of your own, in data/raw/NAME",
		Example: "  trolley new framing --items dilemmas.xlsx",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := args[0]
			if err := yamlstudy.CheckName(name); err != nil {
				return fmt.Errorf("%w; choose another name", err)
			}
			if _, err := a.load(); err != nil {
				return err
			}
			folder := a.dir.Path(workspace.Raw(name, ""))
			if held, _ := os.ReadDir(folder); len(held) > 0 || slices.Contains(a.studyNames(), name) {
				return fmt.Errorf("%s is taken, and new overwrites nothing; choose another name", folder)
			}
			files, err := example.Files(name, items)
			if err != nil {
				return err
			}
			if err := workspace.WriteAll(a.dir, workspace.Raw(name, ""), files); err != nil {
				return err
			}
			a.log.Printf("made %s; edit study.yaml and prompts/ask.tmpl there, and run `make %s` or `trolley run %[2]s`", folder, name)
			return nil
		},
	}
	c.Flags().StringVar(&items, "items", "", "start from the columns of the table in `FILE`, which is copied")
	return c
}
