package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/generate/preflight"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

func (a *app) clusterCommand() *cobra.Command {
	var chain slurmChain
	var dryRun bool
	c := a.studiesCommand("cluster", "Submit a run to Slurm, in shards",
		"cluster --preset paper --shards 16 --server serve.sh --sbatch=--gpus=1",
		func(c *cobra.Command, r *engine.Engine, studies []study.Study) error {
			if err := a.locate(&chain); err != nil {
				return err
			}
			p, err := preflight.NewPlan(c.Context(), r, studies)
			if err != nil {
				return err
			}
			chain.Steps, chain.Arguments = p.Steps, a.repeatArguments(studies)
			// A job cannot ask the user, so consent is asked for here and passed on as --yes.
			if p.Paid && p.Cap == nil && !r.Params.Offline {
				if yes, _ := c.Flags().GetBool("yes"); !yes && !dryRun {
					if err := a.confirm(c.Context(), c, p); err != nil {
						return err
					}
				}
				chain.Arguments = append(chain.Arguments, "--yes")
			}
			for _, warning := range p.Warnings {
				a.log.Printf("warning: %s", warning)
			}
			if p.Paid && p.Unused > 0 && !dryRun {
				if err := a.confirmUnused(c.Context(), c, r); err != nil {
					return err
				}
			}
			if dryRun {
				for _, job := range chain.Jobs() {
					fmt.Fprintf(c.OutOrStdout(), "# sbatch %s\n%s\n", words.ForShell(job.Options...), job.Script)
				}
				return nil
			}
			return a.submit(c, chain)
		})
	flags := c.Flags()
	flags.IntVar(&chain.Shards, "shards", 4, "divide each step into `N` tasks")
	flags.StringVar(&chain.Server, "server", "", "source the shell `FILE` in each task first, to start a model server")
	flags.StringArrayVar(&chain.Options, "sbatch", nil, "give sbatch this `OPTION` for every job, but no GPUs to the analysis (repeatable)")
	flags.StringArrayVar(&chain.AnalysisOptions, "sbatch-analysis", nil, "give sbatch this `OPTION` for the analysis job (repeatable)")
	flags.BoolVar(&dryRun, "dry-run", false, "print the jobs, and submit none")
	a.spendingFlags(c)
	a.missingFlag(c)
	return c
}

// locate checks the chain's flags, and gives it the paths that a node needs.
func (a *app) locate(chain *slurmChain) (err error) {
	if chain.Shards < 1 {
		return errors.New("--shards must be at least 1")
	}
	if chain.Server != "" {
		if _, err := os.ReadFile(chain.Server); err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		if chain.Server, err = filepath.Abs(chain.Server); err != nil {
			return err
		}
	}
	if chain.Workspace, err = filepath.Abs(string(a.dir)); err != nil {
		return err
	}
	chain.Logs = workspace.Dir(chain.Workspace).Path(a.outputs().Path(workspace.DerivedFolder, "cluster"))
	chain.Program, err = os.Executable()
	return err
}

// repeatArguments returns the arguments that give another process the same parameters.
func (a *app) repeatArguments(studies []study.Study) []string {
	args := namesOf(studies)
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, flag+"="+value)
			}
		}
	}
	add("--preset", a.overrides.Preset)
	add("--variant", a.outputs().Variant())
	add("--model", a.overrides.Models...)
	add("--judge", a.overrides.Judges...)
	add("--set", a.assignments()...)
	return args
}

func (a *app) submit(c *cobra.Command, chain slurmChain) error {
	ids, err := chain.Submit()
	if err != nil {
		return err
	}
	for i, job := range chain.Jobs() {
		fmt.Fprintln(c.OutOrStdout(), ids[i], job.Name)
	}
	a.log.Printf("logs go to %s; `scancel %s` stops the run, and the same command goes on with it", chain.Logs, strings.Join(ids, " "))
	return nil
}
