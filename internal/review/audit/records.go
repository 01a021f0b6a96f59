package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"trolley/internal/engine/stage"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// Records returns a study's records by stage. If the files no longer match them, the error says so with its consequence.
func (a Auditor) Records(s study.Study, consequence string) (map[string]*stage.Record, error) {
	found := Findings{}
	records, err := a.checkRecords(s, found)
	if err == nil && len(found) > 0 {
		err = fmt.Errorf("the outputs do not match the workspace, so %s; run `%s` with the options of the last run:\n  %s",
			consequence, a.Outputs.Of(s.Name).Command("run"), strings.Join(found.Lines(), "\n  "))
	}
	return records, err
}

// checkRecords compares each file with the hash that a stage recorded for it.
func (a Auditor) checkRecords(s study.Study, found Findings) (map[string]*stage.Record, error) {
	records, err := stage.Context{Dir: a.Dir, Outputs: a.Outputs}.Records(s.Name)
	if err != nil {
		return nil, err
	}
	read := map[string]json.RawMessage{}
	for _, name := range stage.Names {
		r, file := records[name], a.Outputs.Of(s.Name).Record(name)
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
		if err := a.checkHashes(s, r.Inputs, name+" read", found); err != nil {
			return nil, err
		}
		if err := a.checkHashes(s, r.Outputs, name+" wrote", found); err != nil {
			return nil, err
		}
		if err := a.checkListings(s, r, name, found); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (a Auditor) checkHashes(s study.Study, hashes map[string]string, action string, found Findings) error {
	for file, then := range hashes {
		switch now, err := a.Dir.Hash(file); {
		case err != nil:
			return err
		case now == then, now == "" && workspace.IsIn(a.Outputs.Of(s.Name).Journal(), file): // the rebuild makes that again
		case now == "":
			found.add(file, "is missing")
		case then == "":
			found.add(file, "was not there when %s its inputs", action)
		default:
			found.add(file, "has changed since %s it", action)
		}
	}
	return nil
}

// checkListings finds new inputs. A journal may grow: the rebuild shows whether that matters.
func (a Auditor) checkListings(s study.Study, r *stage.Record, name string, found Findings) error {
	for folder, then := range r.Folders {
		now, err := a.Dir.List(folder)
		if err != nil {
			return err
		}
		for _, file := range now {
			if !slices.Contains(a.Outputs.Of(s.Name).Journals(), folder) && !slices.Contains(then, file) {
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
	return slices.DeleteFunc(lists.SortedDistinct(files), func(file string) bool {
		_, err := os.Stat(a.Dir.Path(file))
		return workspace.IsIn(a.Outputs.Path(workspace.DerivedFolder), file) || err != nil
	}), nil
}

func outputsOf(records map[string]*stage.Record) map[string]string {
	outputs := map[string]string{}
	for _, r := range records {
		maps.Copy(outputs, r.Outputs)
	}
	return outputs
}
