package cli

import (
	"io"
	"slices"
	"testing"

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
