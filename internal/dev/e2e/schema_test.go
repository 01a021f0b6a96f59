package e2e

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func TestTheSchemaTakesWhatTrolleyTakes(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	run(t, dir, nil, "new", "mine")
	validator := func(args ...string) func(text string) error {
		var schema jsonschema.Schema
		check(t, json.Unmarshal([]byte(run(t, dir, nil, append([]string{"schema"}, args...)...)), &schema))
		resolved, err := schema.Resolve(nil)
		check(t, err)
		return func(text string) error {
			var file map[string]any
			check(t, yaml.Unmarshal([]byte(text), &file))
			return resolved.Validate(file)
		}
	}
	either := validator()
	for kind, c := range map[string]struct{ right, wrong []string }{
		"study": {
			[]string{
				read(t, filepath.Join(dir, "data/raw/mine/study.yaml")),
				"factors: {lives: [1, 5], type: {column: type, levels: [a]}, persona: p.csv}",
				"claims: {c: {factor: lives, a: 1, b: 5, where: {type: a}, in: points}}",
			},
			[]string{"itemz: a.csv", "repetitions: 0", "repetitions: 1.5", "items: [a]", "factors: {a: {colum: b}}", "claims: {c: {in: logits}}", "allow: [all]"},
		},
		"params": {
			[]string{shipped(t, "params.yaml"), "variants: {short: {mine: {repetitions: 2}}}"},
			[]string{"sead: 1", "models: [{provider: sim}]", "models: [{provider: acme, model: m}]", "presets: {p: {attempts: 101}}", "pain: {nothing: 1}"},
		},
	} {
		validate := validator(kind)
		for _, text := range c.right {
			check(t, errors.Join(validate(text), either(text)))
		}
		for _, text := range c.wrong {
			if validate(text) == nil || either(text) == nil {
				t.Errorf("the schema of %s takes %s", kind, text)
			}
		}
	}
}
