package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"trolley/internal/engine"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/power"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// effectsFrom returns the settings that plant the effects which `power --from` names.
func (a *app) effectsFrom(ctx context.Context, r *engine.Engine, s study.Study, from string, runs int, habits []string) ([]string, error) {
	if s.Effects == nil {
		return nil, fmt.Errorf("%s does not say which parameters plant its effects; set the field Effects of its Study, or leave out --from", s.Name)
	}
	find := publishedTargets
	if from == "observed" {
		find = a.observedTargets
	}
	targets, file, err := find(r.Dir, s, r.Params.Section(s.Name))
	if err != nil {
		return nil, err
	}
	if only := r.Params.OnlyClaims; len(only) > 0 {
		targets = lists.Filter(targets, func(t power.Target) bool { return slices.Contains(only, t.Claim) })
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s has none of the effects that can be planted; set them under %s.sim, and leave out --from", file, s.Name)
	}
	// A run that stops early overstates its effect, so the effects are tuned on the whole design.
	fixed := *a
	fixed.adaptive, fixed.overrides.Set = false, append(slices.Clip(a.overrides.Set), "adaptive=false")
	simulate := func(settings []string) (power.Simulation, error) {
		return fixed.simulation(s, slices.Concat(habits, settings))
	}
	settings, warnings, err := power.Plant(ctx, targets, simulate, r.Params.Seed, runs)
	for _, warning := range warnings {
		a.log.Printf("%s: warning: %s", s.Name, warning)
	}
	return settings, err
}

func publishedTargets(dir workspace.Dir, s study.Study, section any) (targets []power.Target, file string, err error) {
	file = workspace.Raw(s.Name, "published.csv")
	data, err := dir.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		if targets = power.PublishedTargets(s.Effects(section, nil)); len(targets) > 0 { // a study.yaml gives them with its claims
			return targets, file, nil
		}
		return nil, file, fmt.Errorf("%s does not exist; restore it, give a claim of study.yaml a published value, or leave out --from", file)
	} else if err != nil {
		return nil, file, err
	}
	paper, err := tabular.Load[claims.Figure](file, data, nil)
	return power.PublishedTargets(s.Effects(section, paper)), file, err
}

func (a *app) observedTargets(dir workspace.Dir, s study.Study, section any) (targets []power.Target, file string, err error) {
	file = a.outputs().Of(s.Name).Results("claims.parquet")
	table, err := workspace.ReadAs(dir, file, result.ReadParquet)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, file, fmt.Errorf("%s has no results to take the effects from; run `trolley run %[1]s` first", s.Name)
	} else if err != nil {
		return nil, file, fmt.Errorf("%s: %w; `trolley run %s` makes it again", file, err, s.Name)
	}
	if table.Source == lineage.Simulated {
		a.log.Printf("%s: warning: the observed effects are those of simulated models", s.Name)
	}
	return power.ObservedTargets(s.Effects(section, nil), table), file, nil
}
