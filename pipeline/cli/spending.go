package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"trolley/internal/engine"
	"trolley/internal/generate/limit"
	"trolley/internal/generate/preflight"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

func (a *app) spendingCommand() *cobra.Command {
	var reset bool
	var add float64
	c := &cobra.Command{
		Use:     "spending",
		Short:   "Show what the cap has counted, or correct it",
		Example: "  trolley spending --reset",
		Args:    arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			if _, err := os.Stat(a.dir.Path(workspace.ParamsFile)); err != nil {
				return fmt.Errorf("%s is not a workspace, since it has no %s; name one with -C DIR", a.dir, workspace.ParamsFile)
			} else if !(add >= 0 && add <= mostAdded) {
				return fmt.Errorf("--add %v: give a sum from 0 to %d dollars; to lower the count, use --reset with it", add, mostAdded)
			}
			ledger := limit.NewLedger(a.dir, nil)
			if reset {
				if err := ledger.Reset(); err != nil {
					return err
				}
			}
			if add > 0 {
				if err := ledger.Add(add); err != nil {
					return err
				}
			}
			spent, err := ledger.Spent()
			if err == nil {
				fmt.Fprintf(c.OutOrStdout(), "this workspace has spent %s\n", limit.Dollars(spent))
			}
			return err
		},
	}
	c.Flags().BoolVar(&reset, "reset", false, "count from zero; pending batches still count")
	c.Flags().Float64Var(&add, "add", 0, "count `DOLLARS` that were spent unseen")
	return c
}

const mostAdded = 100_000_000

// spendingFlags adds the flags of a command that may make paid calls.
func (a *app) spendingFlags(c *cobra.Command) {
	c.Flags().BoolP("yes", "y", false, "make paid calls without a cap, and without asking")
	a.capFlag(c)
}

func (a *app) capFlag(c *cobra.Command) {
	c.Flags().Func("cap", "let the workspace spend at most `DOLLARS`, earlier runs included", func(dollars string) error {
		a.spendingCap = &dollars
		return nil
	})
}

func (a *app) missingFlag(c *cobra.Command) {
	c.Flags().BoolVar(&a.withoutMissing, "without-missing", false, "go on although recorded replies are missing or no longer match, and ask their calls again")
}

// confirmUnused asks a person at a terminal whether to leave recorded calls unused.
// Without a cap there is no need, since the run then asks before it spends at all.
func (a *app) confirmUnused(ctx context.Context, c *cobra.Command, r *engine.Engine) (err error) {
	if yes, _ := c.Flags().GetBool("yes"); yes || r.Params.SpendingCap == nil || !atTerminal(c) {
		return nil
	}
	a.log.Converse(func(out io.Writer) {
		fmt.Fprint(out, "Leave them unused, and pay for new calls? [y/N] ")
		if !agrees(ctx, c.InOrStdin()) {
			err = errors.New("nothing more was spent; undo the change, or add --yes")
		}
	})
	return err
}

func atTerminal(c *cobra.Command) bool {
	in, ok := c.InOrStdin().(*os.File)
	return ok && term.IsTerminal(int(in.Fd()))
}

// askBeforeSpending makes a run without a cap ask the user before its first paid
// call, showing the plan of these studies. A run that only replays never asks.
func (a *app) askBeforeSpending(c *cobra.Command, r *engine.Engine, studies []study.Study) {
	r.Consent = sync.OnceValue(func() error {
		if yes, _ := c.Flags().GetBool("yes"); yes {
			return nil
		}
		ctx, stop := signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		p, err := preflight.NewPlan(ctx, r, studies)
		if err != nil {
			return fmt.Errorf("cannot show what the run would cost (%w); %s", err, howToAllow)
		}
		return a.confirm(ctx, c, p)
	})
}

const howToAllow = "set a cap with --cap DOLLARS or spending_cap, or add --yes (for make: CAP=DOLLARS or YES=1)"

func (a *app) confirm(ctx context.Context, c *cobra.Command, p preflight.Plan) (err error) {
	a.log.Converse(func(out io.Writer) {
		if len(p.Rows) > 0 {
			_ = printPlan(out, p) // like any message
		}
		if !atTerminal(c) {
			err = errors.New("these calls cost money, and no spending cap is set; " + howToAllow)
			return
		}
		fmt.Fprint(out, "These calls cost money, and no spending cap is set. Go on? [y/N] ")
		if !agrees(ctx, c.InOrStdin()) {
			err = errors.New("nothing was spent; to go on, " + howToAllow)
		}
	})
	return err
}

func agrees(ctx context.Context, in io.Reader) bool {
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // a failed read counts as no
		answer <- line
	}()
	select {
	case line := <-answer:
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line)))
	case <-ctx.Done():
		return false
	}
}
