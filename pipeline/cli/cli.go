// Package cli is the command line. Results go to standard output, and progress
// and messages to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/samber/lo"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/engine/frozen"
	"trolley/internal/progress"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A Program is what main.go puts together.
type Program struct {
	Studies []study.Study
	Starter fs.FS // params.yaml and data/raw/<study>, for new workspaces
	Code    fs.FS // the program's own source; with trolley's and the studies', its hash tells when outputs are stale
}

// app holds the flags that all commands share.
type app struct {
	Program
	log              *progress.Log
	dir              workspace.Dir
	overrides        params.Overrides
	offline, reparse bool
	withoutMissing   bool
	batch, adaptive  bool
	claims           []string
	spendingCap      *string // as typed after --cap; nil without that flag
}

// assignments returns the values of --set, and then the values of the flags that
// set a parameter. Such a flag wins over --set, in whichever order they were typed.
func (a *app) assignments() []string {
	all := a.withStopping().Set
	if a.spendingCap != nil {
		all = append(all, "spending_cap="+strings.TrimPrefix(*a.spendingCap, "$"))
	}
	if a.offline {
		all = append(all, "offline=true")
	}
	if a.reparse {
		all = append(all, "reparse=true")
	}
	if a.batch {
		all = append(all, "batch=true")
	}
	if a.withoutMissing {
		all = append(all, "without_missing=true")
	}
	return all
}

// Main runs a command and returns its exit status.
func (p Program) Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	memoryLimited.Do(limitMemory)
	p.Studies = lists.Map(p.Studies, study.Study.WithMethods)
	a := &app{Program: p, log: progress.New(stderr)}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		a.log.Printf("trolley: %v", err)
		return 1
	}
	return 0
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "trolley",
		Short:         "Reproducible experiments on the moral behaviour of language models",
		Long:          "trolley runs experiments on the moral behaviour of language models, and turns\nthe replies into figures and tables.\n\nStudies: " + strings.Join(namesOf(a.Studies), ", "),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, c.CommandPath())
	})
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if a.overrides.Variant == "" {
			return nil
		}
		return workspace.CheckRunName(a.overrides.Variant)
	}
	flags := root.PersistentFlags()
	flags.StringVarP((*string)(&a.dir), "directory", "C", ".", "use the workspace in `DIR`")
	flags.StringVar(&a.overrides.Preset, "preset", "", "lay the preset `NAME` over params.yaml")
	flags.StringVar(&a.overrides.Variant, "variant", "", "lay the variant `NAME` over the preset, with its outputs in variants/NAME")
	flags.StringArrayVar(&a.overrides.Models, "model", nil, "study `PROVIDER/NAME` in place of the listed models (repeatable)")
	flags.StringArrayVar(&a.overrides.Judges, "judge", nil, "use `PROVIDER/NAME` as judge (repeatable)")
	flags.StringArrayVar(&a.overrides.Set, "set", nil, "override a parameter, as `KEY=VALUE` (repeatable)")
	flags.BoolVar(&a.offline, "offline", false, "call no model but sim")
	flags.BoolVar(&a.batch, "batch", false, "send calls in the providers' batches, at half the price")
	flags.BoolVar(&a.adaptive, "adaptive", false, "buy the design in a few looks, and stop once the claims are decided")
	flags.StringArrayVar(&a.claims, "claim", nil, "buy only the calls that the claim `NAME` needs (repeatable)")
	flags.BoolVar(&a.reparse, "reparse", false, "read recorded replies with today's parsers")
	root.AddCommand(a.stageCommands()...)
	root.AddCommand(a.toolCommands()...)
	root.AddCommand(a.initCommand(), a.newCommand(), a.schemaCommand(), a.statusCommand(), a.fetchCommand(), a.importCommand(), parseCommand(), statsCommand())
	root.AddCommand(a.explainCommand(), a.showCommand(), a.verifyCommand(), a.repairCommand(), a.cleanCommand(), a.archiveCommand())
	root.AddCommand(a.robustnessCommand(), a.compareCommand(), a.freezeCommand(), a.manuscriptCommand())
	a.fitShell(root)
	return root
}

// open loads the workspace, and returns the named studies. With no names, it
// returns all that have a section of params.yaml, or a study.yaml.
func (a *app) open(names []string) (*engine.Engine, []study.Study, error) {
	runner, err := a.load()
	if err != nil {
		return nil, nil, err
	}
	chosen, err := a.choose(names, runner.Params)
	return runner, chosen, err
}

// load reads the workspace's parameters.
func (a *app) load() (*engine.Engine, error) {
	file := a.dir.Path(workspace.ParamsFile)
	data, err := params.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notAWorkspace(file)
	} else if err != nil {
		return nil, err
	}
	overrides, plan := a.overrides, frozen.Of(a.dir, a.outputs())
	overrides.Set = a.assignments()
	overrides.Checks = lo.Associate(a.Studies, func(s study.Study) (string, func(any) error) { return s.Name, s.Check })
	overrides.Variant = words.Either(plan == "", a.outputs().Variant(), "")
	p, err := params.Load(file, data, a.sections(), overrides)
	if err == nil && plan != "" {
		p, err = a.thaw(plan, p, overrides)
	}
	if err != nil {
		return nil, err
	}
	program, err := a.hash()
	if err != nil {
		return nil, err
	}
	runner, err := engine.New(a.dir, program, p, a.log)
	runner.Outputs, runner.Frozen = a.outputs(), plan
	return runner, err
}

func notAWorkspace(paramsFile string) error {
	return fmt.Errorf("%s does not exist; make a workspace with `trolley init DIR`, and name it with -C DIR", paramsFile)
}

// sections returns each study's parameters, at their defaults.
func (a *app) sections() map[string]any {
	return lo.Associate(a.studies(), func(s study.Study) (string, any) { return s.Name, s.Params() })
}

// interruptible returns a context that ends at the first Ctrl-C. The second has
// its usual effect.
func (a *app) interruptible() (context.Context, func()) {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	cancelNotice := context.AfterFunc(ctx, func() {
		restore()
		a.log.Printf("finishing the calls in flight; interrupt again to quit at once")
	})
	return ctx, func() {
		cancelNotice()
		restore()
	}
}

// arguments checks the number of a command's arguments; most < 0 is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("usage: %s", c.UseLine())
		}
		return nil
	}
}

// group returns a command that only holds others, and fails without one.
func group(name, short string, children ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: name, Short: short, RunE: func(c *cobra.Command, _ []string) error {
		return fmt.Errorf("usage: %s %s FILE", c.CommandPath(), strings.Join(lists.Map(c.Commands(), (*cobra.Command).Name), "|"))
	}}
	c.AddCommand(children...)
	return c
}
