package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine"
	"trolley/internal/engine/frozen"
	"trolley/internal/engine/stage"
	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

func (a *app) compareCommand() *cobra.Command {
	var only []string
	c := &cobra.Command{
		Use:               "compare [NAME…]",
		Short:             "Hold each claim in the variants against the main run; calls no model",
		Example:           "  trolley compare\n  trolley compare main reversed --study deliberation",
		ValidArgsFunction: a.completeVariants,
		RunE: func(c *cobra.Command, names []string) error {
			return a.compare(c, names, only)
		},
	}
	c.Flags().StringArrayVar(&only, "study", nil, "compare only the study `NAME` (repeatable)")
	return c
}

func (a *app) robustnessCommand() *cobra.Command {
	var only []string
	c := &cobra.Command{
		Use:               "robustness [NAME…]",
		Short:             "Make the main run and the variants, and compare them",
		Example:           "  trolley robustness --study pain\n  trolley robustness reversed --model ollama/llama3.2",
		ValidArgsFunction: a.completeVariants,
		RunE: func(c *cobra.Command, names []string) error {
			return a.robustness(c, names, only)
		},
	}
	c.Flags().StringArrayVar(&only, "study", nil, "run only the study `NAME` (repeatable)")
	a.spendingFlags(c)
	a.missingFlag(c)
	return c
}

// namedVariants checks the names of runs, including the one from --variant, and leaves out the main run.
func (a *app) namedVariants(names []string) (variants []string, err error) {
	for _, name := range append(slices.Clip(names), a.outputs().Run()) {
		if err := workspace.CheckRunName(name); err != nil {
			return nil, err
		}
		if name != workspace.MainRun {
			lists.Include(&variants, name)
		}
	}
	return variants, nil
}

// inRun returns the command line as it would be with --variant NAME.
func (a *app) inRun(name string) *app {
	other := *a
	other.overrides.Variant = name
	return &other
}

// A job is what robustness makes of one run.
type job struct {
	app     *app
	runner  *engine.Engine
	studies []study.Study
}

// robustness opens every run first, so that a mistake in the last stops it before anything is spent.
func (a *app) robustness(c *cobra.Command, names, only []string) error {
	variants, err := a.namedVariants(names)
	if err != nil {
		return err
	}
	main := job{app: a.inRun(workspace.MainRun)}
	if main.runner, main.studies, err = main.app.open(only); err != nil {
		return err
	}
	if len(variants) == 0 {
		variants = variantNames(main.runner.Params)
	}
	var jobs []job
	var varied []string
	for _, name := range variants {
		j := job{app: a.inRun(name)}
		if j.runner, j.studies, err = j.app.open(nil); err != nil {
			return err
		}
		j.studies = lists.Filter(j.studies, func(s study.Study) bool {
			return j.app.variant(j.runner.Params).Covers(s.Name) && slices.Contains(namesOf(main.studies), s.Name)
		})
		if len(j.studies) > 0 {
			jobs = append(jobs, j)
			varied = append(varied, namesOf(j.studies)...)
		}
	}
	if len(jobs) == 0 {
		return fmt.Errorf("%s has no variant of these studies; add one under `variants:`, or copy those of a workspace made by `trolley init DIR`", workspace.ParamsFile)
	}
	main.studies = lists.Filter(main.studies, func(s study.Study) bool { return slices.Contains(varied, s.Name) })
	if err := a.removeLeftovers(); err != nil {
		return err
	}
	var ran []string
	for _, j := range append([]job{main}, jobs...) {
		ran = append(ran, j.app.outputs().Run())
		a.log.Printf("== %s", j.app.outputs().Run())
		if err := j.app.runStages(c, j.runner, j.studies, stage.Render, true, ask.Shard{}); err != nil {
			return fmt.Errorf("in the run %s: %w", j.app.outputs().Run(), err)
		}
	}
	return a.compare(c, ran, only)
}

func (a *app) compare(c *cobra.Command, names, only []string) error {
	studies, err := a.named(only)
	if err != nil {
		return err
	}
	main, err := a.inRun(workspace.MainRun).load()
	if err != nil {
		return err
	}
	request := compare.Request{
		Studies: lists.Map(studies, func(s study.Study) compare.Study { return compare.Study{Name: s.Name, Title: s.Title} }),
	}
	if request.Variants, err = a.variantsToCompare(names, studies, main.Params); err != nil {
		return err
	}
	if request.Behind, err = a.catchUp(c.Context(), main, request.Variants, studies); err != nil {
		return err
	}
	comparison, err := compare.Make(a.dir, request)
	if err != nil {
		return err
	}
	if err := comparison.Write(a.dir, main.Program); err != nil {
		return err
	}
	for _, warning := range comparison.Warnings {
		a.log.Printf("warning: %s", warning)
	}
	_, err = io.WriteString(c.OutOrStdout(), comparison.Text())
	a.log.Printf("wrote tables/comparison.csv, tables/robustness.csv, figures/comparison/ and %s", workspace.Outputs{}.ComparisonPage())
	if err := errors.Join(err, engine.WriteJoint(a.dir, workspace.Outputs{})); err != nil {
		return err
	}
	return a.renewManuscripts(c)
}

// variantsToCompare returns those named, or else all of params.yaml and the frozen plans that have been run.
func (a *app) variantsToCompare(names []string, studies []study.Study, p *params.Params) ([]string, error) {
	hasRun := func(variant string) bool {
		return slices.ContainsFunc(studies, func(s study.Study) bool { return compare.HasResults(a.dir, workspace.OutputsOf(variant), s.Name) })
	}
	variants, err := a.namedVariants(names)
	if err != nil || len(variants) > 0 {
		for _, name := range variants {
			if !hasRun(name) {
				return nil, fmt.Errorf("the variant %s has no results to compare; check its name, or run `trolley run --variant %[1]s`", name)
			}
		}
		return variants, err
	}
	for _, v := range p.Variants {
		variants = append(variants, v.Name)
		a.warnOfMissing(v, studies, p)
	}
	plans := lists.Filter(frozen.Names(a.dir), func(name string) bool { return hasRun(name) && !slices.Contains(variants, name) })
	return append(variants, plans...), nil
}

// warnOfMissing keeps a variant that was never run from dropping out of the count unseen.
func (a *app) warnOfMissing(v params.Variant, studies []study.Study, p *params.Params) {
	for _, s := range studies {
		expected := v.Covers(s.Name) && p.Section(s.Name) != nil && compare.HasResults(a.dir, workspace.Outputs{}, s.Name)
		if outputs := workspace.OutputsOf(v.Name); expected && !compare.HasResults(a.dir, outputs, s.Name) {
			a.log.Printf("warning: %s: %s has not been run, and is not counted; run `%s`", s.Name, v.Name, outputs.Of(s.Name).Command("run"))
		}
	}
}
