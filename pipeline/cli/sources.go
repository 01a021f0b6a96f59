package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/pipeline/fetch"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

func (a *app) fetchCommand() *cobra.Command {
	return a.studyCommand("fetch", "Download the published instruments", "fetch deliberation", func(c *cobra.Command, r *engine.Engine, s study.Study) error {
		var files []fetch.File
		if s.Downloads != nil {
			files = s.Downloads(r.Params.Section(s.Name))
		}
		if len(files) == 0 {
			a.log.Printf("%s: nothing to download", s.Name)
			return nil
		}
		if r.Params.Offline {
			return errors.New("cannot download while offline; leave out --offline")
		}
		for _, f := range files {
			downloaded, err := fetch.Get(c.Context(), r.Dir, s.Name, f)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			a.log.Printf("%s: %s %s", s.Name, words.Either(downloaded, "downloaded", "already have"), workspace.Fetched(s.Name, f.Name))
		}
		return nil
	})
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "import STUDY FILE…",
		Short:   "Keep your own observation tables or annotations",
		Example: "  trolley import deliberation ratings.csv",
		Args:    arguments(2, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			runner, studies, err := a.open(args[:1])
			if err != nil {
				return err
			}
			return runner.Import(studies[0].ForEngine(), args[1:])
		},
	}
}
