// Package history remembers a study's runs on real models, apart from their
// journal: which files the journal had, how each run was started, and what its calls rested on.
package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

const format = 1

// File is outside the journal's folder, so that it is not lost together with that.
func File(study string) string { return workspace.Raw("history", study+".json") }

// A History is the contents of one study's File.
type History struct {
	Format   int              `json:"format"`
	Segments map[string]int64 `json:"segments,omitempty"` // the journal's files, with their sizes
	Excused  []string         `json:"excused,omitempty"`  // files that were renamed, or that the user chose to do without
	Runs     []Run            `json:"runs,omitempty"`
	Bases    map[string]Basis `json:"bases,omitempty"` // by BasisKey
	// Buyers names the variant that wrote a segment, by the segment's stem. The others are the main run's.
	Buyers map[string]string `json:"buyers,omitempty"`
}

// BasisKey names a model, given as provider/model, in one run. The main run's variant is "".
func BasisKey(variant, model string) string {
	if variant == "" {
		return model
	}
	return variant + " " + model
}

// A Run is one way in which the study was run on real models.
type Run struct {
	Date    string   `json:"date"`    // of the first time, in UTC
	Options *Options `json:"options"` // nil if the run was before they were kept
	Params  Values   `json:"params"`  // those that ingest and generate read
	Variant string   `json:"variant,omitempty"`
}

// Options are what the command line said.
type Options struct {
	Preset string   `json:"preset,omitempty"`
	Set    []string `json:"set,omitempty"`
	Models []string `json:"models,omitempty"`
	Judges []string `json:"judges,omitempty"`
}

// Values are parameters by their dotted keys.
type Values map[string]json.RawMessage

// A Basis is what a model's latest new calls rested on.
type Basis struct {
	Params Values            `json:"params"`
	Inputs map[string]string `json:"inputs"` // hashes by path
	Unused int               `json:"unused"` // recorded calls that this design had no use for
}

// Read returns a study's history, which is empty if there is no file.
func Read(dir workspace.Dir, study string) (*History, error) {
	h := &History{Format: format, Segments: map[string]int64{}, Bases: map[string]Basis{}, Buyers: map[string]string{}}
	data, err := dir.Read(File(study))
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, h)
	if h.Format > format {
		return nil, fmt.Errorf("%s: %w", File(study), workspace.ErrNewer)
	} else if err != nil {
		return nil, fmt.Errorf("%s: the file is damaged (%w); restore it, or delete it once the journal is known to be whole", File(study), err)
	}
	return h, nil
}

// Update lets change alter a study's history, and stores it if that made a difference.
func Update(dir workspace.Dir, study string, change func(*History) error) error {
	release, err := dir.Lock(study+"-history", func() {})
	if err != nil {
		return err
	}
	defer release()
	h, err := Read(dir, study)
	if err != nil {
		return err
	}
	before := h.encode()
	if err := change(h); err != nil || bytes.Equal(before, h.encode()) {
		return err
	}
	return dir.Write(File(study), h.encode())
}

func (h *History) encode() []byte {
	data, _ := workspace.EncodeJSON(h) // its raw values are valid JSON
	return data
}

// credentials finds the password and the query in an address, which are not stored.
var credentials = regexp.MustCompile(`(://)(?:[^/@\s]+@)?([^?\s"',}\]]*)(?:\?[^\s"',}\]]*)?`)

// OptionsOf returns the options that are worth repeating.
func OptionsOf(o params.Overrides) *Options {
	options := &Options{Preset: o.Preset, Models: o.Models, Judges: o.Judges}
	for _, assignment := range o.Set {
		if key, _, _ := strings.Cut(assignment, "="); key != "without_missing" {
			options.Set = append(options.Set, credentials.ReplaceAllString(assignment, "$1$2"))
		}
	}
	return options
}

// Add keeps a run, and returns it as it is kept. A run without options matches any run with the same parameters.
func (h *History) Add(variant string, options *Options, values Values) Run {
	for i := range slices.Backward(h.Runs) {
		known := &h.Runs[i]
		optionsMatch := options == nil || known.Options == nil || reflect.DeepEqual(options, known.Options)
		if known.Variant == variant && known.Params.agree(values) && optionsMatch {
			known.Options = cmp.Or(known.Options, options)
			maps.Copy(known.Params, values) // a run that was cut short had read only some
			return *known
		}
	}
	h.Runs = append(h.Runs, Run{Date: time.Now().UTC().Format(time.DateOnly), Options: options, Params: values, Variant: variant})
	return h.Runs[len(h.Runs)-1]
}

// agree reports whether the keys that both have hold the same values.
func (v Values) agree(other Values) bool {
	for key := range v {
		if _, shared := other[key]; shared && v.Text(key) != other.Text(key) {
			return false
		}
	}
	return true
}

// Text returns a value as JSON on one line.
func (v Values) Text(key string) string {
	var text bytes.Buffer
	_ = json.Compact(&text, v[key]) // an absent value gives ""
	return text.String()
}

// HaveRealModel reports whether a model under study, or a judge, is not a simulated one.
func (v Values) HaveRealModel(study string) bool {
	for _, key := range []string{study + ".models_under_study", study + ".supporting_models"} {
		var models []params.Model
		_ = json.Unmarshal(v[key], &models) // imported tables have none
		if slices.ContainsFunc(models, func(m params.Model) bool { return !m.Simulated() }) {
			return true
		}
	}
	return false
}

// RanUnder reports whether a run with these parameters was ever made under a preset.
func (h *History) RanUnder(preset, variant string, values Values) bool {
	return slices.ContainsFunc(h.Runs, func(run Run) bool {
		return run.Variant == variant && run.Options != nil && run.Options.Preset == preset && run.Params.agree(values)
	})
}
