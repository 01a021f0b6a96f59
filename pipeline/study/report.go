package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"trolley/pipeline/frame"
	"trolley/pipeline/lineage"
	"trolley/pipeline/report"
	"trolley/pipeline/sheet"
	"trolley/pipeline/stage"
	"trolley/pipeline/trace"
	"trolley/pipeline/workspace"
)

// report writes the study's part of the report.
func (r *Render) report(skipped []sheet.Skipped) error {
	name, records := r.study.Name, map[string]*stage.Record{}
	for _, of := range []Stage{IngestStage, GenerateStage, AnalyzeStage} {
		file, record := stage.RecordFile(name, string(of)), new(stage.Record)
		data, err := r.work.Read(file)
		if err == nil {
			err = json.Unmarshal(data, record)
		}
		if records[string(of)] = record; err != nil {
			return r.unusable(file, err)
		}
	}
	values, p, err := r.study.Recorded(records)
	if err != nil {
		return err
	}
	calls, err := r.getFrame(observationsFolder, callsTable.Name)
	if err != nil {
		return err
	}
	part := report.Part{
		Study: name, Title: r.study.Title, Tables: r.tables, Skipped: skipped, Figures: r.figures, Params: values,
		Sources: trace.Sources(name, records), Calls: calls, Journals: trace.Journals(r.runner.Dir, name),
		Observations: func(table string) (*frame.Table, error) { return r.getFrame(observationsFolder, table) },
		Methods:      "The observations were imported, so this workspace's models and design did not shape them. Each table states its own method.",
	}
	if len(records[string(GenerateStage)].Folders[workspace.Derived(name, importedFolder)]) == 0 {
		part.Methods = r.study.methods(p, castOf(calls))
	}
	return part.Write(r.work.Write)
}

// A role says what a model did in a study.
type role struct {
	model     string
	roles     []string
	simulated bool
}

func castOf(calls *frame.Table) (cast []role) {
	if calls == nil {
		return nil
	}
	models, parts, sources := calls.Column("model"), calls.Column("role"), calls.Column("source")
	found := map[string]role{}
	for i, model := range models.Texts {
		if r := found[model]; !slices.Contains(r.roles, parts.Texts[i]) {
			found[model] = role{model, append(r.roles, parts.Texts[i]), sources.Texts[i] == lineage.Simulated}
		}
	}
	for _, model := range slices.Sorted(maps.Keys(found)) {
		cast = append(cast, found[model])
	}
	return cast
}

// Joint returns the files that all rendered studies share, by path:
// tables/numbers.tex and the front of the report.
func Joint(dir workspace.Dir) (map[string][]byte, error) {
	entries, err := fs.Glob(os.DirFS(dir.Path(".")), workspace.Derived("*", numbersFile))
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
	files, err := report.Front(dir, studies)
	if err != nil {
		return nil, fmt.Errorf("report: %w", err)
	}
	files[path.Join("tables", numbersFile)] = numbers
	return files, nil
}

// writeJoint writes the joint files. Under `make -j` several processes do so, hence the lock.
func (r *Runner) writeJoint() error {
	release, err := r.Dir.Lock("numbers", func() {})
	if err != nil {
		return err
	}
	defer release()
	files, err := Joint(r.Dir)
	for name, data := range files {
		err = errors.Join(err, r.Dir.Write(name, data))
	}
	return err
}
