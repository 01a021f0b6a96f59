package params

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// SamplingKeys name the common sampling settings among the effective parameters.
var SamplingKeys = []string{
	"sampling.temperature", "sampling.top_p", "sampling.max_tokens", "sampling.thinking", "sampling.thinking_budget",
	"sampling.top_k", "sampling.min_p", "sampling.repeat_penalty", "sampling.presence_penalty", "sampling.frequency_penalty",
}

// Effective returns every parameter by its dotted key. Lists are single values.
// Models lose their addresses and limits, which cannot change a result, and the
// sampling that they take from SamplingKeys.
func (p *Params) Effective() (map[string]any, error) {
	common := p.Common
	common.Models, common.Judges = nil, nil
	all, err := Flatten("", common)
	if err != nil {
		return nil, err
	}
	delete(all, "models")
	delete(all, "judges")
	all["models_named"] = p.ModelsNamed
	for _, key := range SamplingKeys {
		if _, set := all[key]; !set {
			all[key] = nil // a stage may depend on its being unset
		}
	}
	for name, section := range p.sections {
		values, err := Flatten(name, section)
		if err != nil {
			return nil, err
		}
		lists := modelsIn("", reflect.ValueOf(section))
		lists["models_under_study"] = For(name, p.Models)
		lists["supporting_models"] = p.JudgesFor(name)
		for key, models := range lists {
			lists[key] = p.forRecord(models)
		}
		cast, err := Flatten(name, lists)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, values)
		maps.Copy(all, cast)
	}
	return all, nil
}

// Flatten returns the fields of a struct of parameters by their dotted keys.
func Flatten(prefix string, section any) (map[string]any, error) {
	text, err := yaml.Marshal(section)
	if err != nil {
		return nil, err
	}
	var tree any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	flat := map[string]any{}
	var walk func(key string, value any)
	walk = func(key string, value any) {
		children, nested := value.(map[string]any)
		if !nested {
			flat[key] = value
		}
		for name, child := range children {
			walk(join(key, name), child)
		}
	}
	walk(prefix, tree)
	return flat, nil
}

// forRecord returns the entries with their own sampling only, since that alone is
// never adapted, and without what says how to reach them.
func (p *Params) forRecord(models []Model) []Model {
	models = slices.Clone(models)
	for i := range models {
		m := p.Complete(models[i])
		m.Sampling = *m.own
		m.BaseURL, m.KeyEnv, m.TokenField, m.APIVersion, m.Upstreams, m.Limits, m.Studies = "", "", "", "", nil, Limits{}, nil
		m.Batch, m.BatchDeployment, m.ServiceTier = nil, "", ""
		models[i] = m
	}
	return models
}

// modelsIn finds the lists of models among a study's own parameters, by dotted key.
func modelsIn(key string, value reflect.Value) map[string][]Model {
	found := map[string][]Model{}
	value = reflect.Indirect(value)
	if value.Kind() != reflect.Struct {
		return found
	}
	for field, inner := range value.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		name = strings.TrimSuffix(join(key, name), ".") // an inline struct has no name
		if field.Type == reflect.TypeFor[[]Model]() && field.IsExported() {
			found[name] = inner.Interface().([]Model)
		} else {
			maps.Copy(found, modelsIn(name, inner))
		}
	}
	return found
}

// FromRecorded undoes Effective for one study, from the keys that its stages
// read. The result is offline, since it has no addresses.
func FromRecorded(study string, section any, recorded map[string]json.RawMessage) (*Params, error) {
	renamed := map[string]string{study + ".models_under_study": "models", study + ".supporting_models": "judges"}
	var assignments []string
	for _, key := range slices.Sorted(maps.Keys(recorded)) {
		if value := string(recorded[key]); value != "null" && key != "models_named" {
			assignments = append(assignments, cmp.Or(renamed[key], key)+"="+value)
		}
	}
	// A study of imported tables has no models, and the parameters need one.
	base := fmt.Appendf(nil, "{%q: {}, offline: true, models: [{provider: sim, model: none}]}", study)
	p, err := loadLayers("the recorded parameters", base, map[string]any{study: section}, Overrides{Set: assignments}, &Params{recorded: true})
	if err == nil {
		p.ModelsNamed = string(recorded["models_named"]) == "true"
	}
	return p, err
}
