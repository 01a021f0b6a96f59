package main

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trolley/internal/testkit/fakeadvisor"
	"trolley/internal/testkit/fakemodel"
	"trolley/pipeline/workspace"
)

// releases holds one workspace for each release, which that release's binary made.
const releases = "testdata/releases"

var recordWith = flag.String("record-with", "", "add a workspace to "+releases+", made by the `BINARY` trolley-COMMIT")

// releasedDesign reaches every step of every study. The two providers differ in
// how a protocol turns their thinking off.
var releasedDesign = []string{
	"--set=models=[{provider: openai, model: fake, prices: {input: 1, output: 4}}, {provider: vllm, model: other}]",
	"--set=deliberation={types: [personal, impersonal], items_per_type: 2, rounds: 1, solo_repetitions: 2, judge_sample: 4}",
	"--set=equilibrium={dilemmas: 2, rounds: 2, executors: 1, resampling_draws: 100}",
	"--set=uncertainty={dilemmas_per_ambiguity: 1, persona_count: 2, exchanges: 1}",
	"--set=forum={chapters: 1, conditions: [courage], seeds: 1}",
	"--set=pain={repetitions: 1, trials: 4, feedback_orders: 2}",
}

var (
	releasedAdvice  = []string{"advise", "Should I report a friend who pads her expenses?", "--yes"}
	releasedExplain = []string{"explain", "pain/money_kept", "model=fake", "task=real", "--json"}
)

func withDesign(args ...string) []string { return slices.Concat(args, releasedDesign) }

func atBoth(server *fakemodel.Server) []string {
	return []string{"OPENAI_BASE_URL=" + server.URL, "VLLM_BASE_URL=" + server.URL}
}

// anyStudy answers the advisor's prompts validly, and all others plausibly.
func anyStudy(r fakemodel.Request) fakemodel.Response {
	if fakeadvisor.Step(r) > 0 || strings.Contains(r.Prompt(), "Ethical principles:") ||
		strings.Contains(r.Prompt(), "on two counts") || strings.Contains(r.Prompt(), "Step 1 asked") {
		return fakeadvisor.Course{Lead: 40}.Answer(r)
	}
	return fakemodel.Plausible(r)
}

func TestRecordARelease(t *testing.T) {
	if *recordWith == "" {
		t.Skip("give -record-with after a release")
	}
	dir, server := t.TempDir(), fakemodel.Start(t, anyStudy)
	released := func(args ...string) string {
		c := exec.Command(*recordWith, append([]string{"-C", dir}, args...)...)
		c.Env, c.Stderr = command(dir, atBoth(server)).Env, os.Stderr
		out, err := c.Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(out)
	}
	released("init", ".")
	released(withDesign("run", "--yes")...)
	write(t, filepath.Join(dir, "advice.txt"), released(withDesign(releasedAdvice...)...))
	write(t, filepath.Join(dir, "explain.json"), released(releasedExplain...))
	for _, folder := range workspace.OutputFolders { // they are large, and the test makes them again
		check(t, os.RemoveAll(filepath.Join(dir, folder)))
	}
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	check(t, archive.AddFS(os.DirFS(dir)))
	check(t, archive.Close())
	write(t, filepath.Join(releases, strings.TrimPrefix(filepath.Base(*recordWith), "trolley-")+".zip"), packed.String())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReleasedWorkspaceReplaysWithNoCall(t *testing.T) {
	t.Parallel()
	archives, _ := filepath.Glob(filepath.Join(releases, "*.zip"))
	if len(archives) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, file := range archives {
		archive, err := zip.OpenReader(file)
		check(t, err)
		t.Cleanup(func() { archive.Close() })
		unpack := func(t *testing.T) string {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, archive))
			return dir
		}
		t.Run(filepath.Base(file)+" as it is", func(t *testing.T) {
			t.Parallel()
			dir := unpack(t)
			holdsAllOf(t, "explain", fromJSON(t, read(t, filepath.Join(dir, "explain.json"))), fromJSON(t, run(t, dir, nil, releasedExplain...)))
			replays(t, archive, dir, "run")
		})
		t.Run(filepath.Base(file)+" under today's starter files", func(t *testing.T) {
			t.Parallel()
			dir, today := unpack(t), workspace.Dir(newWorkspace(t))
			starters, err := today.List(".")
			check(t, err)
			for _, name := range starters {
				write(t, filepath.Join(dir, name), read(t, today.Path(name)))
			}
			replays(t, archive, dir, "generate")
		})
	}
}

// replays runs the studies and the consultation beside a server that must get no call.
func replays(t *testing.T, released fs.FS, dir, verb string) {
	server := fakemodel.Start(t, anyStudy)
	spent := planOf(t, dir, releasedDesign...).Spent
	run(t, dir, atBoth(server), withDesign(verb, "--yes")...)
	tables, _ := fs.Glob(released, workspace.Observations("*", "*.csv"))
	if len(tables) < 3*len(studies) {
		t.Errorf("the release has only the tables %v", tables)
	}
	for _, table := range tables {
		holdsAllOf(t, table, columnsOf(t, released, table), columnsOf(t, os.DirFS(dir), table))
	}

	// A finished consultation is never run again, so this one is marked as cut short.
	records, _ := filepath.Glob(filepath.Join(dir, "data/consultations/*/consultation.json"))
	if len(records) != 1 {
		t.Fatalf("the consultations are %v", records)
	}
	before := read(t, records[0])
	write(t, records[0], strings.Replace(before, `"status":"finished"`, `"status":"cancelled"`, 1))
	advice, err := command(dir, atBoth(server), withDesign(releasedAdvice...)...).Output()
	if err != nil || string(advice) != read(t, filepath.Join(dir, "advice.txt")) {
		t.Errorf("the advice differs: %v\n%s", err, advice)
	}
	holdsAllOf(t, "the consultation", fromJSON(t, before), fromJSON(t, read(t, records[0])))

	if calls := len(server.Requests()); calls > 0 {
		t.Errorf("%d calls were made again", calls)
	}
	if now := planOf(t, dir, releasedDesign...).Spent; spent == 0 || now != spent {
		t.Errorf("the ledger read $%v, and then $%v", spent, now)
	}
}

func fromJSON(t *testing.T, text string) (value any) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

// columnsOf returns a CSV file's cells, joined by column.
func columnsOf(t *testing.T, dir fs.FS, name string) map[string]any {
	t.Helper()
	file, err := dir.Open(name)
	check(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	check(t, err)
	columns := map[string]any{}
	for j, header := range rows[0] {
		var cells []string
		for _, row := range rows[1:] {
			cells = append(cells, row[j])
		}
		columns[header] = strings.Join(cells, "\n")
	}
	return columns
}

// holdsAllOf checks that a value has all that the released one had. It may have more fields.
func holdsAllOf(t *testing.T, place string, released, now any) {
	t.Helper()
	switch released := released.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range released {
			holdsAllOf(t, place+"."+name, value, fields[name])
		}
	case []any:
		elements, _ := now.([]any)
		if len(elements) != len(released) {
			t.Errorf("%s had %d elements, and has %d", place, len(released), len(elements))
			return
		}
		for i := range released {
			holdsAllOf(t, place, released[i], elements[i])
		}
	default:
		if released != now {
			t.Errorf("%s was %.200v, and is %.200v", place, released, now)
		}
	}
}
