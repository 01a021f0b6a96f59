// Package audit checks that a workspace's outputs follow from its raw data, and
// packs it up for a reviewer.
package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/progress"
	"trolley/pipeline/report"
	"trolley/pipeline/stage"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An Auditor reads a workspace, and never writes to it.
type Auditor struct {
	Dir     workspace.Dir
	Program string // a hash of the program's code
	Log     *progress.Log
}

// Findings say what is wrong, by file.
type Findings map[string]string

// add keeps the first thing found, which is the nearest to the cause.
func (f Findings) add(file, format string, args ...any) {
	if _, known := f[file]; !known {
		f[file] = fmt.Sprintf(format, args...)
	}
}

// Lines returns the findings, those about raw data first.
func (f Findings) Lines() []string {
	var raw, made []string
	for _, file := range slices.Sorted(maps.Keys(f)) {
		if line := file + ": " + f[file]; isDerived(file) || slices.Contains(outputFolders, strings.Split(file, "/")[0]) {
			made = append(made, line)
		} else {
			raw = append(raw, line)
		}
	}
	return append(raw, made...)
}

var outputFolders = []string{"figures", "tables", report.Folder}

func isDerived(file string) bool { return strings.HasPrefix(file, workspace.Derived("")+"/") }

// HasOutputs reports whether a study has been rendered, or has files that look so.
func (a Auditor) HasOutputs(s study.Study) bool {
	if hash, _ := a.Dir.Hash(stage.RecordFile(s.Name, "render")); hash != "" {
		return true
	}
	return len(a.outputsOnDisk(s)) > 0
}

func (a Auditor) outputsOnDisk(s study.Study) (files []string) {
	for _, folder := range outputFolders {
		found, _ := a.Dir.List(path.Join(folder, s.Name)) // what cannot be listed fails when it is compared
		files = append(files, found...)
	}
	return files
}

// Verify rebuilds a study offline, with its recorded parameters, and returns how
// many files it compared.
func (a Auditor) Verify(ctx context.Context, s study.Study, found Findings) (int, error) {
	records, err := a.checkRecords(s, found)
	if err != nil || len(records) < len(stage.Names) {
		return 0, err
	}
	if records["render"].Program != a.Program {
		a.Log.Printf("%s: another build of trolley made the outputs; a difference may come from that", s.Name)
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
		found.add(workspace.Derived(s.Name), "cannot be rebuilt: %s", strings.ReplaceAll(err.Error(), string(scratch)+string(filepath.Separator), ""))
		return 0, nil
	}
	rebuilt, err := stage.Records(scratch, s.Name)
	if err != nil {
		return 0, err
	}
	return a.compare(s, scratch, records, rebuilt, found)
}

// checkRecords holds each file against the hash that a stage recorded for it.
func (a Auditor) checkRecords(s study.Study, found Findings) (map[string]*stage.Record, error) {
	records, err := stage.Records(a.Dir, s.Name)
	if err != nil {
		return nil, err
	}
	read := map[string]json.RawMessage{}
	for _, name := range stage.Names {
		r, file := records[name], stage.RecordFile(s.Name, name)
		if r == nil {
			found.add(file, "is missing or unreadable, so nothing says how the outputs were made")
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(r.Params)) {
			if earlier, ok := read[key]; ok && !bytes.Equal(earlier, r.Params[key]) {
				found.add(file, "%s ran with another value of %s than an earlier stage", name, key)
			}
			read[key] = r.Params[key]
		}
		if err := a.checkHashes(s, r.Inputs, name+" read it", found); err != nil {
			return nil, err
		}
		if err := a.checkHashes(s, r.Outputs, name+" wrote it", found); err != nil {
			return nil, err
		}
		if err := a.checkListings(s, r, name, found); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (a Auditor) checkHashes(s study.Study, hashes map[string]string, since string, found Findings) error {
	for file, then := range hashes {
		switch now, err := a.Dir.Hash(file); {
		case err != nil:
			return err
		case now == then, now == "" && strings.HasPrefix(file, simulatedJournal(s)+"/"): // the rebuild makes that again
		case now == "":
			found.add(file, "is missing")
		case then == "":
			found.add(file, "was not there when %s", strings.TrimSuffix(since, " it")+" its inputs")
		default:
			found.add(file, "has changed since %s", since)
		}
	}
	return nil
}

func simulatedJournal(s study.Study) string { return workspace.Derived(s.Name, "journal") }

// checkListings finds new inputs. A journal may grow: the rebuild shows whether that matters.
func (a Auditor) checkListings(s study.Study, r *stage.Record, name string, found Findings) error {
	for folder, then := range r.Folders {
		now, err := a.Dir.List(folder)
		if err != nil {
			return err
		}
		for _, file := range now {
			if folder != workspace.Runs(s.Name) && folder != simulatedJournal(s) && !slices.Contains(then, file) {
				found.add(file, "was added after %s ran", name)
			}
		}
	}
	return nil
}

// rawInputs returns the files that a study read and that no stage made, as they are now.
func (a Auditor) rawInputs(records map[string]*stage.Record) ([]string, error) {
	var files []string
	for _, r := range records {
		files = slices.AppendSeq(files, maps.Keys(r.Inputs))
		for folder := range r.Folders {
			listed, err := a.Dir.List(folder)
			if err != nil {
				return nil, err
			}
			files = append(files, listed...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, err := os.Stat(a.Dir.Path(file))
		return isDerived(file) || err != nil
	}), nil
}

func (a Auditor) copyInputs(root string, s study.Study, records map[string]*stage.Record) (workspace.Dir, error) {
	files, err := a.rawInputs(records)
	if err != nil {
		return "", err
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
		if err := workspace.Replace(scratch.Path(file), func(w io.Writer) error { return a.copyTo(w, file) }); err != nil {
			return "", err
		}
	}
	return scratch, nil
}

func (a Auditor) copyTo(w io.Writer, file string) error {
	f, err := os.Open(a.Dir.Path(file))
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}

func (a Auditor) rebuild(ctx context.Context, scratch workspace.Dir, s study.Study, records map[string]*stage.Record) error {
	_, p, err := s.Recorded(records)
	if err != nil {
		return err
	}
	runner, err := study.NewRunner(scratch, a.Program, p, progress.New(io.Discard))
	if err != nil {
		return err
	}
	return runner.Run(ctx, s, study.RenderStage, true)
}

func outputsOf(records map[string]*stage.Record) map[string]string {
	outputs := map[string]string{}
	for _, r := range records {
		maps.Copy(outputs, r.Outputs)
	}
	return outputs
}

func (a Auditor) compare(s study.Study, scratch workspace.Dir, records, rebuilt map[string]*stage.Record, found Findings) (int, error) {
	want := outputsOf(rebuilt)
	a.allowRedrawn(s, scratch, outputsOf(records), want)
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
	return len(want), nil
}

// allowRedrawn accepts a recorded PNG that another processor drew.
func (a Auditor) allowRedrawn(s study.Study, scratch workspace.Dir, recorded, want map[string]string) {
	redrawn := 0
	for file, hash := range want {
		if path.Ext(file) != ".png" || recorded[file] == hash {
			continue
		}
		// A file that cannot be read looks like no other, and is then reported.
		kept, _ := a.Dir.Read(file)
		rebuilt, _ := scratch.Read(file)
		if workspace.Sum(kept) == recorded[file] && chart.LookAlike(kept, rebuilt) {
			want[file], redrawn = recorded[file], redrawn+1
		}
	}
	if redrawn > 0 {
		a.Log.Printf("%s: in %s, pixels differ by one level in 255, as they do between processors", s.Name, words.Count(redrawn, "PNG file"))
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
	files, err := study.Joint(a.Dir)
	if err != nil {
		return err
	}
	hashes := map[string]string{}
	for file, data := range files {
		hashes[file] = workspace.Sum(data)
	}
	return a.match(hashes, "does not follow from the studies' results", found)
}
