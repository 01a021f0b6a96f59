// Package stage decides by content whether a step of the pipeline must run, and
// replaces its outputs safely. A step reads and writes through a Work, which
// notes what it touched; nothing is declared by hand.
//
// A Recipe is what a study's results were made from, as its stages recorded it.
package stage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"trolley/pipeline/workspace"
)

const recordFormat = 1

// A Context is what outputs depend on, besides files.
type Context struct {
	Dir     workspace.Dir
	Program string         // a hash of the program's code and dependencies
	Params  map[string]any // the effective parameters, by dotted key
	Outputs workspace.Outputs
	// Frozen, if set, is the plan whose copies of prompts and stimuli are read in place of the workspace's.
	Frozen workspace.Frozen
}

// Locate returns the path at which a stage finds a file or folder.
func (c Context) Locate(name string) string {
	if c.Frozen != "" && workspace.IsSource(name) {
		return c.Frozen.Copy(name)
	}
	return name
}

// A Record says what a stage's last finished run read and wrote.
type Record struct {
	Format  int                        `json:"format"`
	Program string                     `json:"program"`
	Params  map[string]json.RawMessage `json:"params"`
	Inputs  map[string]string          `json:"inputs"`  // SHA-256 by path; "" for a file that was absent
	Folders map[string][]string        `json:"folders"` // listings
	Outputs map[string]string          `json:"outputs"`
	// Forms are the outputs that people fill in.
	Forms []string `json:"forms,omitempty"`

	hashes *Hashes // set by Load
}

// Load returns the record in a file. It is nil if there is none that this
// program can read, since a stage can always be run again.
func (c Context) Load(file string) (*Record, error) {
	data, err := c.Dir.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var r Record
	if err != nil || json.Unmarshal(data, &r) != nil || r.Format != recordFormat {
		return nil, err
	}
	r.hashes = OpenHashes(c.Dir, c.Outputs, path.Dir(file))
	return &r, nil
}

// KeepHashes stores the hashes that Changes had to work out, so that the next command
// need not. The caller must hold the study's lock.
func (r *Record) KeepHashes() {
	if r.hashes != nil {
		r.hashes.Save()
	}
}

// A Change is a reason to run a stage again.
type Change struct {
	Path   string // the file or folder concerned, if any
	Output bool   // that file is an output
	Reason string
}

// Changes lists what differs from a record. None means up to date.
func (c Context) Changes(r *Record) ([]Change, error) {
	if r == nil {
		return []Change{{Reason: "it has not run yet"}}, nil
	}
	var changes []Change
	if r.Program != c.Program {
		changes = append(changes, Change{Reason: "the program changed"})
	}
	for _, key := range slices.Sorted(maps.Keys(r.Params)) {
		now, err := json.Marshal(c.Params[key])
		if err != nil {
			return nil, err
		}
		if then := new(bytes.Buffer); json.Compact(then, r.Params[key]) != nil || !bytes.Equal(now, then.Bytes()) {
			changes = append(changes, Change{Reason: "parameter " + key + " changed"})
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(r.Folders)) {
		files, err := c.Dir.List(folder)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(files, r.Folders[folder]) {
			changes = append(changes, Change{Path: folder, Reason: "files were added to or removed from " + folder})
		}
	}
	hash := c.Dir.Hash
	if r.hashes != nil {
		hash = r.hashes.Of
	}
	changes, err := changedFiles(changes, hash, r.Inputs, false)
	if err != nil {
		return nil, err
	}
	return changedFiles(changes, hash, r.Outputs, true)
}

func changedFiles(changes []Change, hash func(string) (string, error), recorded map[string]string, output bool) ([]Change, error) {
	for _, file := range slices.Sorted(maps.Keys(recorded)) {
		now, err := hash(file)
		if err != nil {
			return nil, err
		}
		what := "changed"
		switch {
		case now == recorded[file]:
			continue
		case now == "":
			what = "is missing"
		case recorded[file] == "":
			what = "is new"
		}
		changes = append(changes, Change{file, output, fmt.Sprintf("%s %s", file, what)})
	}
	return changes, nil
}

// The stages.
const (
	Ingest   = "ingest"
	Generate = "generate"
	Analyze  = "analyze"
	Render   = "render"
)

// Names are the stages, in order.
var Names = []string{Ingest, Generate, Analyze, Render}

// Records returns, by stage, the records that a study has among the context's outputs.
func (c Context) Records(study string) (map[string]*Record, error) {
	records := map[string]*Record{}
	for _, name := range Names {
		r, err := c.Load(c.Outputs.Of(study).Record(name))
		if err != nil {
			return nil, err
		} else if r != nil {
			records[name] = r
		}
	}
	return records, nil
}

// Encode returns the record as it is stored.
func (r *Record) Encode() ([]byte, error) { return workspace.EncodeJSON(r) }

// RecordOfInputs returns the record of a step that depends on just these files, as they are now.
func RecordOfInputs(dir workspace.Dir, files []string) (*Record, error) {
	r := &Record{Format: recordFormat, Inputs: map[string]string{}}
	for _, file := range files {
		var err error
		if r.Inputs[file], err = dir.Hash(file); err != nil {
			return nil, err
		}
	}
	return r, nil
}
