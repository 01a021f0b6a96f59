package audit

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trolley/internal/engine"
	"trolley/internal/engine/frozen"
	"trolley/internal/engine/stage"
	"trolley/internal/progress"
	"trolley/pipeline/chart"
	"trolley/pipeline/journal"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// Verify rebuilds a study offline, with its recorded parameters, and returns how
// many files it compared.
func (a Auditor) Verify(ctx context.Context, s study.Study, found Findings) (int, error) {
	records, err := a.checkRecords(s, found)
	if err != nil || len(records) < len(stage.Names) {
		return 0, err
	}
	// The rebuild replays from the segments' indexes, so it would not read every record.
	if err := journal.Check(a.Dir.Path(workspace.Runs(s.Name))); err != nil {
		found.add(workspace.Runs(s.Name), "cannot be read: %v", err)
		return 0, nil
	}
	root, err := os.MkdirTemp("", "trolley-verify-")
	if err != nil {
		return 0, fmt.Errorf("cannot make a scratch folder; set TMPDIR to a writable folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(root) }() // it holds only copies
	scratch, err := a.copyInputs(root, s, records)
	if err != nil {
		return 0, err
	}
	if err := a.rebuild(ctx, scratch, s, records); ctx.Err() != nil {
		return 0, fmt.Errorf("%s: interrupted", s.Name)
	} else if err != nil {
		found.add(a.Outputs.Of(s.Name).In(workspace.DerivedFolder), "cannot be rebuilt: %s",
			strings.ReplaceAll(err.Error(), string(scratch)+string(filepath.Separator), ""))
		return 0, nil
	}
	rebuilt, err := stage.Context{Dir: scratch, Outputs: a.Outputs}.Records(s.Name)
	if err != nil {
		return 0, err
	}
	return a.compare(s, scratch, records, rebuilt, found)
}

func (a Auditor) copyInputs(root string, s study.Study, records map[string]*stage.Record) (workspace.Dir, error) {
	files, err := a.rawInputs(records)
	if err != nil {
		return "", err
	}
	if plan := frozen.Of(a.Dir, a.Outputs); plan != "" { // the rebuild finds the plan's folder, and so must be able to read it
		files = append(files, plan.Manifest())
	}
	// A source beside the workspace must land inside the scratch folder too.
	depth := 0
	for _, file := range files {
		depth = max(depth, strings.Count(file, ".."))
	}
	scratch := workspace.Dir(filepath.Join(root, strings.Repeat("w/", depth), s.Name))
	for _, file := range files {
		if filepath.IsAbs(file) {
			continue
		}
		if err := workspace.Copy(a.Dir.Path(file), scratch.Path(file)); err != nil {
			return "", err
		}
	}
	return scratch, nil
}

func (a Auditor) rebuild(ctx context.Context, scratch workspace.Dir, s study.Study, records map[string]*stage.Record) error {
	_, p, err := s.ForEngine().Recorded(records)
	if err != nil {
		return err
	}
	runner, err := engine.New(scratch, a.Program, p, progress.New(io.Discard))
	if err != nil {
		return err
	}
	runner.Outputs, runner.Frozen = a.Outputs, frozen.Of(a.Dir, a.Outputs)
	runner.CopyOf = a.Dir
	return runner.Run(ctx, s.ForEngine(), stage.Render, true)
}

func (a Auditor) compare(s study.Study, scratch workspace.Dir, records, rebuilt map[string]*stage.Record, found Findings) (int, error) {
	want := outputsOf(rebuilt)
	a.allowRedrawn(s, scratch, outputsOf(records), want)
	compared := len(want)
	if records[stage.Render].Program != a.Program {
		if err := a.compareValues(s, scratch, outputsOf(records), want, found); err != nil {
			return 0, err
		}
	}
	if err := a.match(want, "differs from the rebuilt file", found); err != nil {
		return 0, err
	}
	for _, file := range slices.AppendSeq(a.outputsOnDisk(s), maps.Keys(outputsOf(records))) {
		if _, made := want[file]; made {
			continue
		}
		// A compiler's leftovers are harmless. A picture or table that nothing made is not.
		if slices.Contains([]string{".csv", ".tex", ".xlsx", ".svg", ".png", ".pdf", ".parquet", ".js"}, path.Ext(file)) {
			found.add(file, "is not made by the rebuild")
		}
	}
	return compared, nil
}

// allowRedrawn accepts a recorded PNG that another processor drew.
func (a Auditor) allowRedrawn(s study.Study, scratch workspace.Dir, recorded, want map[string]string) {
	redrawn := 0
	for file, hash := range want {
		if path.Ext(file) != ".png" || recorded[file] == hash {
			continue
		}
		// A file that cannot be read fails the comparison, and is then reported.
		kept, _ := a.Dir.Read(file)
		rebuilt, _ := scratch.Read(file)
		if workspace.Sum(kept) == recorded[file] && chart.LookAlike(kept, rebuilt) {
			want[file] = recorded[file]
			redrawn++
		}
	}
	if redrawn > 0 {
		a.Log.Printf("%s: in %s, pixels differ by one level in 255, as they do between processors",
			s.Name, words.Count(redrawn, "PNG file"))
	}
}

func (a Auditor) match(hashes map[string]string, problem string, found Findings) error {
	for file, want := range hashes {
		switch now, err := a.Dir.Hash(file); {
		case err != nil:
			return err
		case now == "":
			found.add(file, "is missing")
		case now != want:
			found.add(file, "%s", problem)
		}
	}
	return nil
}

// VerifyJoint checks the files that join the studies' outputs.
func (a Auditor) VerifyJoint(found Findings) error {
	files, err := engine.Joint(a.Dir, a.Outputs)
	if err != nil {
		return err
	}
	hashes, foreign := map[string]string{}, a.renderedByAnotherBuild()
	for file, data := range files {
		if !foreign || !workspace.IsIn(a.Outputs.Path(workspace.Report), file) { // each build has its own pages and scripts
			hashes[file] = workspace.Sum(data)
		}
	}
	return a.match(hashes, "does not follow from the studies' results", found)
}
