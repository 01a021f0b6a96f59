package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"trolley/internal/dev/testkit/studytest"
)

// A module is a lab's own, made by the manual's recipe.
type module struct {
	t   *testing.T
	dir string
}

func (m module) run(args ...string) string {
	m.t.Helper()
	c := exec.Command(args[0], args[1:]...)
	c.Dir = m.dir
	out, err := c.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (m module) build(flags ...string) (program string) {
	m.t.Helper()
	program = filepath.Join(m.t.TempDir(), "lab"+map[string]string{"windows": ".exe"}[runtime.GOOS])
	// Without symbols and debugging information, it links in half the time.
	m.run(append(append([]string{"go", "build", "-ldflags=-s -w", "-o", program}, flags...), ".")...)
	return program
}

// newModule has a release's worked example with a claim added, and a copy of the study pain.
func newModule(t *testing.T, example string) module {
	m := module{t, t.TempDir()}
	files, err := txtar.ParseFile(example)
	check(t, err)
	for _, file := range files.Files {
		write(t, filepath.Join(m.dir, file.Name), string(file.Data))
	}
	parameters := filepath.Join(m.dir, "params.yaml")
	write(t, parameters, read(t, parameters)+"models: [{provider: sim, model: one}]\npain: {repetitions: 3, trials: 2}\n")
	for from, to := range map[string]string{
		studytest.Root("stages/pain"): "stages/pain", studytest.Root("data/raw/pain"): "data/raw/pain", "testdata/judged": "stages/judged",
	} {
		check(t, os.CopyFS(filepath.Join(m.dir, to), os.DirFS(from)))
	}
	tests, _ := filepath.Glob(filepath.Join(m.dir, "stages/pain/*_test.go"))
	for _, file := range tests {
		check(t, os.Remove(file))
	}

	_, recipe, _ := strings.Cut(shipped(t, "docs/adding-a-study.md"), "## In a module of your own")
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(recipe, -1)
	write(t, filepath.Join(m.dir, "main.go"), strings.NewReplacer(
		`"example.org/lab/stages/framing"`, `"example.org/lab/stages/judged"; "example.org/lab/stages/pain"`,
		"framing.Study", "judged.Study, pain.Study").Replace(blocks[1][1]))
	m.run("go", "mod", "init", "example.org/lab")
	for line := range strings.Lines(blocks[0][1]) {
		words := strings.Fields(line)
		for i := range words {
			words[i] = strings.Replace(words[i], "../trolley", studytest.Root(""), 1)
		}
		m.run(words...)
	}
	return m
}

func TestEachReleasesExampleAndACopyOfPainRunInAnotherModule(t *testing.T) {
	t.Parallel()
	examples, _ := filepath.Glob(filepath.Join(releases, "*.txtar"))
	if len(examples) == 0 {
		t.Fatal("no release's example is kept")
	}
	for _, example := range examples {
		m, dir := newModule(t, example), t.TempDir()
		program := m.build()
		m.run(program, "init", dir)
		m.run(program, "-C", dir, "run")
		scorecard := read(t, filepath.Join(dir, "report/index.html"))
		for _, want := range []string{"Gains seem better", "Would be supported", "They keep more trial by trial", "TPvG"} {
			if !strings.Contains(scorecard, want) {
				t.Errorf("%s: the scorecard lacks %q", example, want)
			}
		}
		if table := read(t, filepath.Join(dir, "tables/pain/paper/table-1.md")); !strings.Contains(table, "Money kept") {
			t.Errorf("%s: the paper's Table 1 is:\n%s", example, table)
		}

		const changed = "the program changed"
		file := studytest.Root("pipeline/doc.go")
		edited := write(t, filepath.Join(t.TempDir(), "doc.go"), read(t, file)+"\n// A later trolley.\n")
		overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{file: edited}})
		later := m.build("-overlay", write(t, filepath.Join(t.TempDir(), "overlay.json"), string(overlay)))
		before, after := m.run(program, "-C", dir, "status"), m.run(later, "-C", dir, "status")
		if strings.Contains(before, changed) || !strings.Contains(after, changed) {
			t.Errorf("%s: the status is\n%s\nand with a later trolley\n%s", example, before, after)
		}
	}
}
