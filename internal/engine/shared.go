package engine

import (
	"slices"

	"trolley/internal/layout"
	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stage"
	"trolley/pipeline/workspace"
)

// The main run and its variants share a study's journal of real models. A run rests
// only on the segments that hold its own calls, so that it stays up to date, and
// its report stays the same, while the others add theirs.

// watchJournal makes the segments that hold these calls inputs of the stage.
func (s *Scope) watchJournal(calls []ask.Call) error {
	var keys []string
	for _, call := range calls {
		if call.Source != lineage.Simulated {
			keys = append(keys, call.Call)
		}
	}
	holds, err := s.segmentsWith(s.Study, keys)
	if err != nil {
		return err
	}
	return s.Work.WatchSome(workspace.Runs(s.Study.Name), holds)
}

// segmentsWith returns a function that reports whether a file of the journal holds one of the calls.
func (e *Engine) segmentsWith(s Study, keys []string) (func(file string) bool, error) {
	wanted := make(map[string]bool, len(keys))
	for _, key := range keys {
		wanted[key] = true
	}
	holding := map[string]bool{}
	err := journal.Summarise(e.Dir.Path(workspace.Runs(s.Name)), func(r journal.Summary) {
		if wanted[r.Key] {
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
	calls, err := scope.frame(scope.Paths.Observations(CallsTable))
	if calls == nil || err != nil {
		return changes
	}
	keys := make([]string, calls.Len())
	for i, column := 0, calls.Column("call"); i < len(keys); i++ {
		keys[i] = column.Cell(i)
	}
	holds, err := e.segmentsWith(s, keys)
	if err != nil {
		return changes
	}
	h, err := e.History(s.Name)
	if err != nil {
		return changes
	}
	files, err := e.Dir.List(folder)
	isNewAndMatters := func(file string) bool {
		isOthers := layout.IsSegment(file) && h.Buyer(file) != e.Outputs.Variant()
		return !slices.Contains(previous.Folders[folder], file) && (holds(file) || !isOthers)
	}
	if err != nil || slices.ContainsFunc(files, isNewAndMatters) {
		return changes
	}
	return slices.DeleteFunc(changes, ofListing)
}
