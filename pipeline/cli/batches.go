package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/generate/batches"
	"trolley/internal/generate/limit"
	"trolley/pipeline/study"
)

func (a *app) cancelCommand() *cobra.Command {
	return a.studyCommand("cancel", "Cancel the pending batches, and keep the replies that they have finished", "cancel pain",
		func(_ *cobra.Command, r *engine.Engine, s study.Study) error {
			desk := batches.Desk{
				Store:   batches.Store{Dir: r.Dir, Study: s.Name},
				Ledger:  limit.NewLedger(r.Dir, nil),
				Entries: r.Params.AllModels(s.Name),
				Poll:    time.Duration(r.Params.Batches.PollSeconds * float64(time.Second)),
				Notef:   func(format string, args ...any) { a.log.Printf("%s: %s", s.Name, fmt.Sprintf(format, args...)) },
			}
			if pending, err := desk.Pending(); err != nil {
				return err
			} else if len(pending) == 0 {
				desk.Notef("no batch is pending")
			}
			ctx, done := a.interruptible()
			defer done()
			return errors.Join(desk.Cancel(ctx), desk.Ledger.Close())
		})
}

func printBatches(out io.Writer, r *engine.Engine, name string) error {
	sentences, err := batches.Store{Dir: r.Dir, Study: name}.Describe()
	for _, sentence := range sentences {
		printLine(out, name, "batches", sentence)
	}
	return err
}
