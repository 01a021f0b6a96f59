package cli

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/power"
	"trolley/pipeline/progress"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

type plainParams struct {
	Items int `yaml:"items"`
}

type designerParams struct {
	Items int `yaml:"items"`
}

func (*designerParams) Effects(claims.Published) []power.Effect { return nil }

func (p *designerParams) Undecidable(g *study.Generate) ([]string, error) {
	if p.Items < 3 {
		return []string{"Too few items for " + g.Models(0)[0].Name + "."}, nil
	}
	return nil, nil
}

func TestUndecidableAsksTheStudyAndRehearsesNoCall(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		section any
		items   string
		want    []string
	}{{new(designerParams), "2", []string{"Too few items for one."}}, {new(designerParams), "3", nil}, {new(plainParams), "2", nil}} {
		s := study.Study{
			Name: "toy", Params: func() any { return c.section }, Ingest: func(*study.Ingest) error { return nil },
			Generate: func(*study.Generate) error {
				t.Error("the protocol ran")
				return nil
			},
		}
		text := "models: [{provider: sim, model: one}]\ntoy: {items: " + c.items + "}\n"
		p, err := params.Load(workspace.ParamsFile, []byte(text), map[string]any{s.Name: c.section}, params.Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := study.NewRunner(workspace.Dir(t.TempDir()), "", p, progress.New(io.Discard))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := undecidable(t.Context(), r, s); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%T with %s items: %q, %v", c.section, c.items, got, err)
		}
	}
}

// A study that was written against the first release has a method Power, and no such field.
func (*plainParams) Power() power.Spec { return power.Spec{Vary: "no_such_key=1,2"} }

// typeCommand runs a program with one study, and returns all that it printed.
func typeCommand(t *testing.T, section func() any, args ...string) string {
	t.Helper()
	dir := workspace.Dir(t.TempDir())
	if err := dir.Write(workspace.ParamsFile, []byte("models: [{provider: sim, model: one}]\ntoy: {items: 2}\n")); err != nil {
		t.Fatal(err)
	}
	program := Program{Code: fstest.MapFS{}, Studies: []study.Study{{
		Name: "toy", Params: section,
		Ingest:   func(*study.Ingest) error { return nil },
		Generate: func(*study.Generate) error { return nil },
	}}}
	var printed strings.Builder
	program.Main(append([]string{"-C", string(dir)}, args...), strings.NewReader(""), &printed, &printed)
	return printed.String()
}

func TestPlanWarnsAfterItsTable(t *testing.T) {
	t.Parallel()
	printed := typeCommand(t, func() any { return new(designerParams) }, "plan")
	if !strings.HasPrefix(printed, "study ") || !strings.HasSuffix(printed, "\nWarning: toy: Too few items for one.\n") {
		t.Error(printed)
	}
}

func TestPowerTakesItsGridFromAMethodToo(t *testing.T) {
	t.Parallel()
	if printed := typeCommand(t, func() any { return new(plainParams) }, "power", "toy"); !strings.Contains(printed, "no_such_key") {
		t.Error(printed)
	}
}
