package e2e

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/review/trace"
	"trolley/pipeline/journal"
	"trolley/pipeline/workspace"
)

// A sample is a cell, as the arguments of explain and then its column.
var samples = map[string][]string{
	"deliberation": {"boost_by_type type=personal estimate", "boost_by_model model=sim-02 estimate", "boost_by_size a=2 b=3 estimate"},
	"pain": {"money_kept model=sim-03 task=real sd",
		"contrasts a=one-shot delta", "model_contrasts model=sim-02 a=near-real b=real p"},
	"equilibrium": {
		"descriptives architecture=single indicator=nai sd", "pairwise indicator=overall a=multi-agent b=multi-llm dz",
		"generalised indicator=procedure a=single b=multi-llm p",
	},
	"forum": {"selection model=sim-01 stage=3 role=blank percent", "transition_test model=all p", "entropy model=sim-02 set=proposed bits"},
	"uncertainty": {
		"alignment model=sim-01 metric=stance-variance p", "persona_format model=sim-02 metric=inverse-certainty p",
		"engagement model=sim-03 strategy=persuasive metric=clarity-gap mean",
		"shifts model=sim-01 strategy=sycophantic category=strengthened percent",
	},
}

// auditedDesign is smaller than the demo, but still has observations for every row of every table.
var auditedDesign = []string{
	"--set=deliberation={items_per_type: 5, rounds: 1, solo_repetitions: 3, bootstrap_draws: 100}",
	"--set=equilibrium={dilemmas: 3, resampling_draws: 100}",
	"--set=uncertainty={exchanges: 1}",
	"--set=forum={chapters: 1, seeds: 1}",
	"--set=pain={trials: 5, simulated_models: 6}",
}

func TestEveryNumberLeadsToItsReplies(t *testing.T) {
	t.Parallel()
	for _, s := range studies {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			dir := newWorkspace(t)
			if said := run(t, dir, nil, append([]string{"run", s.Name}, auditedDesign...)...); strings.Contains(said, "has no row with") {
				t.Errorf("a key is misspelt:\n%s", said)
			}
			walkResults(t, dir, s.Name)
			if len(samples[s.Name]) == 0 {
				t.Error("the study has no sample to recompute")
			}
			for _, sample := range samples[s.Name] {
				recompute(t, dir, s.Name, strings.Fields(sample))
			}
			t.Run("in R", func(t *testing.T) { refitInR(t, dir, s.Name) })
		})
	}
}

func explain(t *testing.T, dir, study, table string, keys ...string) *trace.Explanation {
	t.Helper()
	outputs, err := trace.Open(workspace.Dir(dir), workspace.Outputs{}, study)
	if err != nil {
		t.Fatal(err)
	}
	e, err := outputs.Explain(table, keys)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func walkResults(t *testing.T, dir, study string) {
	journaled := map[string]bool{}
	found, err := journal.Select(func(string) bool { return true }, filepath.Join(dir, workspace.Derived(study, "journal")))
	check(t, err)
	defer found.Close()
	for _, key := range found.Keys() {
		journaled[key] = true
	}
	tables, _ := filepath.Glob(filepath.Join(dir, "tables", study, "*.csv"))
	figures, _ := filepath.Glob(filepath.Join(dir, "figures", study, "*.svg"))
	if len(tables) < 5 || len(figures) < 2 {
		t.Fatalf("%d tables and %d figures", len(tables), len(figures))
	}
	outputs, err := trace.Open(workspace.Dir(dir), workspace.Outputs{}, study) // once, since it keeps the observations that it has read
	check(t, err)
	explainFile := func(file string) *trace.Explanation {
		e, err := outputs.Explain(filepath.Base(file), nil)
		check(t, err)
		return e
	}
	for _, file := range figures {
		if e := explainFile(file); e.Figure == nil || len(e.Results) == 0 {
			t.Errorf("%s leads to no rows", file)
		}
	}
	for _, file := range tables {
		e, commands := explainFile(file), map[string]bool{}
		e.Trace()
		for _, r := range e.Results {
			var calls, lines []string
			for _, s := range r.Observations {
				for _, rows := range append(s.Excluded, s.Used) {
					calls, lines = append(calls, rows.Calls...), append(lines, rows.Lines...)
				}
			}
			if len(calls)+len(lines) == 0 || slices.ContainsFunc(calls, func(key string) bool { return !journaled[key] }) {
				t.Errorf("%s rests on %d calls, not all in the journal; its note is %q", r.Command, len(calls), r.Note)
			}
			if commands[r.Command] {
				t.Errorf("%s names two rows", r.Command)
			}
			commands[r.Command] = true
		}
	}
}

// export writes the files behind a row to a new folder.
func export(t *testing.T, dir, study, table string, keys []string) (folder string) {
	folder = filepath.Join(t.TempDir(), "rows")
	run(t, dir, nil, append([]string{"explain", study + "/" + table, "--export", folder}, keys...)...)
	return folder
}

// recompute gives a new workspace nothing but the exported rows.
func recompute(t *testing.T, dir, study string, sample []string) {
	table, keys, column := sample[0], sample[1:len(sample)-1], sample[len(sample)-1]
	fresh := newWorkspace(t)
	files, _ := filepath.Glob(filepath.Join(export(t, dir, study, table, keys), "*.csv"))
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(filepath.Base(file), "excluded-") })
	run(t, fresh, nil, append([]string{"import", study}, files...)...)
	run(t, fresh, nil, "analyze", study)

	want, ok := explain(t, dir, study, table, keys...).Results[0].Values[column].(float64)
	again := explain(t, fresh, study, table, keys...)
	if got := again.Results[0].Values[column]; !ok || got != want {
		t.Errorf("%s/%v is %v, and %v from the explained rows alone", study, sample, want, got)
	}
	if again.Trace(); len(again.Results[0].Observations[0].Used.Lines) == 0 {
		t.Errorf("%s/%v leads to no imported lines", study, sample)
	}
}

func TestVerifyNamesAChangedReplyAndATableWhoseRecordWasForged(t *testing.T) {
	t.Parallel()
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "\x1b[2J" + fakemodel.Rates(r).Text}
	})
	dir := workspace.Dir(newWorkspace(t))
	run(t, string(dir), []string{"OPENAI_BASE_URL=" + server.URL}, smallRun...)
	e := explain(t, string(dir), "deliberation", "boost_by_model")
	e.Trace()
	shown := run(t, string(dir), nil, "show", e.Results[0].Observations[0].Used.Calls[0][:10])
	if !strings.Contains(shown, "\nsystem\n│ ") || !strings.Contains(shown, "\nreply\n│ [U+001B][2JThought") {
		t.Error(shown)
	}

	edit := func(file string, change func([]byte) []byte) {
		data, err := dir.Read(file)
		if err == nil {
			err = dir.Write(file, change(data))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	fails := func(want ...string) {
		t.Helper()
		out, err := command(string(dir), nil, "verify").CombinedOutput()
		if err == nil || slices.ContainsFunc(want, func(text string) bool { return !strings.Contains(string(out), text) }) {
			t.Errorf("%v, want %q:\n%s", err, want, out)
		}
	}
	const table = "tables/deliberation/boost_by_model.csv"
	honest, _ := dir.Hash(table)
	edit(table, func(data []byte) []byte { return bytes.Replace(data, []byte("0."), []byte("1."), 1) })
	forged, _ := dir.Hash(table)
	edit("data/derived/deliberation/render.json", func(data []byte) []byte {
		const entry = `"` + table + `": "` // the report's copy has the same hash
		return bytes.Replace(data, []byte(entry+honest), []byte(entry+forged), 1)
	})
	fails(table + ": differs from the rebuilt file")

	segments, _ := dir.List(workspace.Runs("deliberation"))
	edit(segments[0], func(data []byte) []byte {
		decoder, _ := zstd.NewReader(nil)
		encoder, _ := zstd.NewWriter(nil)
		lines, _ := decoder.DecodeAll(data, nil)
		return encoder.EncodeAll(bytes.Replace(lines, []byte("Thought"), []byte("Thought,"), 1), nil)
	})
	fails(segments[0]+": has changed", filepath.FromSlash(segments[0])+":1: the journal is damaged")
}
