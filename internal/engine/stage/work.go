package stage

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"trolley/pipeline/workspace"
)

// A Work is a running stage. Its outputs wait until Commit, so a
// stage that fails harms nothing. It is safe for concurrent use.
type Work struct {
	context Context
	hashes  *Hashes
	held    atomic.Int64 // bytes of outputs in memory

	mu      sync.Mutex
	record  Record
	outputs map[string]output
	failure error // of a Write
}

// Begin starts a stage of a study, whose large files it then need not hash again.
func (c Context) Begin(study string) *Work {
	known := OpenHashes(c.Dir, c.Outputs, c.Outputs.Of(study).In(workspace.DerivedFolder))
	return &Work{context: c, hashes: known, outputs: map[string]output{}, record: Record{
		Format: recordFormat, Program: c.Program, Params: map[string]json.RawMessage{},
		Inputs: map[string]string{}, Folders: map[string][]string{}, Outputs: map[string]string{},
	}}
}

// Read returns a file's contents. That a file is absent is noted too.
func (w *Work) Read(name string) ([]byte, error) {
	name = w.context.Locate(name)
	data, err := w.context.Dir.Read(name)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.record.Inputs[name] = ""
	if err == nil {
		w.record.Inputs[name] = workspace.Sum(data)
	}
	return data, err
}

// Open is Read for a file that may be large.
func (w *Work) Open(name string) (*os.File, error) {
	name = w.context.Locate(name)
	hash, err := w.hashes.Of(name)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.record.Inputs[name] = hash
	return os.Open(w.context.Dir.Path(name))
}

// List returns the files in and below a folder.
func (w *Work) List(folder string) ([]string, error) {
	located := w.context.Locate(folder)
	files, err := w.context.Dir.List(located)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.record.Folders[located] = slices.Clone(files)
	if located != folder {
		for i, file := range files {
			files[i] = workspace.OriginalOf(file)
		}
	}
	return files, err
}

// Watch makes a folder's files inputs without loading them.
func (w *Work) Watch(folder string) error {
	return w.WatchSome(folder, func(string) bool { return true })
}

// WatchSome is Watch for the files that matter. The others are only listed.
func (w *Work) WatchSome(folder string, matters func(file string) bool) error {
	files, err := w.List(folder)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, file := range files {
		if !matters(file) {
			continue
		}
		if w.record.Inputs[file], err = w.hashes.Of(file); err != nil {
			return err
		}
	}
	return nil
}

// Use notes that the stage read these parameters.
func (w *Work) Use(keys ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, key := range keys {
		value, known := w.context.Params[key]
		encoded, err := json.Marshal(value)
		if !known || err != nil {
			panic(fmt.Sprintf("stage: parameter %q is unknown, or cannot be recorded (%v)", key, err))
		}
		w.record.Params[key] = encoded
	}
}

// SoFar returns the parameters and files that the stage has read until now.
func (w *Work) SoFar() *Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	return &Record{Params: maps.Clone(w.record.Params), Inputs: maps.Clone(w.record.Inputs)}
}

// WriteForm adds an output that people fill in. If they do so in place, their
// copy is set aside when the stage next runs, and never overwritten.
func (w *Work) WriteForm(name string, data []byte) {
	w.Write(name, data)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.record.Forms = append(w.record.Forms, name)
}

// Commit writes the outputs that changed, and removes the outputs of the previous run
// that this one did not make. The record goes first: if the process dies, the
// outputs do not match it, and the stage runs again.
func (w *Work) Commit(recordFile string, previous *Record, note func(string)) error {
	defer w.Discard()
	if w.failure != nil {
		return w.failure
	}
	if previous == nil {
		previous = new(Record)
	}
	dir := w.context.Dir
	for _, form := range slices.Concat(previous.Forms, w.record.Forms) {
		if err := w.keepIfFilled(form, previous, note); err != nil {
			return err
		}
	}
	for name := range previous.Outputs {
		if _, kept := w.outputs[name]; !kept && w.isGenerated(name) {
			if err := workspace.Remove(dir, name); err != nil {
				return err
			}
		}
	}
	if err := workspace.WriteJSON(dir, recordFile, &w.record); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(w.outputs)) {
		if err := w.place(name); err != nil {
			return err
		}
	}
	w.hashes.Save()
	return nil
}

// isGenerated keeps a record from another workspace, or an edited one, from
// removing raw data.
func (w *Work) isGenerated(name string) bool {
	return fs.ValidPath(name) && w.context.Outputs.Holds(name)
}

func (w *Work) keepIfFilled(form string, previous *Record, note func(string)) error {
	dir := w.context.Dir
	now, err := dir.Hash(form)
	if err != nil || now == "" || now == previous.Outputs[form] || now == w.record.Outputs[form] || !w.isGenerated(form) {
		return err
	}
	return setAside(dir, form, now, note)
}
