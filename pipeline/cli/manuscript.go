package cli

import (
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
		RunE: func(c *cobra.Command, names []string) error {
			runs, err := a.audited(names)
			if err != nil {
				return err
			}
			return manuscript.Write(manuscript.Request{Run: runs[0], Wanted: a.outputs(), Known: a.Studies, Version: c.Root().Version})
		},
	}
}

// authors returns the named authors, or else the manuscript's.
func (a *app) authors(names []string) ([]audit.Author, error) {
	if len(names) == 0 {
		return manuscript.Authors(a.dir)
	}
	return lists.Map(names, func(name string) audit.Author { return audit.Author{Name: name} }), nil
}
