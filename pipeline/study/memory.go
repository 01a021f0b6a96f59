package study

import (
	"io"

	"trolley/pipeline/frame"
	"trolley/pipeline/progress"
)

// A memory holds one study's tables in place of files, for the commands that try
// a design out and must leave the workspace as it is.
type memory map[stored]*frame.Table

type stored struct{ folder, name string }

// imported reports whether the study rests on the user's tables, and so generates nothing.
func (m memory) imported() bool {
	for table := range m {
		if table.folder == importedFolder {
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
