// Package studytest runs one study in a temporary workspace, as a user would.
package studytest

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/samber/lo"

	"go.yaml.in/yaml/v3"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/review/codebook"
	"trolley/pipeline/chart"
	"trolley/pipeline/cli"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

func init() {
	// PNG and PDF files come from the same drawing code as SVG files, and would take
	// a fifth of the tests' time. TestSameBytesAnywhere draws every study's.
	chart.Formats = []string{"svg"}
	debug.SetGCPercent(400) // these runs are small, so memory is cheaper than time
}

// Root returns a path in the checkout.
func Root(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", "..", name)
}

// Shared returns the path of a third-party file, or skips the test: such files
// are kept beside the checkout, never in it.
func Shared(t *testing.T, name string) string {
	t.Helper()
	file := Root(filepath.Join("..", "shared", "data", name))
	if _, err := os.Stat(file); err != nil {
		t.Skipf("the third-party file %s is not beside the checkout", name)
	}
	return file
}

// A Workspace holds one study's starter files.
type Workspace struct {
	workspace.Dir
	t       *testing.T
	name    string
	study   study.Study
	program cli.Program
}

// New makes a workspace.
func New(t *testing.T, s study.Study) *Workspace {
	t.Helper()
	w := &Workspace{
		workspace.Dir(t.TempDir()), t, s.Name, s,
		cli.Program{Studies: []study.Study{s}, Starter: os.DirFS(Root("")), Code: fstest.MapFS{}},
	}
	w.Run("init", ".")
	var params map[string]any
	w.must(yaml.Unmarshal([]byte(w.Text(workspace.ParamsFile)), &params))
	isAnotherStudy := func(key string, _ any) bool {
		_, err := os.Stat(Root("stages/" + key))
		return err == nil && key != s.Name
	}
	maps.DeleteFunc(params, isAnotherStudy)
	for _, preset := range params["presets"].(map[string]any) {
		maps.DeleteFunc(preset.(map[string]any), isAnotherStudy)
	}
	maps.DeleteFunc(params["variants"].(map[string]any), func(_ string, variant any) bool {
		maps.DeleteFunc(variant.(map[string]any), isAnotherStudy)
		return len(variant.(map[string]any)) == 0
	})
	// The pilot's models name the studies that they take part in.
	pilot := params["presets"].(map[string]any)["pilot"].(map[string]any)
	for _, key := range []string{"models", "judges"} {
		entries, _ := pilot[key].([]any)
		pilot[key] = slices.DeleteFunc(entries, func(entry any) bool {
			studies, named := entry.(map[string]any)["studies"].([]any)
			delete(entry.(map[string]any), "studies")
			return named && !slices.Contains(studies, any(s.Name))
		})
	}
	text, err := yaml.Marshal(params)
	w.must(err)
	w.Put(workspace.ParamsFile, string(text))
	return w
}

func (w *Workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// Text returns a file's contents.
func (w *Workspace) Text(name string) string {
	w.t.Helper()
	data, err := w.Read(name)
	w.must(err)
	return string(data)
}

// Put writes a file, and returns its full path.
func (w *Workspace) Put(name, text string) string {
	w.t.Helper()
	w.must(w.Write(name, []byte(text)))
	return w.Path(name)
}

// run takes an argument KEY=VALUE as --set for one of the study's parameters.
func (w *Workspace) run(args []string) (messages string, status int) {
	full := []string{"-C", string(w.Dir)}
	for _, arg := range args {
		if strings.Contains(arg, "=") && !strings.HasPrefix(arg, "-") && !filepath.IsAbs(arg) {
			arg = "--set=" + w.name + "." + arg
		}
		full = append(full, arg)
	}
	var out bytes.Buffer
	status = w.program.Main(full, nil, &out, &out)
	return out.String(), status
}

// Run runs a command that must succeed, and returns what it printed. An
// argument KEY=VALUE sets one of the study's parameters.
func (w *Workspace) Run(args ...string) string {
	w.t.Helper()
	messages, status := w.run(args)
	if status != 0 {
		w.t.Fatalf("trolley %v failed:\n%s", args, messages)
	}
	if (w.study.Catalog != nil || w.study.Codebook != "") && strings.Contains(messages, "analyze done") {
		w.checkCodebook()
	}
	return messages
}

// checkCodebook follows every analysis in every test of a study, so it sees the tables of all options.
func (w *Workspace) checkCodebook() {
	w.t.Helper()
	tables, err := codebook.Read(w.Dir, workspace.Outputs{}.Of(w.name), w.study)
	w.must(err)
	if lacking := codebook.Undescribed(tables); len(lacking) > 0 {
		w.t.Errorf("the study has no words for %v", lacking)
	}
}

// Fail runs a command that must fail with a message that holds want.
func (w *Workspace) Fail(want string, args ...string) {
	w.t.Helper()
	if messages, status := w.run(args); status == 0 || !strings.Contains(messages, want) {
		w.t.Errorf("trolley %v: status %d, want a failure with %q:\n%s", args, status, want, messages)
	}
}

// Analyze runs the stages up to analyze.
func (w *Workspace) Analyze(args ...string) {
	w.t.Helper()
	w.Run(append([]string{"generate"}, args...)...)
	w.Run(append([]string{"analyze"}, args...)...)
}

// Result returns a result table.
func (w *Workspace) Result(name string) *result.Table {
	w.t.Helper()
	return w.ResultOf(workspace.MainRun, name)
}

// Observations returns the rows of an observation table.
func Observations[T any](w *Workspace, name string) []T {
	w.t.Helper()
	return ObservationsOf[T](w, workspace.MainRun, name)
}

// Journal returns all records, real and simulated.
func (w *Workspace) Journal() (records []journal.Record) {
	w.t.Helper()
	for _, folder := range w.journals() {
		w.must(journal.Scan(folder, func(note string) { w.t.Error(note) }, func(r *journal.Record) error {
			records = append(records, *r)
			return nil
		}))
	}
	return records
}

// Prompt returns all that was sent in a call, as one text.
func Prompt(r journal.Record) string { return fakemodel.Request{Messages: r.Request.Messages}.Prompt() }

// ReplayPilot runs the study from its recorded pilot, with no call to a model.
func (w *Workspace) ReplayPilot() {
	w.t.Helper()
	name := workspace.Runs(w.name) + "/pilot.jsonl.zst"
	data, err := os.ReadFile(Root(name))
	w.must(err)
	w.must(w.Write(name, data))
	w.Run("run", "--preset=pilot", "--offline")
}

// Tolerance gives how far a value in a table's column may be from want.
type Tolerance func(table, column string, want float64) float64

// Exact allows for storage to six digits.
func Exact(_, _ string, want float64) float64 { return 1e-5 * math.Abs(want) }

// Conform imports folder/observations, runs the study, and compares the CSV
// tables that it writes with folder/expected. A cell that is empty there must be empty here.
func (w *Workspace) Conform(folder string, tolerance Tolerance) {
	w.t.Helper()
	observations, _ := filepath.Glob(filepath.Join(folder, "observations", "*"))
	expected, _ := filepath.Glob(filepath.Join(folder, "expected", "*.csv"))
	if len(expected) == 0 {
		w.t.Fatalf("%s has no expected tables", folder)
	}
	w.Run(append([]string{"import", w.name}, observations...)...)
	w.Run("run")
	for _, file := range expected {
		name := strings.TrimSuffix(filepath.Base(file), ".csv")
		keys, got := w.Result(name).Keys(), w.readCSV(w.Path("tables/"+w.name+"/"+name+".csv"))
		for _, want := range w.readCSV(file) {
			found := lists.Filter(got, func(row map[string]string) bool {
				return lo.EveryBy(keys, func(key string) bool { return row[key] == want[key] })
			})
			if len(found) != 1 {
				w.t.Errorf("%s: %d rows match %v", name, len(found), want)
				continue
			}
			for column, text := range want {
				cell, present := found[0][column]
				if !present || !agrees(cell, text, func(want float64) float64 { return tolerance(name, column, want) }) {
					w.t.Errorf("%s: %s is %q in the row %v", name, column, cell, want)
				}
			}
		}
	}
}

// agrees compares two numbers within a tolerance, and any other cells exactly.
func agrees(got, want string, tolerance func(want float64) float64) bool {
	value, err1 := strconv.ParseFloat(got, 64)
	reference, err2 := strconv.ParseFloat(want, 64)
	if err1 != nil || err2 != nil {
		return got == want
	}
	return math.Abs(value-reference) <= tolerance(reference)
}

func (w *Workspace) readCSV(file string) (rows []map[string]string) {
	w.t.Helper()
	records, err := csv.NewReader(strings.NewReader(w.Text(file))).ReadAll()
	w.must(err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for j, name := range records[0] {
			row[name] = record[j]
		}
		rows = append(rows, row)
	}
	return rows
}

// journals returns the folders of the study's real and simulated calls.
func (w *Workspace) journals() []string {
	return lists.Map(workspace.Outputs{}.Of(w.name).Journals(), w.Path)
}
