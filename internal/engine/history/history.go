// Package history remembers a study's runs on real models, apart from their
// journal: which files the journal had, how each run was started, and what its calls rested on.
package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"trolley/internal/secret"
	"trolley/pipeline/params"
)

// A History is what a study's Folder holds. It only ever grows, so the histories of two clones merge.
type History struct {
	Segments []Segment        `json:"segments,omitempty"` // the journal's files, as they have been seen
	Excused  []Segment        `json:"excused,omitempty"`  // those that were renamed, or that the user chose to do without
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
	Number  int      `json:"number"` // of the runs before it, which orders those of one day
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
	// Revision counts the bases that the model has had. The highest holds.
	Revision int `json:"revision"`
}

// SetBasis replaces a model's basis.
func (h *History) SetBasis(key string, basis Basis) {
	known := h.Bases[key]
	basis.Revision = known.Revision
	if !bytes.Equal(encode(known), encode(basis)) {
		basis.Revision++
		h.Bases[key] = basis
	}
}

// OptionsOf returns the options that are worth repeating.
func OptionsOf(o params.Overrides) *Options {
	options := &Options{Preset: o.Preset, Models: o.Models, Judges: o.Judges}
	for _, assignment := range o.Set {
		if key, _, _ := strings.Cut(assignment, "="); key != "without_missing" {
			options.Set = append(options.Set, secret.Text(assignment))
		}
	}
	return options
}

// Add keeps a run, and returns it as it is kept. A run without options matches any run with the same parameters.
func (h *History) Add(variant string, options *Options, values Values) Run {
	return h.include(Run{Date: time.Now().UTC().Format(time.DateOnly), Options: options, Params: values, Variant: variant, Number: len(h.Runs)})
}

func (h *History) include(run Run) Run {
	for i := range slices.Backward(h.Runs) {
		known := &h.Runs[i]
		if known.Variant == run.Variant && known.Options.match(run.Options) && known.Params.agree(run.Params) {
			known.Options = cmp.Or(known.Options, run.Options)
			known.Params = lo.Assign(known.Params, run.Params) // a run that was cut short had read only some
			return *known
		}
	}
	h.Runs = append(h.Runs, run)
	return run
}

func (o *Options) match(other *Options) bool {
	return o == nil || other == nil ||
		o.Preset == other.Preset && slices.Equal(o.Set, other.Set) && slices.Equal(o.Models, other.Models) && slices.Equal(o.Judges, other.Judges)
}

// agree reports whether the keys that both have hold the same values.
func (v Values) agree(other Values) bool {
	for key := range v {
		if value, shared := other[key]; shared && !bytes.Equal(v[key], value) && v.Text(key) != other.Text(key) {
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
