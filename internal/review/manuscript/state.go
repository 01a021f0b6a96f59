package manuscript

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine/frozen"
	"trolley/internal/engine/stage"
	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// recordFile is a stage's record of the results that the manuscript was written from.
const recordFile = ".record.json"

func folderOf(outputs workspace.Outputs) string { return path.Join(Folder, outputs.Root) }

// recordOf names the stages' own records as inputs, since each of those holds the hash of every result.
func recordOf(dir workspace.Dir, outputs workspace.Outputs, studies []string) (*stage.Record, error) {
	var inputs []string
	for _, study := range studies {
		inputs = append(inputs, outputs.Of(study).Record(stage.Analyze), outputs.Of(study).Record(stage.Render))
	}
	if outputs.Variant() == "" {
		inputs = append(inputs, compare.RecordFile, outputs.ComparisonPage())
	}
	if len(frozen.Names(dir)) > 0 {
		inputs = append(inputs, outputs.Deviations())
	}
	return stage.RecordOfInputs(dir, inputs)
}

// A State says how a run's manuscript stands to its results. It is empty if there is no manuscript.
type State struct {
	Folder    string
	Studies   []string // that it is about
	HasRecord bool
	Stale     []string // why it must be written again
	// Unmerged lists the files that the author has changed, and that the last results would give other content.
	Unmerged []string
}

// StateOf reads a manuscript's state, and changes nothing.
func StateOf(dir workspace.Dir, outputs workspace.Outputs) (State, error) {
	folder := folderOf(outputs)
	var numbers struct{ Studies map[string]json.RawMessage }
	if workspace.ReadJSON(dir, path.Join(folder, numbersFile), &numbers) != nil {
		return State{}, nil
	}
	state := State{Folder: folder, Studies: slices.Sorted(maps.Keys(numbers.Studies))}
	written, _ := readManifest(dir, path.Join(folder, manifestFile)) // Write reports one that is damaged
	for _, name := range slices.Sorted(maps.Keys(written.Files)) {
		if own, isNew := strings.CutSuffix(name, newSuffix); isNew {
			state.Unmerged = append(state.Unmerged, path.Join(folder, own))
		}
	}

	context := stage.Context{Dir: dir, Outputs: outputs}
	record, err := context.Load(path.Join(folder, recordFile))
	if record == nil {
		state.Stale = []string{"nothing says which results it was written from"}
		return state, err
	}
	changes, err := context.Changes(record)
	state.HasRecord, state.Stale = true, lists.Map(changes, func(c stage.Change) string { return c.Reason })
	return state, err
}
