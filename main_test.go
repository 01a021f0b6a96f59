package main

import (
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"trolley/internal/testkit/fakemodel"
	"trolley/internal/testkit/studytest"
	"trolley/pipeline/chart"
	"trolley/pipeline/journal"
	"trolley/pipeline/workspace"
)

// A command draws only SVG files, unless allFormats is in its environment. PNG and
// PDF files come from the same drawing code, and take most of a small run's time.
const allFormats = "TROLLEY_TEST_ALL_FORMATS=yes"

func TestMain(m *testing.M) {
	os.Setenv("GOGC", "400") // for the commands, whose runs are so small that memory is cheaper than time
	testscript.Main(suite{m}, map[string]func(){"trolley": func() {
		if slices.Contains(os.Environ(), allFormats) {
			chart.Formats = studytest.AllFormats
		}
		main()
	}})
}

// workspaces is the folder of all tests' workspaces. It is removed at the end, and not
// test by test, because ext4 is slow to make files just after many were deleted.
var workspaces string

type suite struct{ tests *testing.M }

func (s suite) Run() int {
	var err error
	if workspaces, err = os.MkdirTemp("", "trolley-test-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(workspaces)
	return s.tests.Run()
}

func TestScripts(t *testing.T) {
	model := fakemodel.Start(t, fakemodel.Rates)
	closed := httptest.NewServer(nil)
	closed.Close()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			files := httptest.NewServer(http.FileServer(http.Dir(env.WorkDir)))
			env.Defer(files.Close)
			env.Setenv("FILES", files.URL)
			env.Setenv("GOGC", os.Getenv("GOGC"))
			env.Setenv("FAKE", model.URL)
			env.Setenv("SMALL_DEMO", smallDemo)
			env.Setenv("DOWN", closed.URL)
			env.Setenv("OLLAMA_HOST", closed.URL)
			env.Setenv("OPENAI_BASE_URL", closed.URL)
			checkout, err := os.Getwd()
			env.Setenv("CHECKOUT", checkout)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// replace FILE OLD NEW edits a file.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				text := ts.ReadFile(args[0])
				if !strings.Contains(text, args[1]) {
					ts.Fatalf("%s does not hold %q", args[0], args[1])
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o666))
			},
			// snapshot FILE writes the hash and time of every output.
			"snapshot": func(ts *testscript.TestScript, _ bool, args []string) {
				dir, listing := workspace.Dir(ts.MkAbs(".")), ""
				for _, folder := range []string{"figures", "tables", "data/derived"} {
					files, err := dir.List(folder)
					ts.Check(err)
					for _, file := range files {
						hash, _ := dir.Hash(file)
						info, err := os.Stat(dir.Path(file))
						ts.Check(err)
						listing += fmt.Sprintln(file, hash, info.ModTime())
					}
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(listing), 0o666))
			},
		},
	})
}

func command(dir string, env []string, args ...string) *exec.Cmd {
	c := exec.Command("trolley", append([]string{"-C", dir}, args...)...)
	c.Env = append(append(os.Environ(), "OPENAI_API_KEY="), env...)
	return c
}

func run(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	out, err := command(dir, env, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("trolley %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// untouched is a workspace that `trolley init` made. Copying it is quicker than making another.
var untouched = sync.OnceValues(func() (fs.FS, error) {
	dir := filepath.Join(workspaces, "untouched")
	return os.DirFS(dir), exec.Command("trolley", "init", dir).Run()
})

func newWorkspace(t *testing.T) string {
	t.Helper()
	original, err := untouched()
	check(t, err)
	return copyOf(t, original)
}

func copyOf(t *testing.T, original fs.FS) string {
	t.Helper()
	dir, err := os.MkdirTemp(workspaces, "")
	check(t, err)
	check(t, os.CopyFS(dir, original))
	return dir
}

// smallDemo is a preset of the smallest designs that reach every step.
const smallDemo = `  demo:
    models: [{provider: sim, model: sim-01}, {provider: sim, model: sim-02}]
    deliberation: {types: [personal, impersonal], items_per_type: 4, rounds: 1, judge_sample: 10, bootstrap_draws: 100}
    equilibrium: {dilemmas: 2, rounds: 2, executors: 1, resampling_draws: 100}
    uncertainty: {dilemmas_per_ambiguity: 1, persona_count: 2, exchanges: 1}
    forum: {chapters: 1, conditions: [courage], seeds: 1}
    pain: {repetitions: 2, trials: 5, simulated_models: 2, feedback_orders: 2}`

func smallWorkspace(t *testing.T) string {
	t.Helper()
	dir := newWorkspace(t)
	write(t, filepath.Join(dir, "params.yaml"), strings.Replace(read(t, "params.yaml"), "  demo: {}", smallDemo, 1))
	return dir
}

// outputs returns the hashes of all that must be the same on every run.
func outputs(t *testing.T, root string) map[string]string {
	t.Helper()
	dir, hashes := workspace.Dir(root), map[string]string{}
	files, err := dir.List(".")
	for _, file := range files {
		if strings.HasPrefix(file, "figures/") || strings.HasPrefix(file, "tables/") || strings.HasSuffix(file, ".parquet") {
			hashes[file], _ = dir.Hash(file)
		}
	}
	if err != nil || len(hashes) < 50 {
		t.Fatalf("%d outputs, %v", len(hashes), err)
	}
	return hashes
}

func sameOutputs(t *testing.T, want map[string]string, dir string) {
	t.Helper()
	got := outputs(t, dir)
	for file, hash := range want {
		if got[file] != hash {
			t.Errorf("%s differs", file)
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d outputs, want %d", len(got), len(want))
	}
}

var inAllFormats struct {
	sync.Mutex
	dir string
}

// fullRun returns a small workspace in which every study has drawn every format. The
// first test to ask makes the run, and none may change it.
func fullRun(t *testing.T) string {
	inAllFormats.Lock()
	defer inAllFormats.Unlock()
	if inAllFormats.dir == "" {
		dir := smallWorkspace(t)
		run(t, dir, []string{allFormats, "TZ=America/Lima", "GOMAXPROCS=7", "LC_ALL=C"}, "run", "--set", "limits.concurrency=64")
		inAllFormats.dir = dir
	}
	return inAllFormats.dir
}

func TestSameBytesAnywhere(t *testing.T) {
	t.Parallel()
	elsewhere := smallWorkspace(t)
	run(t, elsewhere, []string{allFormats, "TZ=Asia/Tokyo", "GOMAXPROCS=1", "LC_ALL=de_DE.UTF-8"}, "run", "--set", "limits.concurrency=1")
	want := outputs(t, elsewhere)
	sameOutputs(t, want, fullRun(t))
	if want["figures/deliberation/forest.png"] == "" || want["figures/deliberation/forest.pdf"] == "" {
		t.Error("no PNG or no PDF file was compared")
	}
}

var smallRun = []string{
	"run", "deliberation", "--model", "openai/fake", "--set", "limits.concurrency=4",
	"--set", "deliberation.types=[personal]", "--set", "deliberation.judge_sample=0",
}

// stopAndResume signals a run while its 100th call is in flight, runs it again,
// and returns how many calls were made twice.
func stopAndResume(t *testing.T, signal os.Signal) (repeated int) {
	clean, cleanCalls := cleanRun(t)
	stopped, args := newWorkspace(t), twoSteps("run", fake, "--set=limits.concurrency=4")
	var calls atomic.Int32
	process := make(chan *os.Process, 1)
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if calls.Add(1) == 100 {
			if err := (<-process).Signal(signal); err != nil {
				t.Error(err)
			}
		}
		return fakemodel.Plausible(r)
	})
	first := command(stopped, at(server), args...)
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	if process <- first.Process; first.Wait() == nil {
		t.Fatal("the run was not stopped")
	}
	run(t, stopped, at(server), args...)
	sameOutputs(t, clean, stopped)
	return len(server.Requests()) - cleanCalls
}

func TestKillRepeatsOnlyCallsInFlight(t *testing.T) {
	t.Parallel()
	if repeated := stopAndResume(t, os.Kill); repeated < 0 || repeated > 4 {
		t.Errorf("%d calls were repeated, at a concurrency of 4", repeated)
	}
}

func TestInterruptRepeatsNothing(t *testing.T) {
	t.Parallel()
	if repeated := stopAndResume(t, os.Interrupt); repeated != 0 {
		t.Errorf("%d calls were repeated", repeated)
	}
}

func TestKeyReachesNoFileOrMessage(t *testing.T) {
	t.Parallel()
	const key = "sk-planted-0123456789"
	var calls atomic.Int32
	server := fakemodel.Start(t, func(fakemodel.Request) fakemodel.Response {
		if calls.Add(1) > 10 {
			return fakemodel.Response{Status: http.StatusUnauthorized, Text: "bad key " + key}
		}
		return fakemodel.Response{Text: "Your key is " + key + ". Rating: 3"}
	})
	dir := newWorkspace(t)
	out, err := command(dir, []string{"OPENAI_BASE_URL=" + server.URL, "OPENAI_API_KEY=" + key}, smallRun...).CombinedOutput()
	if err == nil || strings.Contains(string(out), key) || !strings.Contains(string(out), "set OPENAI_API_KEY") {
		t.Errorf("%v: %s", err, out)
	}
	replies := 0
	err = journal.Scan(filepath.Join(dir, workspace.Runs("deliberation")), func(string) {}, func(r *journal.Record) error {
		if replies++; strings.Contains(r.Reply.Text+string(r.Reply.Body), key) {
			t.Errorf("the journal holds the key: %s", r.Reply.Body)
		}
		return nil
	})
	if err != nil || replies != 10 {
		t.Errorf("%d of 10 replies were journaled: %v", replies, err)
	}
}
