// Package engine runs studies: it takes the locks, decides which stages are stale, runs
// them, and stores what they make. Package study is its face towards a study's author.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trolley/internal/engine/history"
	"trolley/internal/engine/looks"
	"trolley/internal/engine/stage"
	"trolley/internal/generate/backend"
	"trolley/internal/ingest/imports"
	"trolley/internal/progress"
	"trolley/internal/render/methods"
	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// An Engine runs studies in one workspace.
type Engine struct {
	// CopyOf is set where Dir is a scratch copy of a workspace, whose history then tells a pilot.
	CopyOf workspace.Dir
	stage.Context
	Params *params.Params
	Log    *progress.Log
	// Consent is asked before a paid call that no cap covers. Nil refuses.
	Consent func() error
	Command Command
}

// New returns an engine for a workspace. Program is a hash of the program's code.
func New(dir workspace.Dir, program string, p *params.Params, log *progress.Log) (*Engine, error) {
	effective, err := p.Effective()
	return &Engine{Context: stage.Context{Dir: dir, Program: program, Params: effective}, Params: p, Log: log}, err
}

// A Command is what the command line adds to a run. Any part may be unset.
type Command struct {
	Totals  *backend.Totals  // sums up the calls of all studies
	Options *history.Options // are kept for a run on real models
	// Confirm is asked before a paid run that leaves recorded calls unused.
	Confirm func() error
	// Repeat returns what to type to bring a run's outputs back.
	Repeat func(study string, run history.Run) string
}

// A Study is a study as the engine sees it.
type Study struct {
	imports.Study
	Title    string
	Catalog  *result.Catalog // may be nil
	Params   func() any
	Methods  func(any) methods.Account // may be nil
	Ingest   func(*Scope) error
	Generate func(context.Context, *Scope, *ask.Session) error
	Analyze  func(*Analysis) error
	Render   func(*Rendering) error
	// Undecidable names the claims that the design cannot decide. It may be nil.
	Undecidable func(context.Context, *Scope, *ask.Session) ([]string, error)
	// Slicing says how the design can be bought in parts, and what its claims need. It may be nil.
	Slicing func(*Scope) (looks.Slicing, []looks.Claim, error)
	// Purchase is the part of the design that the protocol asks; see Scope.takeLooks.
	Purchase *looks.Purchase
}

// Run brings a study up to date as far as the last stage. Unless mayCall is set
// it calls no model, and works from the observations of the last finished run.
func (e *Engine) Run(ctx context.Context, s Study, last string, mayCall bool) error {
	release, err := e.lock(s.Name)
	if err != nil {
		return err
	}
	defer release()
	earlier, err := e.rememberRun(s, nil)
	if err != nil {
		return err
	}
	ran := false
	for _, current := range stage.Names[:slices.Index(stage.Names, last)+1] {
		if ctx.Err() != nil {
			return fmt.Errorf("%s: interrupted; the same command goes on from here", s.Name)
		}
		did, err := e.runStage(ctx, s, current, mayCall)
		if err != nil {
			return e.failed(s, current, err)
		}
		if current == stage.Generate && mayCall {
			_ = os.Remove(e.unfinishedFile(s)) // if it stays, it only makes analyze more careful
			if err := e.afterGenerate(s, earlier); err != nil {
				return err
			}
		}
		ran = ran || did
	}
	if !ran {
		e.Log.Printf("%s: nothing to do", s.Name)
	}
	if err := WithdrawComparison(e.Dir); err != nil {
		return err
	}
	if last == stage.Render {
		return cmp.Or(WriteJoint(e.Dir, e.Outputs), e.noteDeviations(s))
	}
	return nil
}

// failed says where an error arose. It returns nil for nil.
func (e *Engine) failed(s Study, at string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", s.Name, at, e.Params.Locate(workspace.ParamsFile, s.Name, err))
}

func (e *Engine) runStage(ctx context.Context, s Study, current string, mayCall bool) (ran bool, err error) {
	previous, changes, err := e.changes(s, current)
	if err != nil {
		return false, err
	}
	if current == stage.Generate {
		imported, err := e.Dir.List(e.Outputs.Of(s.Name).Imported())
		if err != nil {
			return false, err
		}
		if len(imported) > 0 {
			e.noteImported(s)
		} else if len(changes) > 0 && !mayCall {
			return false, e.allowOldObservations(s, previous, changes)
		}
	}
	if len(changes) == 0 {
		previous.KeepHashes()
		return false, nil
	}
	scope := e.NewScope(s)
	defer scope.Work.Discard()
	switch current {
	case stage.Ingest:
		err = scope.ingest()
	case stage.Generate:
		err = scope.generate(ctx)
	case stage.Analyze:
		err = scope.analyze()
	case stage.Render:
		err = scope.render()
	}
	if err != nil {
		return false, err
	}
	if err := scope.Work.Commit(e.Outputs.Of(s.Name).Record(current), previous, func(text string) { scope.Notef("%s", text) }); err != nil {
		return false, err
	}
	scope.Notef("%s done", current)
	return true, nil
}

// allowOldObservations accepts the observations of a finished run under other
// parameters, with a warning. It refuses if they are altered or incomplete, or
// if a later run did not finish, or the journal has moved on.
func (e *Engine) allowOldObservations(s Study, previous *stage.Record, changes []stage.Change) error {
	remedy := fmt.Sprintf("run `%s`", e.Outputs.Of(s.Name).Command("generate"))
	if e.Outputs.Variant() == "" {
		remedy += fmt.Sprintf(" or `make %s`", s.Name)
	}
	if previous == nil {
		return fmt.Errorf("there are no observations yet; %s", remedy)
	}
	for _, c := range changes {
		switch {
		case c.Output, strings.HasPrefix(c.Path, e.Outputs.Of(s.Name).Imported()):
			return fmt.Errorf("%s; %s", c.Reason, remedy)
		case strings.HasPrefix(c.Path, workspace.Runs(s.Name)), strings.HasPrefix(c.Path, e.Outputs.Of(s.Name).Journal()):
			return fmt.Errorf("the journal has changed since the observations were made, so a run may be unfinished; %s", remedy)
		}
	}
	if _, err := os.Stat(e.unfinishedFile(s)); err == nil {
		return fmt.Errorf("the last run is unfinished, and the observations are those of an earlier one; %s", remedy)
	}
	e.Log.Printf("%s: warning: using the observations of the last finished run, although %s; to renew them, %s",
		s.Name, changes[0].Reason, remedy)
	return nil
}

// unfinishedFile exists from the start of a run until its observations are stored.
func (e *Engine) unfinishedFile(s Study) string {
	return e.Dir.Path(e.Outputs.Of(s.Name).In(workspace.DerivedFolder, ".unfinished"))
}

func (e *Engine) markUnfinished(s Study) error {
	file := e.unfinishedFile(s)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, nil, 0o666)
}

func (e *Engine) changes(s Study, of string) (*stage.Record, []stage.Change, error) {
	previous, err := e.Load(e.Outputs.Of(s.Name).Record(of))
	if err != nil {
		return nil, nil, err
	}
	changes, err := e.Changes(previous)
	if of == stage.Generate && err == nil {
		changes = e.withoutOthersCalls(s, previous, changes)
	}
	return previous, changes, err
}

func (e *Engine) lock(name string) (release func(), err error) {
	return e.Dir.Lock(name, e.waiting(name))
}

func (e *Engine) waiting(name string) func() {
	return func() { e.Log.Printf("%s: waiting for another trolley process in this workspace", name) }
}
