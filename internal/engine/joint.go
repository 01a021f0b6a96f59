package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine/frozen"
	"trolley/internal/render/report"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// Joint returns the files that all rendered studies share, by path:
// tables/numbers.tex, the front of the report, and where a plan is frozen, tables/deviations.csv.
func Joint(dir workspace.Dir, outputs workspace.Outputs) (map[string][]byte, error) {
	entries, err := fs.Glob(os.DirFS(dir.Path(".")), outputs.Of("*").In(workspace.DerivedFolder, numbersFile))
	if err != nil {
		return nil, err
	}
	numbers, studies := []byte(sheet.MacrosPreamble), []string{}
	for _, file := range entries {
		macros, err := dir.Read(file)
		if err != nil {
			return nil, err
		}
		numbers, studies = append(numbers, macros...), append(studies, path.Base(path.Dir(file)))
	}
	files, err := report.Front(dir, outputs, studies)
	if err != nil {
		return nil, fmt.Errorf("report: %w", err)
	}
	files[outputs.Path(workspace.Tables, numbersFile)] = numbers
	adherences, err := frozen.Compare(dir, outputs, studies)
	if adherences != nil {
		files[outputs.Deviations()], err = adherences.CSV()
	}
	return files, err
}

// WithdrawComparison takes a comparison of variants off the page if the claims have changed since.
func WithdrawComparison(dir workspace.Dir) error {
	if withdrawn, err := compare.Withdraw(dir); !withdrawn || err != nil {
		return err
	}
	return WriteJoint(dir, workspace.Outputs{})
}

// StaleJoint returns why the joint files must be written again.
func StaleJoint(dir workspace.Dir, outputs workspace.Outputs) (reasons []string, err error) {
	files, err := Joint(dir, outputs)
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if now, _ := dir.Hash(file); now != workspace.Sum(files[file]) { // one that cannot be read is stale too
			reasons = append(reasons, file+" does not follow from the studies' results")
		}
	}
	return reasons, err
}

// WriteJoint writes the joint files. Under `make -j` several processes do so, hence the lock.
func WriteJoint(dir workspace.Dir, outputs workspace.Outputs) error {
	release, err := dir.Lock("numbers", func() {})
	if err != nil {
		return err
	}
	defer release()
	files, err := Joint(dir, outputs)
	if err != nil {
		return err
	}
	err = workspace.WriteAll(dir, "", files)
	if files[outputs.Deviations()] == nil { // the last plan may have been removed
		err = errors.Join(err, workspace.Remove(dir, outputs.Deviations()))
	}
	return err
}

// noteDeviations says how far a study's run is from each frozen plan.
func (e *Engine) noteDeviations(s Study) error {
	adherences, err := frozen.Compare(e.Dir, e.Outputs, []string{s.Name})
	for _, adherence := range adherences[s.Name] {
		if n := len(adherence.Differences); n > 0 {
			e.Log.Printf("%s: %s from the plan %s; see %s", s.Name, words.Count(n, "deviation"), adherence.Plan.Name, e.Outputs.Deviations())
		}
	}
	return err
}
