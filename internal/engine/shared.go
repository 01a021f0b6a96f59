package engine

import (
	"slices"

	"trolley/internal/engine/history"
	"trolley/internal/engine/stage"
	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/workspace"
)

// The main run and its variants share a study's journal of real models. A run rests
// only on the segments that hold its own calls, so that it stays up to date, and
// its report stays the same, while the others add theirs.

// watchJournal makes the segments that hold these calls inputs of the stage.
func (s *Scope) watchJournal(calls []ask.Call) error {
	keys := map[string]bool{}
	for _, call := range calls {
		if call.Source != lineage.Simulated {
			keys[call.Call] = true
		}
	}
	holds, err := s.segmentsWith(s.Study, keys)
	if err != nil {
		return err
	}
	return s.Work.WatchSome(workspace.Runs(s.Study.Name), holds)
}

// segmentsWith returns a function that reports whether a file of the journal holds one of the calls.
func (e *Engine) segmentsWith(s Study, keys map[string]bool) (func(file string) bool, error) {
	holding := map[string]bool{}
	err := journal.Summarise(e.Dir.Path(workspace.Runs(s.Name)), func(r journal.Summary) {
		if keys[r.Key] {
			holding[r.Segment] = true
		}
	})
	return func(file string) bool { return holding[e.Dir.Path(file)] }, err
}

// withoutOthersCalls drops a change of the journal's listing that only other runs' calls have made.
// If that cannot be told, the change stays, and the stage meets the same error when it runs.
func (e *Engine) withoutOthersCalls(s Study, previous *stage.Record, changes []stage.Change) []stage.Change {
	folder := workspace.Runs(s.Name)
	ofListing := func(c stage.Change) bool { return c.Path == folder }
	if !slices.ContainsFunc(changes, ofListing) {
		return changes
	}
	scope := e.NewScope(s)
	keys, err := scope.Levels(scope.Paths.Observations(CallsTable), "call")
	if keys == nil || err != nil {
		return changes
	}
	holds, err := e.segmentsWith(s, keys)
	if err != nil {
		return changes
	}
	h, err := history.Read(e.Dir, s.Name)
	if err != nil {
		return changes
	}
	files, err := e.Dir.List(folder)
	isNewAndMatters := func(file string) bool {
		isOthers := workspace.IsSegment(file) && h.Buyer(file) != e.Outputs.Variant()
		return !slices.Contains(previous.Folders[folder], file) && (holds(file) || !isOthers)
	}
	if err != nil || slices.ContainsFunc(files, isNewAndMatters) {
		return changes
	}
	return slices.DeleteFunc(changes, ofListing)
}
