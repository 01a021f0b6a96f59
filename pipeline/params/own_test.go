package params_test

import (
	"reflect"
	"strings"
	"testing"

	"trolley/pipeline/params"
)

type namedEntry struct {
	Name   string   `yaml:"name"`
	Levels []string `yaml:"levels" short:"list"`
	File   string   `yaml:"file" short:"value"`
}

type ownSection struct {
	Text    string       `yaml:"-"`
	Factors []namedEntry `yaml:"factors" named:"name"`
}

func (s *ownSection) OwnFile() (string, []byte, error) { return "own.yaml", []byte(s.Text), nil }

func (s *ownSection) Check() error {
	for _, f := range s.Factors {
		if f.File == "" && len(f.Levels) == 0 {
			return params.Invalid("factors."+f.Name+".levels", "list some")
		}
	}
	return nil
}

func loadOwn(t *testing.T, text string, set ...string) *params.Params {
	t.Helper()
	sections := map[string]any{"own": &ownSection{Text: text}}
	p, err := params.Load("params.yaml", []byte("models: [{provider: sim, model: a}]"), sections, params.Overrides{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAMappingIsLaidOverANamedListAndAListReplacesIt(t *testing.T) {
	const file = "factors:\n  Zeta: [b, a]\n  alpha: one.csv\n"
	for set, want := range map[string][]namedEntry{
		"own.factors.alpha=two.csv":        {{"Zeta", []string{"b", "a"}, ""}, {"alpha", nil, "two.csv"}},
		"own.factors.alpha=[x]":            {{"Zeta", []string{"b", "a"}, ""}, {"alpha", []string{"x"}, "one.csv"}},
		"own.factors.new.file=n.csv":       {{"Zeta", []string{"b", "a"}, ""}, {"alpha", nil, "one.csv"}, {"new", nil, "n.csv"}},
		"own.factors=[{name: o, file: f}]": {{"o", nil, "f"}},
	} {
		if got := loadOwn(t, file, set).Section("own").(*ownSection).Factors; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, want %v", set, got, want)
		}
	}
}

func TestAMistakeInAStudysOwnFileStopsOnlyThatStudy(t *testing.T) {
	for text, want := range map[string]string{
		"factors:\n  a: {level: [x]}":   `own.yaml:2: unknown parameter "own.factors.a.level"; did you mean "own.factors.a.levels"?`,
		"factors:\n  a: [x]\n  a: [y]":  "own.yaml:3: own.factors.a is given twice",
		"factors:\n  a: [x]\n  b: {}\n": "own.yaml:3: own.factors.b.levels: list some",
		"factors: [":                    "own.yaml:1: not valid YAML",
	} {
		p := loadOwn(t, text)
		if err := p.Fault("own"); err == nil || !strings.Contains(err.Error(), want) || p.Section("own") != nil {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
