package frozen

import (
	"fmt"
	"maps"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An Adherence says how one study's run differs from one plan.
type Adherence struct {
	Plan        *Plan
	Frozen      *Study
	Differences []stage.Difference
}

// Adherences holds, by study, an Adherence for each plan that covers it. It is nil in a workspace without a plan.
type Adherences map[string][]Adherence

// Compare holds what some studies' stages last read against every plan.
func Compare(dir workspace.Dir, outputs workspace.Outputs, studies []string) (Adherences, error) {
	plans, err := All(dir)
	if len(plans) == 0 {
		return nil, err
	}
	all := Adherences{}
	for _, study := range studies {
		records, err := stage.Context{Dir: dir, Outputs: outputs}.Records(study)
		if err != nil {
			return nil, err
		}
		ran := stage.RecipeOf(records[stage.Analyze], records[stage.Generate], records[stage.Ingest], records[stage.Render])
		all[study] = nil
		for _, plan := range plans {
			if planned := plan.Study(study); planned != nil {
				all[study] = append(all[study], Adherence{plan, planned, ran.Since(planned.Recipe)})
			}
		}
	}
	return all, nil
}

// A deviation is a row of deviations.csv.
type deviation struct {
	Plan   string `col:"plan"`
	Study  string `col:"study"`
	Kind   string `col:"kind"`
	Name   string `col:"name"`
	Frozen string `col:"frozen"`
	Now    string `col:"now"`
}

// CSV returns tables/deviations.csv. A study that no plan covers is a deviation too.
func (all Adherences) CSV() ([]byte, error) {
	var rows []deviation
	for _, study := range slices.Sorted(maps.Keys(all)) {
		if len(all[study]) == 0 {
			rows = append(rows, deviation{Study: study, Kind: "study", Name: study, Frozen: "in no plan", Now: "run"})
		}
		for _, adherence := range all[study] {
			for _, d := range adherence.Differences {
				rows = append(rows, deviation{string(adherence.Plan.Name), study, d.Kind, d.Name, d.Was, d.Is})
			}
		}
	}
	return tabular.FromStructs(rows).CSV()
}

// Foreknowledge says in a sentence which of the study's data existed when it was frozen.
func (s *Study) Foreknowledge() string {
	if s.Imported {
		return "The data were imported before the plan was frozen."
	}
	var recorded, toMake int
	isReal := false
	for _, calls := range s.Calls {
		if !calls.Simulated {
			isReal = true
			recorded += calls.Recorded
			toMake += calls.Most
		}
	}
	var sentence string
	switch {
	case !isReal:
		sentence = "The plan is for simulated models only."
	case recorded == 0:
		sentence = "None of the design's calls was recorded when the plan was frozen."
	case toMake == 0:
		sentence = fmt.Sprintf("All %d of the design's calls were already recorded when the plan was frozen.", recorded)
	default:
		sentence = fmt.Sprintf("When the plan was frozen, %d of the design's calls were already recorded, and up to %d were still to make.", recorded, toMake)
	}
	if others := s.Journal - recorded; others > 0 {
		sentence += fmt.Sprintf(" The study's journal held %s of real models, from other designs.", words.Count(others, "further call"))
	}
	return sentence
}
