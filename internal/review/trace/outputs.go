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
	"os"
	"slices"
	"strings"

	"trolley/internal/engine/stage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// Outputs are one study's results, as its last analysis left them.
type Outputs struct {
	dir          workspace.Dir
	run          workspace.Outputs
	study        string
	paths        workspace.StudyOutputs
	records      map[string]*stage.Record
	observations map[string]*tabular.Table
	hashes       *stage.Hashes
}

// Open reads the records of a study's stages in one run.
func Open(dir workspace.Dir, run workspace.Outputs, study string) (*Outputs, error) {
	paths := run.Of(study)
	records, err := stage.Context{Dir: dir, Outputs: run}.Records(study)
	if err == nil && records[stage.Analyze] == nil {
		err = fmt.Errorf("%s has no results yet; run `%s`", paths.Address(), paths.Command("run"))
	}
	known := stage.OpenHashes(dir, run, paths.In(workspace.DerivedFolder))
	return &Outputs{dir, run, study, paths, records, map[string]*tabular.Table{}, known}, err
}

// Tables returns the names of the result tables.
func (o *Outputs) Tables() (names []string) {
	for _, file := range slices.Sorted(maps.Keys(o.records[stage.Analyze].Outputs)) {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(file, o.paths.Results()+"/"), ".parquet"); ok {
			names = append(names, name)
		}
	}
	return names
}

// Figures returns the figures that were last drawn.
func (o *Outputs) Figures() (figures []result.Figure, err error) {
	data, err := o.dir.Read(o.paths.FigureIndex())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &figures); err != nil {
		return nil, o.stale(o.paths.FigureIndex())
	}
	return figures, nil
}

func (o *Outputs) stale(file string) error {
	return fmt.Errorf("%s is not the file that the results rest on; `%s`, with the options of the last run, brings them into step",
		file, o.paths.Command("run"))
}

// check refuses a file that has changed, since row numbers would then point at other rows.
func (o *Outputs) check(file string, recorded map[string]string) error {
	now, err := o.hashes.Of(file)
	if err == nil && (now == "" || now != recorded[file]) {
		return o.stale(file)
	}
	return err
}

func (o *Outputs) resultFile(name string) string {
	return o.paths.Results(name + ".parquet")
}

// Result returns a result table.
func (o *Outputs) Result(name string) (*result.Table, error) {
	if err := o.check(o.resultFile(name), o.records[stage.Analyze].Outputs); err != nil {
		return nil, err
	}
	return workspace.ReadAs(o.dir, o.resultFile(name), result.ReadParquet)
}

// Observations returns an observation table, which is empty if the analysis found none.
func (o *Outputs) Observations(name string) (*tabular.Table, error) {
	streamed, err := o.stream(name)
	if err != nil {
		return nil, err
	}
	rows := make([]int, streamed.Len())
	for i := range rows {
		rows[i] = i + 1
	}
	return subset(streamed, rows), nil
}

// stream is Observations with the long texts left on disk; see tabular.StreamParquet.
func (o *Outputs) stream(name string) (*tabular.Table, error) {
	file, inputs := o.paths.Observed(name), o.records[stage.Analyze].Inputs
	if table := o.observations[name]; table != nil {
		return table, nil
	} else if inputs[file] == "" {
		return new(tabular.Table), nil
	}
	if err := o.check(file, inputs); err != nil {
		return nil, err
	}
	f, err := os.Open(o.dir.Path(file))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	o.observations[name], err = tabular.StreamParquet(f)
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
	read := map[string]string{}
	for _, name := range stage.Names {
		if r := records[name]; r != nil {
			maps.Copy(read, r.Inputs)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(read)) {
		run, _ := workspace.SplitOutputs(file)
		derived := run.Holds(file) && !workspace.IsIn(run.Of(study).Journal(), file)
		if read[file] != "" && !derived {
			files = append(files, File{Path: file, SHA256: read[file]})
		}
	}
	return files
}

// files returns the sources and the given Parquet files, and notes which have changed.
func (o *Outputs) files(parquet []string) ([]File, error) {
	files, analysis := Sources(o.study, o.records), o.records[stage.Analyze]
	for _, file := range lists.SortedDistinct(parquet) {
		if hash := cmp.Or(analysis.Inputs[file], analysis.Outputs[file]); hash != "" {
			files = append(files, File{Path: file, SHA256: hash})
		}
	}
	for i, f := range files {
		now, err := o.hashes.Of(f.Path)
		if err != nil {
			return nil, err
		}
		files[i].Changed = now != f.SHA256
	}
	return files, nil
}
