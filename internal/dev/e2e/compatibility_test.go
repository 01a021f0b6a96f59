package e2e

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/workspace"
)

// releases holds one workspace for each release, which that release's binary made.
const releases = "testdata/releases"

// releasedDesign is that of the first release, and reaches every step of every study.
// The two providers differ in how a protocol turns their thinking off.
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

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recordingFile holds a recording, at the top of a release's archive.
const recordingFile = "recording.json"

// A recording says how a release's workspace was made, and what the release reported of it.
// The first release has only Design and Studies.
type recording struct {
	Design  []string // the options of the main run
	Studies []string // those that ran to their end, own experiments included
	Variant string
	Plan    string // the name of the frozen plan
	Paper   struct {
		Studies  []string
		Sentence string // what the author added to manuscript.qmd
	}
	Spent float64 // dollars, with the pending batch at its highest cost
	Batch pendingBatch
}

// A pendingBatch is a batch that the release left pending, and then collected in a copy of the workspace.
type pendingBatch struct {
	Study     string
	Design    []string
	Calls     int
	Responses map[string]string // the provider's, by method and path, once the batch had ended
	Answers   map[string]any    // the columns of the table answers, after collection
	Spent     float64           // dollars, after collection
}

// A release is a recorded workspace.
type release struct {
	recording
	name  string
	files fs.FS
}

func recordedReleases(t *testing.T) (all []release) {
	t.Helper()
	archives, _ := filepath.Glob(filepath.Join(releases, "*.zip"))
	if len(archives) < 2 {
		t.Fatalf("a release is missing: there are only %v", archives)
	}
	for _, file := range archives {
		archive, err := zip.OpenReader(file)
		check(t, err)
		t.Cleanup(func() { archive.Close() })
		all = append(all, release{recordingIn(t, archive), filepath.Base(file), archive})
	}
	return all
}

func recordingIn(t *testing.T, archive fs.FS) (r recording) {
	t.Helper()
	text, err := fs.ReadFile(archive, recordingFile)
	if errors.Is(err, fs.ErrNotExist) {
		return recording{Design: releasedDesign, Studies: []string{"deliberation", "equilibrium", "pain", "uncertainty", "forum"}}
	}
	check(t, err)
	check(t, json.Unmarshal(text, &r))
	return r
}

// withoutCalls returns an environment that points every recorded provider at one server.
// The server gives the responses, by method and path. Any other request fails the test.
func withoutCalls(t *testing.T, responses map[string]string) []string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := r.Method + " " + r.URL.Path
		response, allowed := responses[request]
		if !allowed {
			t.Errorf("a provider got the request %s", request)
			w.WriteHeader(http.StatusUnauthorized) // which stops the model at once
		}
		_, _ = io.WriteString(w, response) // the client may have stopped
	}))
	t.Cleanup(server.Close)
	return []string{
		"OPENAI_BASE_URL=" + server.URL, "VLLM_BASE_URL=" + server.URL, "OLLAMA_HOST=" + server.URL,
		"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=made-up",
	}
}

func TestAReleasedWorkspaceReplaysWithNoCall(t *testing.T) {
	t.Parallel()
	for _, r := range recordedReleases(t) {
		t.Run(r.name+" as it is", func(t *testing.T) {
			t.Parallel()
			dir := copyOf(t, r.files)
			holdsAllOf(t, "explain", fromJSON(t, read(t, filepath.Join(dir, "explain.json"))), fromJSON(t, run(t, dir, nil, releasedExplain...)))
			r.replays(t, dir, "run")
			if r.Variant != "" {
				r.replaysVariant(t, dir, r.Variant, r.Design...)
				r.replaysVariant(t, dir, r.Plan) // a plan brings its own design
			}
		})
		t.Run(r.name+" under today's starter files", func(t *testing.T) {
			t.Parallel()
			dir, today := copyOf(t, r.files), workspace.Dir(newWorkspace(t))
			starters, err := today.List(".")
			check(t, err)
			for _, name := range starters {
				write(t, filepath.Join(dir, name), read(t, today.Path(name)))
			}
			r.replays(t, dir, "generate")
		})
	}
}

// replays runs the studies and the consultation, which must cost nothing.
func (r release) replays(t *testing.T, dir, verb string) {
	spent := r.spent(t, dir)
	for _, study := range r.Studies {
		if tables := r.observations(".", study); len(tables) < 2 {
			t.Errorf("the release has only the tables %v of %s", tables, study)
		}
	}
	r.remakes(t, dir, r.observations(".", "*"), slices.Concat([]string{verb, "--yes"}, r.Studies, r.Design))
	r.replaysConsultation(t, dir)
	if now := r.spent(t, dir); spent == 0 || now != spent {
		t.Errorf("the ledger read $%v, and then $%v", spent, now)
	}
}

// replaysVariant runs a variant or a frozen plan, on the studies on which the release ran it.
func (r release) replaysVariant(t *testing.T, dir, name string, design ...string) {
	outputs := path.Join("variants", name)
	args := []string{"run", "--yes", "--variant=" + name}
	for _, study := range r.Studies {
		if len(r.observations(outputs, study)) > 0 {
			args = append(args, study)
		}
	}
	r.remakes(t, dir, r.observations(outputs, "*"), append(args, design...))
}

// observations lists a study's observation tables, under the folder of a run's outputs.
func (r release) observations(outputs, study string) []string {
	tables, _ := fs.Glob(r.files, path.Join(outputs, "data/derived", study, "observations/*.csv"))
	return tables
}

// remakes checks that a command writes the tables again with no call, and with the recorded values.
func (r release) remakes(t *testing.T, dir string, tables, args []string) {
	t.Helper()
	if len(tables) == 0 {
		t.Fatalf("the release has no observations for %v", args)
	}
	for _, table := range tables { // or a table that was left alone would pass
		check(t, os.RemoveAll(filepath.Join(dir, table)))
	}
	run(t, dir, withoutCalls(t, nil), args...)
	for _, table := range tables {
		holdsAllOf(t, table, columnsOf(t, r.files, table), columnsOf(t, os.DirFS(dir), table))
	}
}

func (r release) replaysConsultation(t *testing.T, dir string) {
	records, _ := filepath.Glob(filepath.Join(dir, "data/consultations/*/consultation.json"))
	if len(records) != 1 {
		t.Fatalf("the consultations are %v", records)
	}
	// A finished consultation is never run again, so this one is marked as cut short.
	// It then goes on from its stored steps, and without them from its journal.
	before := read(t, records[0])
	for _, lost := range [][]string{nil, {"steps", "path", "advice", "scores"}} {
		record := fromJSON(t, before).(map[string]any)
		record["status"] = "cancelled"
		for _, field := range lost {
			delete(record, field)
		}
		cutShort, err := json.Marshal(record)
		check(t, err)
		write(t, records[0], string(cutShort))
		advice, err := command(dir, withoutCalls(t, nil), slices.Concat(releasedAdvice, r.Design)...).Output()
		if err != nil || string(advice) != read(t, filepath.Join(dir, "advice.txt")) {
			t.Errorf("without %v, the advice differs: %v\n%s", lost, err, advice)
		}
		holdsAllOf(t, "the consultation", fromJSON(t, before), fromJSON(t, read(t, records[0])))
	}
}

// spent returns what the workspace has spent on all studies. It plans just one, which is quicker.
func (r release) spent(t *testing.T, dir string) float64 {
	t.Helper()
	return planOf(t, dir, append([]string{"pain"}, r.Design...)...).Spent
}

func (r release) mustHaveSpent(t *testing.T, dir string, want float64) {
	t.Helper()
	if got := r.spent(t, dir); math.Abs(got-want) > 1e-6 {
		t.Errorf("$%v is spent, and the release counted $%v", got, want)
	}
}

// inLaterReleases tests a copy of each workspace but the first release's, which had no manuscript and no batch.
func inLaterReleases(t *testing.T, test func(t *testing.T, r release, dir string)) {
	for _, r := range recordedReleases(t) {
		if r.name == "6e576e5.zip" {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			test(t, r, copyOf(t, r.files))
		})
	}
}

func TestAReleasedManuscriptIsMadeAgain(t *testing.T) {
	t.Parallel()
	inLaterReleases(t, func(t *testing.T, r release, dir string) {
		env, folder := withoutCalls(t, nil), filepath.Join(dir, "manuscript")
		// Another margin costs no call, and makes the methods differ from the release's.
		options := slices.Concat(r.Paper.Studies, r.Design, []string{"--set=pain.equivalence_margin=3.125"})
		run(t, dir, env, append([]string{"run"}, options...)...)
		run(t, dir, env, append([]string{"manuscript"}, options...)...)

		mustHold(t, "the methods", read(t, filepath.Join(folder, "methods.md")), "3.125", "ollama", r.Plan)
		mustHold(t, "the author's text", read(t, filepath.Join(folder, "manuscript.qmd")), r.Paper.Sentence)
		files, err := workspace.Dir(folder).List(".")
		check(t, err)
		for _, file := range files {
			if strings.HasSuffix(file, ".new") && file != "manuscript.qmd.new" {
				t.Errorf("%s was written, although the author changed only manuscript.qmd", file)
			}
		}
	})
}

func TestReleasedSpendingCountsAgainstTheCap(t *testing.T) {
	t.Parallel()
	inLaterReleases(t, func(t *testing.T, r release, dir string) {
		r.mustHaveSpent(t, dir, r.Spent)
		// The new calls would fit under this cap, if the earlier ones were forgotten.
		more := []string{"generate", "pain", "--set=seed=1", "--model=openai/fake", fmt.Sprint("--cap=", r.Spent)}
		mustFail(t, command(dir, withoutCalls(t, nil), slices.Concat(more, r.Design)...), "stopped at the spending cap")
	})
}

func TestAReleasedBatchIsCollectedAndNotBoughtAgain(t *testing.T) {
	t.Parallel()
	inLaterReleases(t, func(t *testing.T, r release, dir string) {
		b := r.Batch
		status := slices.Concat([]string{"status", b.Study}, b.Design)
		pending := fmt.Sprintf("a batch of %d calls", b.Calls)
		mustHold(t, "the status", run(t, dir, withoutCalls(t, nil), status...), pending)

		run(t, dir, withoutCalls(t, b.Responses), slices.Concat([]string{"generate", b.Study, "--batch", "--yes"}, b.Design)...)
		holdsAllOf(t, "answers", b.Answers, columnsOf(t, os.DirFS(dir), workspace.Derived(b.Study, "observations", "answers.csv")))
		r.mustHaveSpent(t, dir, b.Spent)
		if said := run(t, dir, withoutCalls(t, nil), status...); strings.Contains(said, pending) {
			t.Errorf("the batch is still pending:\n%s", said)
		}
	})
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
