package stage

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	"trolley/pipeline/workspace"
)

// mostHeld is how many bytes of outputs wait in memory. The others wait in drafts.
const mostHeld = 16 << 20

// An output waits for Commit as data or as a draft. With neither, the file is right as it is.
type output struct {
	data  []byte
	draft string // the path of a hidden file beside the output
}

// Write adds an output. If that fails, Commit says so.
func (w *Work) Write(name string, data []byte) {
	if w.held.Add(int64(len(data))) <= mostHeld {
		w.add(name, workspace.Sum(data), output{data: data})
		return
	}
	w.held.Add(-int64(len(data)))
	err := w.Stream(name, writing(data))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = cmp.Or(w.failure, err)
}

func writing(data []byte) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := to.Write(data)
		return err
	}
}

// writeDraft does not wait for a small output to reach the disk. If the machine is lost
// first, the file no longer has its recorded hash, and the stage runs again.
func (w *Work) writeDraft(name string, write func(io.Writer) error) (path string, err error) {
	return workspace.WriteDraft(w.context.Dir.Path(name), SmallestRemembered, write)
}

// Stream adds an output that is never held in memory.
func (w *Work) Stream(name string, write func(io.Writer) error) error {
	sum := sha256.New()
	path, err := w.writeDraft(name, func(file io.Writer) error {
		buffered := bufio.NewWriterSize(io.MultiWriter(file, sum), 1<<16)
		return cmp.Or(write(buffered), buffered.Flush())
	})
	if err == nil {
		w.add(name, hex.EncodeToString(sum.Sum(nil)), output{draft: path})
	}
	return err
}

// Keep takes over an output of the previous run, which may be nil, and reports whether it
// could. The file must be as that run left it, and so must the program and the
// inputs that the output rests on, which this run must have read.
func (w *Work) Keep(previous *Record, name string, restsOn ...string) bool {
	if previous == nil || previous.Program != w.context.Program || previous.Outputs[name] == "" {
		return false
	}
	for _, input := range restsOn {
		w.mu.Lock()
		now, read := w.record.Inputs[input]
		w.mu.Unlock()
		if !read || now != previous.Inputs[input] {
			return false
		}
	}
	hash, err := w.hashes.Of(name)
	if err != nil || hash != previous.Outputs[name] {
		return false
	}
	w.add(name, hash, output{})
	return true
}

func (w *Work) add(name, hash string, o output) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outputs[name] = o
	w.record.Outputs[name] = hash
}

// place puts an output under its name. A file that is right already is not touched.
func (w *Work) place(name string) (err error) {
	o, hash, dir := w.outputs[name], w.record.Outputs[name], w.context.Dir
	if now, err := w.hashes.Of(name); err == nil && now == hash {
		return nil
	}
	if o.draft == "" {
		if hash != workspace.Sum(o.data) {
			return fmt.Errorf("%s changed during the run; run the same command again", name)
		}
		if o.draft, err = w.writeDraft(name, writing(o.data)); err != nil {
			return err
		}
		w.outputs[name] = o // for Discard, if the rename fails
	}
	if err := os.Rename(o.draft, dir.Path(name)); err != nil {
		return err
	}
	w.hashes.Wrote(name, hash)
	return nil
}

// Discard removes the drafts of outputs that were not committed.
func (w *Work) Discard() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, o := range w.outputs {
		if o.draft != "" {
			_ = os.Remove(o.draft) // it is hidden, and the next run reuses it
		}
	}
}
