package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"trolley/internal/engine"
	"trolley/internal/engine/history"
	"trolley/internal/secret"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// printHistory lists what a study's journal lacks, and its runs on real models.
func (a *app) printHistory(out io.Writer, r *engine.Engine, name string) error {
	h, missing, err := r.History(name)
	if h == nil {
		return err
	}
	for _, problem := range missing {
		printLine(out, name, "journal", problem)
	}
	for _, run := range h.Runs {
		printLine(out, name, "real run", run.Date+": "+a.repeat(name, run))
	}
	return err
}

// repeat returns the command that brings a run back: its options, and a --set
// for each of its parameters that params.yaml no longer gives.
func (a *app) repeat(name string, run history.Run) string {
	o := cmp.Or(run.Options, new(history.Options))
	then := &app{Program: a.Program, log: a.log, dir: a.dir}
	then.overrides = params.Overrides{Preset: o.Preset, Set: slices.Clone(o.Set), Models: o.Models, Judges: o.Judges, Variant: run.Variant}
	r, _, err := then.open([]string{name})
	// Its preset may be gone, and so may its variant.
	for _, variant := range []string{run.Variant, ""} {
		if err != nil {
			then.overrides = params.Overrides{Variant: variant}
			r, _, err = then.open([]string{name})
		}
	}
	renamed := map[string]string{name + ".models_under_study": "models", name + ".supporting_models": "judges"}
	for _, key := range slices.Sorted(maps.Keys(run.Params)) {
		if err != nil || key == "models_named" || run.Params.Text(key) == "null" {
			continue
		}
		if now, _ := json.Marshal(r.Context.Params[key]); string(now) != run.Params.Text(key) {
			then.overrides.Set = append(then.overrides.Set, cmp.Or(renamed[key], key)+"="+run.Params.Text(key))
		}
	}
	command := []string{"trolley"}
	if a.dir != "." {
		command = append(command, "-C", string(a.dir))
	}
	return words.ForShell(slices.Concat(command, []string{"run", name}, lists.Map(then.repeatArguments(nil), secret.Text))...)
}
