package study

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trolley/pipeline/params"
	"trolley/pipeline/progress"
	"trolley/pipeline/stage"
	"trolley/pipeline/workspace"
)

// A Stage is one of the four.
type Stage string

// The stages.
const (
	IngestStage   Stage = stage.Ingest
	GenerateStage Stage = stage.Generate
	AnalyzeStage  Stage = stage.Analyze
	RenderStage   Stage = stage.Render
)

// A Runner runs studies in one workspace.
type Runner struct {
	stage.Context
	Params *params.Params
	Log    *progress.Log
	// Consent is asked before a paid call that no cap covers. Nil refuses.
	Consent func() error

	memory memory // if set, tables are kept here, and not in files
}

// NewRunner returns a runner. Program is a hash of the program's code.
func NewRunner(dir workspace.Dir, program string, p *params.Params, log *progress.Log) (*Runner, error) {
	effective, err := p.Effective()
	return &Runner{Context: stage.Context{Dir: dir, Program: program, Params: effective}, Params: p, Log: log}, err
}

// Run brings a study up to date as far as the last stage. Unless mayCall is set
// it calls no model, and works from the observations of the last finished run.
func (r *Runner) Run(ctx context.Context, s Study, last Stage, mayCall bool) error {
	release, err := r.lock(s.Name)
	if err != nil {
		return err
	}
	defer release()
	ran := false
	for _, name := range stage.Names[:slices.Index(stage.Names, string(last))+1] {
		current := Stage(name)
		if ctx.Err() != nil {
			return fmt.Errorf("%s: interrupted; the same command goes on from here", s.Name)
		}
		did, err := r.runStage(ctx, s, current, mayCall)
		if err != nil {
			return r.failed(s, current, err)
		}
		if current == GenerateStage && mayCall {
			_ = os.Remove(r.unfinishedFile(s)) // if it stays, it only makes analyze more careful
		}
		ran = ran || did
	}
	if !ran {
		r.Log.Printf("%s: nothing to do", s.Name)
	}
	if last == RenderStage {
		return r.writeJoint()
	}
	return nil
}

// failed says where an error arose. It returns nil for nil.
func (r *Runner) failed(s Study, at Stage, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", s.Name, at, r.Params.Locate(workspace.ParamsFile, s.Name, err))
}

func (r *Runner) runStage(ctx context.Context, s Study, current Stage, mayCall bool) (ran bool, err error) {
	previous, changes, err := r.changes(s, current)
	if err != nil {
		return false, err
	}
	if current == GenerateStage {
		imported, err := r.Dir.List(importedFolder(s.Name))
		if err != nil {
			return false, err
		}
		if len(imported) > 0 {
			r.noteImported(s)
		} else if len(changes) > 0 && !mayCall {
			return false, r.allowOldObservations(s, previous, changes)
		}
	}
	if len(changes) == 0 {
		return false, nil
	}
	e := &env{r, s, r.Begin()}
	switch current {
	case IngestStage:
		err = e.ingest()
	case GenerateStage:
		err = e.generate(ctx)
	case AnalyzeStage:
		err = e.analyze()
	case RenderStage:
		err = e.render()
	}
	if err != nil {
		return false, err
	}
	if err := e.work.Commit(recordFile(s, current), previous, func(text string) { e.Notef("%s", text) }); err != nil {
		return false, err
	}
	e.Notef("%s done", current)
	return true, nil
}

// allowOldObservations accepts the observations of a finished run under other
// parameters, with a warning. It refuses if they are altered or incomplete, or
// if a later run did not finish, or the journal has moved on.
func (r *Runner) allowOldObservations(s Study, previous *stage.Record, changes []stage.Change) error {
	remedy := fmt.Sprintf("run `trolley generate %s` or `make %s`", s.Name, s.Name)
	if previous == nil {
		return fmt.Errorf("there are no observations yet; %s", remedy)
	}
	for _, c := range changes {
		switch {
		case c.Output, strings.HasPrefix(c.Path, importedFolder(s.Name)):
			return fmt.Errorf("%s; %s", c.Reason, remedy)
		case strings.HasPrefix(c.Path, workspace.Runs(s.Name)), strings.HasPrefix(c.Path, workspace.SimulatedRuns(s.Name)):
			return fmt.Errorf("the journal has changed since the observations were made, so a run may be unfinished; %s", remedy)
		}
	}
	if _, err := os.Stat(r.unfinishedFile(s)); err == nil {
		return fmt.Errorf("the last run is unfinished, and the observations are those of an earlier one; %s", remedy)
	}
	r.Log.Printf("%s: warning: using the observations of the last finished run, although %s; to renew them, %s",
		s.Name, changes[0].Reason, remedy)
	return nil
}

// unfinishedFile exists from the start of a run until its observations are stored.
func (r *Runner) unfinishedFile(s Study) string {
	return r.Dir.Path(workspace.Derived(s.Name, ".unfinished"))
}

func (r *Runner) markUnfinished(s Study) error {
	file := r.unfinishedFile(s)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, nil, 0o666)
}

func recordFile(s Study, of Stage) string { return stage.RecordFile(s.Name, string(of)) }

func (r *Runner) changes(s Study, of Stage) (*stage.Record, []stage.Change, error) {
	previous, err := r.Load(recordFile(s, of))
	if err != nil {
		return nil, nil, err
	}
	changes, err := r.Changes(previous)
	return previous, changes, err
}

func (r *Runner) lock(name string) (release func(), err error) {
	return r.Dir.Lock(name, r.waiting(name))
}

func (r *Runner) waiting(name string) func() {
	return func() { r.Log.Printf("%s: waiting for another trolley process in this workspace", name) }
}
