package stage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/prompt"
	"trolley/pipeline/workspace"
)

// A Recipe is the parameters, files and program behind one study.
// It serves both the deviations from a frozen plan and the comparison of variants.
type Recipe struct {
	Program string                     `json:"program"` // a hash of its code
	Params  map[string]json.RawMessage `json:"params"`  // by dotted key
	Files   map[string]string          `json:"files"`   // SHA-256 by path
}

// RecipeOf returns the recipe that some stages followed, any of which may be nil. Where
// they read different values of a parameter, the first counts.
func RecipeOf(records ...*Record) Recipe {
	r := Recipe{Params: map[string]json.RawMessage{}, Files: map[string]string{}}
	for _, record := range slices.Backward(records) {
		if record == nil {
			continue
		}
		r.Program = record.Program
		maps.Copy(r.Params, record.Params)
		for file, hash := range record.Inputs {
			if hash != "" && workspace.IsSource(file) {
				r.Files[path.Clean(filepath.ToSlash(workspace.OriginalOf(file)))] = hash
			}
		}
	}
	return r
}

// The kinds of Difference.
const (
	OfParameter = "parameter"
	OfFile      = "file"
	OfProgram   = "program"
)

// A Difference is one thing that two recipes disagree on. A file that one lacks is "" there.
type Difference struct{ Kind, Name, Was, Is string }

// Since returns how the recipe differs from an earlier one. A parameter that its stages did not read has no say.
func (r Recipe) Since(earlier Recipe) (all []Difference) {
	for _, key := range slices.Sorted(maps.Keys(r.Params)) {
		was, is := ValueText(key, earlier.Params[key]), ValueText(key, r.Params[key])
		_, known := earlier.Params[key]
		// A parameter that a later release added is no change while it has its default.
		isDefault := slices.Contains([]string{"null", "false", "0", `""`, "[]"}, is)
		if key == "restate" {
			isDefault = is == "true"
		}
		// That the command line named the models shows in the models themselves.
		if was != is && (known || !isDefault) && key != "models_named" {
			all = append(all, Difference{OfParameter, key, was, is})
		}
	}
	files := slices.AppendSeq(slices.Collect(maps.Keys(r.Files)), maps.Keys(earlier.Files))
	for _, file := range lists.SortedDistinct(files) {
		if earlier.wordsOf(file) != r.wordsOf(file) {
			all = append(all, Difference{OfFile, file, earlier.Files[file], r.Files[file]})
		}
	}
	if r.Program != earlier.Program {
		all = append(all, Difference{OfProgram, "trolley", earlier.Program, r.Program})
	}
	return all
}

// wordsOf returns a file's hash. The usual template restate counts as absent, since its words are sent in either case.
func (r Recipe) wordsOf(file string) string {
	if prompt.IsUsualRestate(file, r.Files[file]) {
		return ""
	}
	return r.Files[file]
}

// ValueText returns a parameter's value as JSON on one line. Models lose their prices, which are no part of a design.
func ValueText(key string, value json.RawMessage) string {
	var models []map[string]any
	if listsModels(key) && json.Unmarshal(value, &models) == nil {
		for _, m := range models {
			delete(m, "prices")
		}
		value, _ = json.Marshal(models) // it was just decoded
	}
	var text bytes.Buffer
	_ = json.Compact(&text, value) // an absent value gives ""
	return text.String()
}

// What says in a word what became of a file or the program, or gives a parameter's two values.
func (d Difference) What() string {
	switch {
	case d.Kind == OfParameter:
		was, is := d.Worded()
		return "was " + cmp.Or(was, "not set") + ", and is " + is
	case d.Was == "":
		return "is new"
	case d.Is == "":
		return "is not used"
	}
	return "has changed"
}
