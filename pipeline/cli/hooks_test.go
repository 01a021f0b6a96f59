package cli

import (
	"strings"
	"testing"
	"testing/fstest"

	"trolley/pipeline/claims"
	"trolley/pipeline/power"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

type plainParams struct {
	Items int `yaml:"items"`
}

// A study that was written against the first release has a method Power, and no such field.
func (*plainParams) Power() power.Spec { return power.Spec{Vary: "no_such_key=1,2"} }

// typeCommand runs a program with one study, and returns all that it printed.
func typeCommand(t *testing.T, toy study.Study, args ...string) string {
	t.Helper()
	dir := workspace.Dir(t.TempDir())
	if err := dir.Write(workspace.ParamsFile, []byte("models: [{provider: sim, model: one}]\ntoy: {items: 2}\n")); err != nil {
		t.Fatal(err)
	}
	toy.Name = "toy"
	if toy.Params == nil {
		toy.Params = func() any { return new(plainParams) }
	}
	toy.Ingest = func(*study.Ingest) error { return nil }
	toy.Generate = func(*study.Generate) error { return nil }
	program := Program{Code: fstest.MapFS{}, Studies: []study.Study{toy}}
	var printed strings.Builder
	program.Main(append([]string{"-C", string(dir)}, args...), strings.NewReader(""), &printed, &printed)
	return printed.String()
}

func TestPlanWarnsAfterItsTable(t *testing.T) {
	t.Parallel()
	needs := func(fewest int) study.Study {
		return study.Study{Undecidable: func(section any, g *study.Generate) ([]string, error) {
			if section.(*plainParams).Items < fewest {
				return []string{"Too few items for " + g.Models(0)[0].Name + "."}, nil
			}
			return nil, nil
		}}
	}
	for _, toy := range []study.Study{needs(2), {}} {
		if printed := typeCommand(t, toy, "plan"); !strings.HasPrefix(printed, "study ") || strings.Contains(printed, "Warning") {
			t.Error(printed)
		}
	}
	printed := typeCommand(t, needs(3), "plan")
	if !strings.HasPrefix(printed, "study ") || !strings.HasSuffix(printed, "\nWarning: toy: Too few items for one.\n") {
		t.Error(printed)
	}
}

func TestPowerTakesItsGridFromAMethodToo(t *testing.T) {
	t.Parallel()
	if printed := typeCommand(t, study.Study{}, "power", "toy"); !strings.Contains(printed, "no_such_key") {
		t.Error(printed)
	}
}

// hookedParams has methods for the hooks that take more than the parameters.
type hookedParams struct {
	Items  int  `yaml:"items"`
	Checks *int `yaml:"-"`
}

func (p *hookedParams) Check() error {
	*p.Checks++
	return nil
}

func (*hookedParams) Undecidable(*study.Generate) ([]string, error) { return []string{"Too few."}, nil }

func (p *hookedParams) Effects(claims.Published) []study.Effect { return make([]study.Effect, p.Items) }

func TestEachHookComesFromItsMethodAndRunsOnce(t *testing.T) {
	t.Parallel()
	for _, field := range []func(any) error{nil, study.Hook((*hookedParams).Check)} {
		checks := 0
		toy := study.Study{Params: func() any { return &hookedParams{Checks: &checks} }, Check: field}
		if printed := typeCommand(t, toy, "plan"); !strings.Contains(printed, "Warning: toy: Too few.") || checks != 1 {
			t.Errorf("after %d checks:\n%s", checks, printed)
		}
		if effects := toy.WithMethods().Effects(&hookedParams{Items: 3}, nil); len(effects) != 3 {
			t.Errorf("the effects are %v", effects)
		}
	}
}
