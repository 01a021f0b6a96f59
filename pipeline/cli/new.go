package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/yamlstudy"
	"trolley/internal/yamlstudy/example"
	"trolley/pipeline/llm"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

func (a *app) newCommand() *cobra.Command {
	var items example.Items
	var header bool
	var like string
	c := &cobra.Command{
		Use:     "new NAME",
		Short:   "Start an experiment of your own, in data/raw/NAME",
		Example: "  trolley new framing --items dilemmas.xlsx\n  trolley new trust --like game",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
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
			items.IsHeader = func(cell string) (bool, error) {
				if c.Flags().Changed("header") {
					return header, nil
				}
				return a.askIfHeader(c, items.File, cell)
			}
			var files map[string][]byte
			var err error
			if c.Flags().Changed("like") {
				files, err = example.Like(like)
			} else {
				files, err = example.Files(name, items)
			}
			if err != nil {
				return err
			}
			if err := workspace.WriteAll(a.dir, workspace.Raw(name, ""), files); err != nil {
				return err
			}
			a.log.Printf("made %s; edit study.yaml and prompts/ask.tmpl there, and run `make %s` or `trolley run %[2]s`", folder, name)
			a.showFirstPrompt(c, name)
			return nil
		},
	}
	c.Flags().StringVar(&items.File, "items", "", "start from the table in `FILE`, which is copied with a name for each row")
	c.Flags().StringVar(&items.Sheet, "sheet", "", "take the workbook's sheet `NAME`")
	c.Flags().BoolVar(&header, "header", false, "whether a first row that looks like an item is the header")
	c.Flags().StringVar(&like, "like", "", "start from the model-written example of a `KIND` of design: "+strings.Join(example.Kinds(), ", "))
	c.MarkFlagsMutuallyExclusive("like", "items")
	return c
}

func (a *app) askIfHeader(c *cobra.Command, file, cell string) (isHeader bool, err error) {
	doubt := fmt.Sprintf("%s: the first row looks like an item, and not like a header: %q", file, words.Clip(cell, 80))
	if !atTerminal(c) {
		return false, fmt.Errorf("%s; add --header=false if it is an item, or else --header", doubt)
	}
	a.log.Converse(func(out io.Writer) {
		fmt.Fprintf(out, "%s\nIs it the header? [y/N] ", doubt)
		isHeader = agrees(c.Context(), c.InOrStdin())
	})
	return isHeader, nil
}

// showFirstPrompt shows a prompt of a new study, or else what would stop its run. The files are there to mend either way.
func (a *app) showFirstPrompt(c *cobra.Command, name string) {
	runner, studies, err := a.open([]string{name})
	var plan engine.Plan
	if err == nil {
		plan, err = runner.Plan(c.Context(), studies[0].ForEngine())
	}
	if err != nil {
		a.log.Printf("warning: it will not run yet: %v", err)
		return
	}
	fmt.Fprint(c.OutOrStdout(), formatPrompt(name, plan.Preview))
}

// formatPrompt indents a prompt under each message's role.
func formatPrompt(study string, messages []llm.Message) string {
	text := "\nOne prompt of " + study + ", as it will be sent:\n"
	for _, m := range messages {
		text += fmt.Sprintf("  %s:\n", m.Role)
		for line := range strings.SplitSeq(words.Printable(m.Content), "\n") {
			text += strings.TrimRight("    "+line, " ") + "\n"
		}
	}
	return text
}
