package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trolley/internal/analyze/compare"
	"trolley/internal/review/trace"
	"trolley/pipeline/workspace"
)

func (a *app) explainCommand() *cobra.Command {
	var (
		asJSON bool
		export string
		rows   uint
	)
	c := &cobra.Command{
		Use:   "explain STUDY/TABLE [KEY=VALUE…]",
		Short: "Trace a result or a figure to its observations and calls",
		Example: "  trolley explain deliberation/boost_by_type type=personal\n  trolley explain pain/trajectories.svg\n" +
			"  trolley explain pain/contrasts a=one-shot --export rows",
		Args: arguments(1, -1),
		RunE: func(c *cobra.Command, args []string) error {
			run, name, table := a.target(args[0])
			var refitter trace.Refitter
			if name != workspace.Comparison {
				studies, err := a.named([]string{name})
				if err != nil {
					return err
				}
				refitter = studies[0]
			}
			outputs, err := trace.Open(a.dir, run, name)
			if err != nil {
				return err
			}
			explanation, err := outputs.Explain(table, args[1:])
			if err != nil {
				return err
			}
			if export != "" {
				if err := a.export(explanation, refitter, workspace.Dir(export)); err != nil {
					return err
				}
			}
			if asJSON {
				explanation.Trace()
				return writeJSON(c.OutOrStdout(), explanation)
			}
			_, err = io.WriteString(c.OutOrStdout(), explanation.Text(int(min(rows, 1<<30))))
			return err
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every row and call")
	c.Flags().StringVar(&export, "export", "", "write the rows, and an R script that fits them, to the new folder `DIR`")
	c.Flags().UintVar(&rows, "rows", 5, "list `N` observations of each kind")
	return c
}

// target reads STUDY/TABLE, or the path of a table or figure. Either may start with variants/NAME.
func (a *app) target(typed string) (run workspace.Outputs, study, table string) {
	run, below := workspace.SplitOutputs(filepath.ToSlash(filepath.Clean(typed)))
	below = strings.TrimPrefix(strings.TrimPrefix(below, workspace.Tables+"/"), workspace.Figures+"/")
	study, table, _ = strings.Cut(below, "/")
	if alone := strings.TrimSuffix(study, path.Ext(study)); table == "" && compare.IsTable(alone) {
		return workspace.Outputs{}, workspace.Comparison, alone
	}
	return cmp.Or(run, a.outputs()), study, table
}

func (a *app) export(e *trace.Explanation, refitter trace.Refitter, to workspace.Dir) error {
	files, err := e.Export(refitter)
	if err != nil {
		return err
	}
	if held, _ := os.ReadDir(string(to)); len(held) > 0 {
		return fmt.Errorf("%s is not empty, and an export overwrites nothing; name a new folder", to)
	}
	if err := workspace.WriteAll(to, "", files); err != nil {
		return err
	}
	a.log.Printf("wrote %s to %s", strings.Join(slices.Sorted(maps.Keys(files)), ", "), to)
	return nil
}

func (a *app) showCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:     "show CALL",
		Short:   "Print one call in its conversation",
		Example: "  trolley show 6f2e6ba1",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			call, err := trace.FindCall(a.dir, a.studyNames(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(c.OutOrStdout(), call)
			}
			_, err = io.WriteString(c.OutOrStdout(), call.Text())
			return err
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print the whole record as JSON")
	return c
}
