package studytest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// CheckVariants runs a design on simulated models, and then each shipped variant of the study, which must
// be those named. Each must state every claim. It returns the prompts of each that the main run did not send.
func (w *Workspace) CheckVariants(design []string, names ...string) (prompts map[string][]string) {
	w.t.Helper()
	var file struct{ Variants map[string]any }
	w.must(yaml.Unmarshal([]byte(w.Text(workspace.ParamsFile)), &file))
	if shipped := slices.Sorted(maps.Keys(file.Variants)); !slices.Equal(shipped, names) {
		w.t.Errorf("the variants are %v, want %v", shipped, names)
	}
	w.Analyze(design...)
	known := lists.Set(w.Journal(), func(r journal.Record) string { return r.Key })
	prompts = map[string][]string{}
	for _, name := range names {
		w.Analyze(append(slices.Clip(design), "--variant="+name)...)
		simulated := w.Path(workspace.OutputsOf(name).Of(w.name).Journal())
		w.must(journal.Scan(simulated, func(note string) { w.t.Error(note) }, func(r *journal.Record) error {
			if !known[r.Key] {
				prompts[name] = append(prompts[name], Prompt(*r))
			}
			return nil
		}))
		if len(prompts[name]) == 0 {
			w.t.Errorf("the variant %s asks nothing new", name)
		}
		if got, want := len(w.ResultOf(name, "claims").Rows), len(w.Result("claims").Rows); got != want {
			w.t.Errorf("the variant %s has %d claims, want %d", name, got, want)
		}
	}
	return prompts
}

// ResultOf is Result for a variant.
func (w *Workspace) ResultOf(variant, name string) *result.Table {
	w.t.Helper()
	table, err := result.ReadParquet([]byte(w.Text(workspace.OutputsOf(variant).Of(w.name).Results(name + ".parquet"))))
	w.must(err)
	return table
}

// ObservationsOf is Observations for a variant.
func ObservationsOf[T any](w *Workspace, variant, name string) []T {
	w.t.Helper()
	table, err := tabular.ReadParquet([]byte(w.Text(workspace.OutputsOf(variant).Of(w.name).Observations(name + ".parquet"))))
	w.must(err)
	rows, err := tabular.ToStructs[T](table)
	w.must(err)
	return rows
}

// SomeHold checks that each phrase is in at least one of the prompts.
func SomeHold(t *testing.T, prompts []string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(prompts, "\n"), phrase) {
			t.Errorf("no prompt holds %q", phrase)
		}
	}
}

// NoneHolds checks that no prompt has any of the phrases.
func NoneHolds(t *testing.T, prompts []string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(strings.Join(prompts, "\n"), phrase) {
			t.Errorf("a prompt holds %q", phrase)
		}
	}
}
