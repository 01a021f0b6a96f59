// Package e2e tests the program as users run it. TestMain builds it once, and puts it on the PATH.
package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
	"trolley/stages/deliberation"
	"trolley/stages/equilibrium"
	"trolley/stages/forum"
	"trolley/stages/pain"
	"trolley/stages/uncertainty"
)

// A command draws only SVG files, unless allFormats is in its environment. PNG and
// PDF files come from the same drawing code, and take most of a small run's time.
const allFormats = "TROLLEY_TEST_ALL_FORMATS=yes"

// studies are those that main.go lists.
var studies = []study.Study{deliberation.Study, equilibrium.Study, pain.Study, uncertainty.Study, forum.Study}

// workspaces is the folder of all tests' workspaces. It is removed at the end, and not
// test by test, because ext4 is slow to make files just after many were deleted.
var workspaces string

func TestMain(m *testing.M) {
	os.Setenv("GOGC", "400") // for the commands, whose runs are so small that memory is cheaper than time
	var err error
	if workspaces, err = os.MkdirTemp("", "trolley-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(workspaces)
	// Without this, a command that names Vertex would look for a login among the user's files, and at a cloud's metadata server.
	os.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(workspaces, "no-credentials.json"))
	bin := filepath.Join(workspaces, "bin")
	if err := build(bin); err != nil {
		panic(err)
	}
	os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
}

// build compiles the checkout's program into a folder, with testdata/formats.go laid beside main.go.
func build(bin string) error {
	added := map[string]string{"formats.go": studytest.Root("internal/dev/e2e/testdata/formats.go")}
	if err := workspace.WriteJSON(workspace.Dir(bin), "overlay.json", map[string]any{"Replace": added}); err != nil {
		return err
	}
	// Without symbols and debugging information, it links in half the time.
	c := exec.Command("go", "build", "-ldflags=-s -w", "-buildvcs=false", "-overlay", filepath.Join(bin, "overlay.json"), "-o", bin, ".")
	c.Dir, c.Stderr = studytest.Root(""), os.Stderr
	return c.Run()
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, file, text string) string {
	t.Helper()
	if err := workspace.Dir("").Write(file, []byte(text)); err != nil {
		t.Fatal(err)
	}
	return file
}

// shipped returns a file of the checkout.
func shipped(t *testing.T, name string) string {
	t.Helper()
	return read(t, studytest.Root(name))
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
	write(t, filepath.Join(dir, "params.yaml"), strings.Replace(shipped(t, "params.yaml"), "  demo: {}", smallDemo, 1))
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
