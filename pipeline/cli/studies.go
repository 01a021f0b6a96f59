package cli

import (
	"fmt"
	"slices"
	"strings"

	"trolley/internal/yamlstudy"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// studies returns the compiled studies, and those that the workspace describes in a study.yaml.
func (a *app) studies() []study.Study {
	return slices.Concat(a.Studies, yamlstudy.Find(a.dir, namesOf(a.Studies)))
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
