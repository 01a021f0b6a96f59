package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine"
	"trolley/internal/engine/stage"
	"trolley/internal/generate/forecast"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// catchUp makes the variants' stale results again, where that costs no call. It returns those that are still behind.
func (a *app) catchUp(ctx context.Context, main *engine.Engine, variants []string, studies []study.Study) (behind []compare.Behind, err error) {
	for _, s := range studies {
		if !compare.HasResults(a.dir, main.Outputs, s.Name) || main.Params.Section(s.Name) == nil {
			continue
		}
		// If main is stale, it ran under other options than these, and so a variant cannot be made to match it.
		whyMainIsStale, err := whyStale(main, s)
		if err != nil {
			return nil, err
		}
		for _, name := range variants {
			if !compare.HasResults(a.dir, workspace.OutputsOf(name), s.Name) {
				continue
			}
			why, err := a.inRun(name).renewOrCheck(ctx, s.Name, whyMainIsStale == "")
			if err != nil {
				return nil, err
			}
			if why != "" {
				behind = append(behind, compare.Behind{Study: s.Name, Variant: name, Why: why})
			}
		}
	}
	return behind, nil
}

// whyStale returns the first reason for which a study's results are stale, or "".
func whyStale(r *engine.Engine, s study.Study) (string, error) {
	reasons, err := r.Stale(s.ForEngine())
	for _, name := range []string{stage.Ingest, stage.Generate, stage.Analyze} {
		if len(reasons[name]) > 0 {
			return reasons[name][0], err
		}
	}
	return "", err
}

// renewOrCheck says why this variant's results of a study cannot be compared with main's, or "" if they now can.
func (a *app) renewOrCheck(ctx context.Context, name string, mayRenew bool) (string, error) {
	a.offline = true
	r, studies, err := a.open([]string{name})
	if err != nil {
		return fmt.Sprintf("it can no longer be run (%v)", err), nil
	}
	own, main, err := a.recipes(r.Outputs, name)
	if err != nil {
		return "", err
	}
	// Results of other models are not replaced unasked.
	isOfOtherModels := func(d stage.Difference) bool {
		return strings.HasSuffix(d.Name, ".models_under_study") && !a.variant(r.Params).Sets(d.Name)
	}
	if !mayRenew || r.Frozen == "" && slices.ContainsFunc(own.Since(main), isOfOtherModels) {
		return a.whyBehindMain(r, own, main)
	}
	why, err := whyStale(r, studies[0])
	if why == "" || err != nil {
		return why, err
	}
	plan, err := r.Plan(ctx, studies[0].ForEngine())
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(plan.Models, func(e forecast.Estimate) bool { return !e.Model.Simulated() && e.High.Calls > 0 }) {
		return why + ", and it needs new calls", nil
	}
	a.log.Printf("%s: renewing the variant %s, since %s", name, r.Outputs.Variant(), why)
	return "", r.Run(ctx, studies[0].ForEngine(), stage.Render, true)
}

// recipes returns what a study's results were made from, in a variant and in the main run.
func (a *app) recipes(variant workspace.Outputs, study string) (own, main stage.Recipe, err error) {
	recipeOf := func(outputs workspace.Outputs) (stage.Recipe, error) {
		records, err := stage.Context{Dir: a.dir, Outputs: outputs}.Records(study)
		return stage.RecipeOf(records[stage.Analyze], records[stage.Generate], records[stage.Ingest]), err
	}
	own, err1 := recipeOf(variant)
	main, err2 := recipeOf(workspace.Outputs{})
	return own, main, cmp.Or(err1, err2)
}

// whyBehindMain goes by what the two runs recorded. They may differ only in what the variant sets.
func (a *app) whyBehindMain(r *engine.Engine, own, main stage.Recipe) (string, error) {
	for _, d := range own.Since(main) {
		switch {
		case d.Kind == stage.OfProgram:
			return "another build of trolley made it than made main", nil
		case r.Frozen != "": // a plan keeps its own parameters and files
		case d.Kind == stage.OfParameter && !a.variant(r.Params).Sets(d.Name):
			return "it differs from main in " + d.Name + ", which it does not set", nil
		case d.Kind == stage.OfFile && d.Was != "" && d.Is != "":
			return "it read another version of " + d.Name + " than main did", nil
		}
	}
	for _, file := range slices.Sorted(maps.Keys(own.Files)) {
		now, err := a.dir.Hash(r.Locate(file))
		if isOnlyItsOwn := main.Files[file] == ""; err != nil || isOnlyItsOwn && now != own.Files[file] {
			return file + " has changed since it ran", err
		}
	}
	return "", nil
}
