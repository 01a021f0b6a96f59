// Package audit checks that a workspace's outputs follow from its raw data, and
// packs it up for a reviewer.
package audit

import (
	"fmt"
	"maps"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/internal/progress"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// An Auditor reads a workspace, and never writes to it.
type Auditor struct {
	Dir     workspace.Dir
	Program string // a hash of the program's code
	Log     *progress.Log
	Outputs workspace.Outputs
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
		if line := file + ": " + f[file]; workspace.IsMade(file) {
			made = append(made, line)
		} else {
			raw = append(raw, line)
		}
	}
	return append(raw, made...)
}

// HasOutputs reports whether a study has been rendered, or has files that look so.
func (a Auditor) HasOutputs(s study.Study) bool {
	if hash, _ := a.Dir.Hash(a.Outputs.Of(s.Name).Record(stage.Render)); hash != "" {
		return true
	}
	return len(a.outputsOnDisk(s)) > 0
}

func (a Auditor) outputsOnDisk(s study.Study) (files []string) {
	for _, folder := range workspace.OutputFolders {
		found, _ := a.Dir.List(a.Outputs.Of(s.Name).In(folder)) // what cannot be listed fails when it is compared
		files = append(files, found...)
	}
	return files
}
