// Package params reads params.yaml, lays a preset, a variant and the command line over it,
// and checks every key and value against the Go types that will hold them.
//
// A field is named by its yaml tag, and may be bounded by the tags min, max and
// oneof (choices separated by "|"). On a list, the bounds apply to each element.
//
// A list of structs with the tag named:"FIELD" may be written as a mapping from that
// field to the others. In a struct, the tag short:"list" or short:"value" marks the
// field that is set when the file gives only a list or a value.
package params

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// Common holds the parameters that all studies share.
type Common struct {
	Version  int          `yaml:"version" min:"1" max:"1"`
	Preset   string       `yaml:"preset"`
	Seed     int64        `yaml:"seed"`
	Models   []Model      `yaml:"models"`
	Judges   []Model      `yaml:"judges"`
	Sampling llm.Sampling `yaml:"sampling"`
	Limits   Limits       `yaml:"limits"`
	Attempts int          `yaml:"attempts" min:"1" max:"100"`
	Offline  bool         `yaml:"offline"`
	Reparse  bool         `yaml:"reparse"`
	// Restate asks a model what it answered, if a reply does not state that. Otherwise the question is put again.
	Restate bool `yaml:"restate"`
	// StopIfUnusable stops a model nearly all of whose first new replies in a step cannot be used.
	StopIfUnusable bool `yaml:"stop_if_unusable"`
	// WithoutMissing lets a run make calls although a part of the journal is missing.
	WithoutMissing bool `yaml:"without_missing"`
	// SpendingCap is the most dollars that the workspace may ever spend; nil is no cap.
	SpendingCap *float64 `yaml:"spending_cap,omitempty" min:"0" max:"1000000000"`
	// Adaptive buys a design in looks, and stops once its claims are decided.
	Adaptive bool `yaml:"adaptive"`
	// OnlyClaims, if any, leaves out the calls that these claims do not need.
	OnlyClaims []string `yaml:"only_claims"`
	// Batch sends calls in batches wherever the provider has them.
	Batch   bool    `yaml:"batch"`
	Batches Batches `yaml:"batches"`
	// ServiceTier applies to live calls, wherever the provider has it.
	ServiceTier string `yaml:"service_tier,omitempty" oneof:"default|flex"`
}

// Batches govern how batches are sent, and never what a model answers.
type Batches struct {
	// Stragglers is the most calls of a model that go live, to spare a wave of their own.
	Stragglers  int     `yaml:"stragglers" min:"0"`
	PollSeconds float64 `yaml:"poll_seconds" min:"0.001" max:"3600"`
}

// Params are the effective parameters.
type Params struct {
	Common
	// ModelsNamed is set when the command line chose the models.
	ModelsNamed bool
	// Variants are all that the file lists, in its order.
	Variants []Variant

	sections map[string]any
	places   map[string]string
	ownFiles map[string]string // by study; see selfContained
	faults   map[string]error  // what is wrong with a study that has its own file
	recorded bool              // the parameters are a past run's, and keep the prices of that day
	today    *Params           // the current parameters, set only when loading a frozen plan; see Thaw
}

// Overrides are what the program and its command line add to the file.
type Overrides struct {
	Preset         string
	Set            []string // KEY=VALUE
	Models, Judges []string // PROVIDER/NAME
	Variant        string
	// Checks, by study, take the place of the sections' methods Check.
	Checks map[string]func(section any) error
}

func (o Overrides) check(study string, section any) error {
	if check := o.Checks[study]; check != nil {
		return check(section)
	}
	if checker, ok := section.(interface{ Check() error }); ok {
		return checker.Check()
	}
	return nil
}

// Load reads the contents of params.yaml. Sections gives, for each study, a
// pointer to a struct of defaults, which Load fills in. A section may have a
// method Check() error, for rules that span fields; see Invalid.
func Load(file string, data []byte, sections map[string]any, overrides Overrides) (*Params, error) {
	return loadLayers(file, data, sections, overrides, new(Params))
}

// loadLayers fills in p. The caller sets only p.recorded or p.today.
func loadLayers(file string, data []byte, sections map[string]any, overrides Overrides, p *Params) (*Params, error) {
	p.Common = Common{Version: 1, Attempts: 3, Restate: true, StopIfUnusable: true, Limits: defaultLimits(), Sampling: llm.Sampling{MaxTokens: 2048}}
	p.Batches = Batches{Stragglers: 5, PollSeconds: 60}
	p.sections, p.places = map[string]any{}, map[string]string{}
	p.ownFiles, p.faults = map[string]string{}, map[string]error{}
	layers, variants, err := readLayers(file, data, schemaOf(sections), overrides)
	if err != nil {
		return nil, err
	}
	merged, given := viper.New(), map[string]bool{}
	for _, l := range append(p.readOwnFiles(sections), layers...) {
		for key := range l.values {
			given[key] = given[key] || !l.ofVariant
		}
		mergeNamed(l.values, "", merged.Get)
		if err := merged.MergeConfigMap(l.values); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		maps.Copy(p.places, l.places)
	}
	if err := merged.Unmarshal(&p.Common, byYAMLTag); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if p.today != nil {
		p.callAs(p.today)
	}
	studies := slices.Sorted(maps.Keys(sections))
	p.Variants = describeVariants(variants, studies)
	if err := p.settleModels(overrides, studies); err != nil {
		return nil, p.Locate(file, "", err)
	}
	for _, name := range studies {
		if !given[name] || p.faults[name] != nil {
			continue
		}
		section := sections[name]
		err := merged.UnmarshalKey(name, section, byYAMLTag)
		if err == nil {
			err = overrides.check(name, section)
		}
		lists := modelsIn("", reflect.ValueOf(section))
		for _, key := range slices.Sorted(maps.Keys(lists)) {
			err = cmp.Or(err, p.complete(key, slices.Clone(lists[key]), studies))
		}
		switch {
		case err == nil:
			p.sections[name] = section
		case p.ownFiles[name] != "":
			p.faults[name] = p.Locate(file, name, err)
		default:
			return nil, p.Locate(file, name, err)
		}
	}
	return p, nil
}

func byYAMLTag(c *mapstructure.DecoderConfig) {
	c.TagName, c.SquashTagOption, c.WeaklyTypedInput = "yaml", "inline", false
	// A list that is given replaces its default, and is not laid over it.
	c.DecodeHook = func(from, to reflect.Value) (any, error) {
		if to.Kind() == reflect.Slice && to.CanSet() {
			to.SetZero()
		}
		return from.Interface(), nil
	}
}

// Section returns the pointer that Load filled in for a study, or nil if
// params.yaml does not mention the study.
func (p *Params) Section(study string) any { return p.sections[study] }

// Studies returns the sorted names of the studies that have a section.
func (p *Params) Studies() []string { return slices.Sorted(maps.Keys(p.sections)) }

// Invalid returns an error about a key, to which Locate adds file and line.
func Invalid(key, format string, args ...any) error {
	return &invalid{key, fmt.Sprintf(format, args...)}
}

// Distinct returns an Invalid error if a list repeats a value.
func Distinct[T comparable](key string, list []T) error {
	for i, value := range list {
		if slices.Contains(list[:i], value) {
			return Invalid(key, "%v is listed twice; remove one", value)
		}
	}
	return nil
}

type invalid struct{ key, problem string }

func (e *invalid) Error() string { return e.key + ": " + e.problem }

// Locate prefixes an Invalid error with the place where its key was set. Other
// errors are returned as they are.
func (p *Params) Locate(file, section string, err error) error {
	var bad *invalid
	if !errors.As(err, &bad) {
		return err
	}
	key := join(section, bad.key)
	if place, ok := p.places[key]; ok {
		file = place
	} else if p.ownFiles[section] != "" {
		file = p.placeAbove(section, key)
	}
	return fmt.Errorf("%s: %s: %s", file, key, bad.problem)
}

func join(prefix, name string) string { return strings.TrimPrefix(prefix+"."+name, ".") }

func unknown(what, name string, choices []string) string {
	if len(choices) == 0 {
		return fmt.Sprintf("unknown %s %q; there are none", what, name)
	}
	return fmt.Sprintf("unknown %s %q; did you mean %q?", what, name, words.Nearest(name, choices))
}
