package audit

import (
	"maps"
	"path"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine/frozen"
	"trolley/internal/engine/stage"
	"trolley/pipeline/chart"
	"trolley/pipeline/workspace"
)

// VerifyPlans checks that each frozen plan is as it was frozen, and returns their names.
func (a Auditor) VerifyPlans(found Findings) ([]string, error) {
	plans, err := frozen.All(a.Dir)
	if err != nil {
		return nil, err
	}
	for _, plan := range plans {
		problems, err := plan.Altered(a.Dir)
		if err != nil {
			return nil, err
		}
		maps.Copy(found, problems)
	}
	return frozen.Names(a.Dir), nil
}

// checkComparison compares the comparison's files with its record, which is nil if there is no comparison, or it was withdrawn.
func (a Auditor) checkComparison(found Findings) (*stage.Record, compare.Request, error) {
	record, request, err := compare.Last(a.Dir)
	if record == nil || compare.IsWithdrawn(a.Dir, record) {
		return nil, request, err
	}
	for file, then := range record.Inputs {
		if now, err := a.Dir.Hash(file); err != nil || now != then {
			found.add(compare.RecordFile, "the results have changed since they were compared; run `trolley compare`")
		}
	}
	return record, request, a.match(record.Outputs, "has changed since compare wrote it", found)
}

// VerifyComparison makes the comparison of variants again from the runs' results, and
// returns how many files it compared. It is 0 if the workspace has no comparison.
func (a Auditor) VerifyComparison(found Findings) (int, error) {
	record, request, err := a.checkComparison(found)
	if record == nil || err != nil || len(found) > 0 {
		return 0, err
	}
	if record.Program != a.Program {
		a.Log.Printf("comparison: another build of trolley made it, so its files could be compared only with their recorded hashes")
		return len(record.Outputs), nil
	}
	comparison, err := compare.Make(a.Dir, request)
	if err != nil {
		found.add(compare.RecordFile, "cannot be rebuilt: %v", err)
		return 0, nil
	}
	files, err := comparison.Files()
	if err != nil {
		return 0, err
	}
	want := map[string]string{}
	for file, data := range files {
		want[file] = workspace.Sum(data)
		if kept, _ := a.Dir.Read(file); path.Ext(file) == ".png" && want[file] != record.Outputs[file] && chart.LookAlike(kept, data) {
			want[file] = record.Outputs[file]
		}
	}
	return len(want), a.match(want, "differs from the rebuilt file; run `trolley compare`", found)
}
