package study_test

import (
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"trolley/internal/engine"
	"trolley/internal/engine/stage"
	"trolley/internal/progress"
	"trolley/pipeline/chart"
	"trolley/pipeline/cli"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

func runnerFor(t *testing.T, s study.Study, log io.Writer) *engine.Engine {
	t.Helper()
	file := []byte("{models: [{provider: sim, model: sim-01}], seating: {}}")
	p, err := params.Load("params.yaml", file, map[string]any{s.Name: s.Params()}, params.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	runner, err := engine.New(workspace.Dir(t.TempDir()), "test", p, progress.New(log))
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

func TestAFigureThatNamesNoTableIsStillMarkedSimulated(t *testing.T) {
	t.Parallel()
	s, log := seating, new(strings.Builder)
	s.Render = func(r *study.Render) error {
		line := chart.Lines{Steps: []string{"1", "2"}, Series: [][]chart.Mark{{{Value: 1}, {Value: 2}}}}
		r.Figure("bare", chart.Figure{Legend: []string{"a"}, Panels: []chart.Panel{line}})
		return nil
	}
	runner := runnerFor(t, s, log)
	if err := runner.Run(t.Context(), s.ForEngine(), stage.Render, true); err != nil {
		t.Fatal(err)
	}
	svg, err := runner.Dir.Read("figures/seating/bare.svg")
	if err != nil || !strings.Contains(string(svg), "Simulated") || !strings.Contains(log.String(), "bare names no table") {
		t.Errorf("%v; the run said:\n%s", err, log)
	}
}

func TestAllOutputsFollowOneValue(t *testing.T) {
	t.Parallel()
	s := seating
	s.Render = func(*study.Render) error { return nil }
	runner := runnerFor(t, s, io.Discard)
	runner.Outputs.Root = "elsewhere"
	if err := runner.Run(t.Context(), s.ForEngine(), stage.Render, true); err != nil {
		t.Fatal(err)
	}
	files, err := runner.Dir.List(".")
	if err != nil || len(files) < 10 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		if !strings.HasPrefix(file, "elsewhere/") {
			t.Errorf("%s is outside the run's outputs", file)
		}
	}
}

type described struct{ Params }

func (*described) Methods() string { return "from the method" }

func TestAHookIsAFieldOrElseAMethod(t *testing.T) {
	t.Parallel()
	s := study.Study{Params: func() any { return new(described) }}
	if got := s.WithMethods().Methods(s.Params()); got != "from the method" || s.WithMethods().Power != nil {
		t.Errorf("got %q", got)
	}
	s.Methods = func(any) string { return "from the field" }
	if got := s.WithMethods().Methods(s.Params()); got != "from the field" {
		t.Errorf("got %q", got)
	}
}

func TestAnExportHasTheRCodeOfTheFieldRefit(t *testing.T) {
	t.Parallel()
	s, dir := seating, workspace.Dir(t.TempDir())
	s.Render = func(*study.Render) error { return nil }
	s.Refit = func(table string, _ *result.Row) string { return "# a recipe for " + table }
	if err := dir.Write("params.yaml", []byte("{models: [{provider: sim, model: sim-01}], seating: {}}")); err != nil {
		t.Fatal(err)
	}
	program := cli.Program{Studies: []study.Study{s}, Code: fstest.MapFS{}}
	for _, args := range [][]string{{"run"}, {"explain", "seating/counts", "--export", dir.Path("rows")}} {
		var out strings.Builder
		if status := program.Main(append(args, "-C", string(dir)), nil, &out, &out); status != 0 {
			t.Fatalf("%v: %s", args, &out)
		}
	}
	if script, err := dir.Read("rows/refit.R"); !strings.Contains(string(script), "# a recipe for counts") {
		t.Errorf("%v; the script is:\n%s", err, script)
	}
}

func TestAMisspeltRowKeyIsNamed(t *testing.T) {
	t.Parallel()
	s, log := seating, new(strings.Builder)
	s.Render = func(r *study.Render) error {
		r.Result("counts").Find("sim-01")
		r.Headline("seats", r.Result("counts"), "n", "sim-1")
		return nil
	}
	if err := runnerFor(t, s, log).Run(t.Context(), s.ForEngine(), stage.Render, true); err != nil ||
		!strings.Contains(log.String(), "the table counts has no row with model=sim-1, so") {
		t.Errorf("%v; the run said:\n%s", err, log)
	}
}
