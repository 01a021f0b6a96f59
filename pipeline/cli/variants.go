package cli

import (
	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// outputs returns the place of the run that --variant names.
func (a *app) outputs() workspace.Outputs { return workspace.OutputsOf(a.overrides.Variant) }

// allRuns returns the main run, and each variant that has a folder of outputs.
func (a *app) allRuns() []workspace.Outputs {
	runs := []workspace.Outputs{{}}
	for _, name := range a.dir.Folders(workspace.Variants) {
		if name != workspace.MainRun {
			runs = append(runs, workspace.OutputsOf(name))
		}
	}
	return runs
}

func variantNames(p *params.Params) []string {
	return lists.Map(p.Variants, func(v params.Variant) string { return v.Name })
}

// variant returns the one that --variant names. That of the main run covers every study.
func (a *app) variant(p *params.Params) params.Variant {
	return lo.FindOrElse(p.Variants, params.Variant{}, func(v params.Variant) bool { return v.Name == a.outputs().Variant() })
}

// chooseInVariant is choose, for the studies that the variant runs. To name another
// is no error, since `make all VARIANT=NAME` names each study in turn.
func (a *app) chooseInVariant(names []string, p *params.Params) ([]study.Study, error) {
	variant := a.variant(p)
	if _, err := a.named(names); err != nil {
		return nil, err
	}
	var covered []string
	for _, name := range names {
		if variant.Covers(name) {
			covered = append(covered, name)
		} else {
			a.log.Printf("%s: skipped, since the variant %s names other studies", name, variant.Name)
		}
	}
	if len(names) > 0 && len(covered) == 0 {
		return nil, nil
	}
	chosen, err := a.choose(covered, p)
	chosen = lists.Filter(chosen, func(s study.Study) bool { return variant.Covers(s.Name) })
	if err == nil && len(chosen) == 0 {
		a.log.Printf("the variant %s names only studies that %s has no section for", variant.Name, workspace.ParamsFile)
	}
	return chosen, err
}
