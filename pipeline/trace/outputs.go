// Package trace leads from a result to the observations and calls behind it. It
// reads only what the stages stored, so it needs no parameters and changes nothing.
package trace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"trolley/pipeline/frame"
	"trolley/pipeline/result"
	"trolley/pipeline/stage"
	"trolley/pipeline/workspace"
)

// A Figure says what a figure shows, and from which result tables.
type Figure struct {
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	Note   string   `json:"note,omitempty"`
	Tables []string `json:"tables"`
}

// FiguresFile lists a study's figures.
func FiguresFile(study string) string { return workspace.Derived(study, "figures.json") }

// Outputs are one study's results, as its last analysis left them.
type Outputs struct {
	dir          workspace.Dir
	study        string
	records      map[string]*stage.Record
	observations map[string]*frame.Table
}

// Open reads the records of a study's stages.
func Open(dir workspace.Dir, study string) (*Outputs, error) {
	records, err := stage.Records(dir, study)
	if err == nil && records[stage.Analyze] == nil {
		err = fmt.Errorf("%s has no results yet; run `trolley run %s`", study, study)
	}
	return &Outputs{dir, study, records, map[string]*frame.Table{}}, err
}

// Tables returns the names of the result tables.
func (o *Outputs) Tables() (names []string) {
	for _, file := range slices.Sorted(maps.Keys(o.records[stage.Analyze].Outputs)) {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(file, workspace.Results(o.study, "")+"/"), ".parquet"); ok {
			names = append(names, name)
		}
	}
	return names
}

// Figures returns the figures that were last drawn.
func (o *Outputs) Figures() (figures []Figure, err error) {
	data, err := o.dir.Read(FiguresFile(o.study))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &figures); err != nil {
		return nil, o.stale(FiguresFile(o.study))
	}
	return figures, nil
}

func (o *Outputs) stale(file string) error {
	return fmt.Errorf("%s is not the file that the results rest on; `trolley run %s`, with the options of the last run, brings them into step",
		file, o.study)
}

// read refuses a file that has changed, since row numbers would then point at other rows.
func (o *Outputs) read(file string, hashes map[string]string) ([]byte, error) {
	data, err := o.dir.Read(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && workspace.Sum(data) != hashes[file] {
		return nil, o.stale(file)
	}
	return data, err
}

func (o *Outputs) resultFile(name string) string {
	return workspace.Results(o.study, name+".parquet")
}

func (o *Outputs) observationFile(name string) string {
	return workspace.Observations(o.study, name+".parquet")
}

// Result returns a result table.
func (o *Outputs) Result(name string) (*result.Table, error) {
	data, err := o.read(o.resultFile(name), o.records[stage.Analyze].Outputs)
	if err != nil {
		return nil, err
	}
	return result.ReadParquet(data)
}

// Observations returns an observation table, which is empty if the analysis found none.
func (o *Outputs) Observations(name string) (*frame.Table, error) {
	inputs := o.records[stage.Analyze].Inputs
	if table := o.observations[name]; table != nil {
		return table, nil
	} else if inputs[o.observationFile(name)] == "" {
		return new(frame.Table), nil
	}
	data, err := o.read(o.observationFile(name), inputs)
	if err != nil {
		return nil, err
	}
	o.observations[name], err = frame.ReadParquet(data)
	return o.observations[name], err
}

// A File is one that a result rests on, with its hash at that time.
type File struct {
	Path    string `json:"path"`
	SHA256  string `json:"sha256"`
	Changed bool   `json:"changed_since,omitempty"`
}

// Sources returns the raw files and journals that the stages read.
func Sources(study string, records map[string]*stage.Record) (files []File) {
	hashes := map[string]string{}
	for _, name := range stage.Names {
		if r := records[name]; r != nil {
			maps.Copy(hashes, r.Inputs)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(hashes)) {
		derived := workspace.IsIn(workspace.Derived(study), file) && !workspace.IsIn(workspace.SimulatedRuns(study), file)
		if hashes[file] != "" && !derived {
			files = append(files, File{Path: file, SHA256: hashes[file]})
		}
	}
	return files
}

// files returns the sources and the given Parquet files, and notes which have changed.
func (o *Outputs) files(parquet []string) ([]File, error) {
	files, analysis := Sources(o.study, o.records), o.records[stage.Analyze]
	slices.Sort(parquet)
	for _, file := range slices.Compact(parquet) {
		if hash := cmp.Or(analysis.Inputs[file], analysis.Outputs[file]); hash != "" {
			files = append(files, File{Path: file, SHA256: hash})
		}
	}
	for i, f := range files {
		now, err := o.dir.Hash(f.Path)
		if err != nil {
			return nil, err
		}
		files[i].Changed = now != f.SHA256
	}
	return files, nil
}
