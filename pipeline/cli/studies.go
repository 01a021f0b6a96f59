package cli

import (
	"fmt"
	"slices"
	"strings"

	"trolley/internal/engine/frozen"
	"trolley/internal/yamlstudy"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// studies returns the compiled studies, and those that the workspace describes in a study.yaml.
// The run of a frozen plan also has the plan's experiments, whatever has become of their folders.
func (a *app) studies() []study.Study {
	known := slices.Concat(a.Studies, a.frozenExperiments())
	return slices.Concat(known, yamlstudy.Find(a.dir, namesOf(known)))
}

func (a *app) frozenExperiments() (experiments []study.Study) {
	name := frozen.Of(a.dir, a.outputs())
	if name == "" {
		return nil
	}
	// thaw reports a plan that cannot be read.
	plan, err := frozen.Read(a.dir, name)
	if err != nil {
		return nil
	}
	data, _ := a.dir.Read(name.Params())
	sections := params.FrozenSections(data)
	for _, s := range plan.Studies {
		if !slices.Contains(namesOf(a.Studies), s.Name) {
			experiments = append(experiments, yamlstudy.Described(s.Name, name.Params(), sections[s.Name]))
		}
	}
	return experiments
}

func (a *app) studyNames() []string { return namesOf(a.studies()) }

func namesOf(studies []study.Study) []string {
	return lists.Map(studies, func(s study.Study) string { return s.Name })
}

// named returns the named studies, or all of them.
func (a *app) named(names []string) ([]study.Study, error) {
	all := a.studies()
	for _, name := range names {
		if known := namesOf(all); !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown study %q; did you mean %q?", name, words.Nearest(name, known))
		}
	}
	return slices.DeleteFunc(all, func(s study.Study) bool { return len(names) > 0 && !slices.Contains(names, s.Name) }), nil
}

// choose is named, for the studies that have sound parameters.
func (a *app) choose(names []string, p *params.Params) ([]study.Study, error) {
	chosen, err := a.named(names)
	if err != nil {
		return nil, err
	}
	for _, s := range chosen {
		if err := p.Fault(s.Name); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		if p.Section(name) == nil {
			return nil, fmt.Errorf("%s has no section %s; copy it, and %s, from a workspace made by `trolley init DIR`",
				workspace.ParamsFile, name, workspace.Raw(name, ""))
		}
	}
	chosen = slices.DeleteFunc(chosen, func(s study.Study) bool { return p.Section(s.Name) == nil })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%s has a section for no study; add one of %s", workspace.ParamsFile, strings.Join(a.studyNames(), ", "))
	}
	return chosen, nil
}
