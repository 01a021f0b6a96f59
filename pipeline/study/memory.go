package study

import (
	"io"

	"trolley/pipeline/frame"
	"trolley/pipeline/progress"
	"trolley/pipeline/workspace"
)

// A memory holds one study's tables in place of files, for the commands that try
// a design out and must leave the workspace as it is.
type memory map[string]*frame.Table // by the path of the file

// restsOnImports reports whether an ingested study has the user's tables in
// memory, and so generates nothing.
func (e *env) restsOnImports() bool {
	for file := range e.runner.memory {
		if workspace.IsIn(importedFolder(e.study.Name), file) {
			return true
		}
	}
	return false
}

// ingestInMemory returns the environment of a silent runner that has ingested the study.
func (r *Runner) ingestInMemory(s Study) (*env, error) {
	trial := *r
	trial.memory, trial.Log = memory{}, progress.New(io.Discard)
	e := &env{&trial, s, trial.Begin()}
	return e, r.failed(s, IngestStage, e.ingest())
}
