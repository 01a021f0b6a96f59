package manuscript

import (
	"slices"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine/frozen"
	"trolley/internal/review/audit"
	"trolley/internal/review/trace"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// A runsAccount says how the run stands to the frozen plans and to the variants.
type runsAccount struct {
	Plans      frozen.Adherences // by study
	Robustness *result.Table     // nil without a comparison that is up to date
}

func readRuns(run audit.Run) (r runsAccount, err error) {
	names := lists.Map(run.Studies, func(s study.Study) string { return s.Name })
	if r.Plans, err = frozen.Compare(run.Dir, run.Outputs, names); err != nil {
		return r, err
	}
	state, err := compare.StateOf(run.Dir, run.Outputs)
	if err != nil || !state.Exists {
		return r, err
	}
	if state.Outdated {
		run.Log.Printf("left out the comparison of variants, which is out of date; `trolley compare` renews it")
		return r, nil
	}
	outputs, err := trace.Open(run.Dir, workspace.Outputs{}, workspace.Comparison)
	if err != nil {
		return r, err
	}
	if r.Robustness, err = outputs.Result("robustness"); err != nil {
		return r, err
	}
	r.Robustness.Rows = lists.Filter(r.Robustness.Rows, func(row *result.Row) bool { return slices.Contains(names, row.Text("study")) })
	return r, nil
}
