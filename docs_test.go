package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"trolley/pipeline/workspace"
)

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

// The example is laid over the checkout for the compiler, so nothing is written to it.
func TestTheWorkedExampleIsASixthStudy(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)## `([^`]+)`\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(read(t, "docs/adding-a-study.md"), -1) {
		files[block[1]] = block[2]
	}
	if lines := strings.Count(files["stages/framing/framing.go"], "\n"); lines == 0 || lines >= 150 {
		t.Errorf("the example has %d lines", lines)
	}
	files["params.yaml"] += read(t, "params.yaml")
	files["main.go"] = strings.NewReplacer("import (\n", "import (\n\"trolley/stages/framing\"\n", "[]study.Study{\n", "[]study.Study{\nframing.Study,\n").Replace(read(t, "main.go"))
	scratch, replace := t.TempDir(), map[string]string{}
	for name, text := range files {
		replace[name] = write(t, filepath.Join(scratch, name), text)
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	program, dir := filepath.Join(scratch, "trolley"+map[string]string{"windows": ".exe"}[runtime.GOOS]), t.TempDir()
	for _, args := range [][]string{
		{"go", "build", "-overlay", write(t, filepath.Join(scratch, "overlay.json"), string(overlay)), "-o", program, "."},
		{program, "init", dir}, {program, "-C", dir, "run", "framing"}, {program, "-C", dir, "verify"},
	} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	mean := func(frame string) float64 {
		return explain(t, dir, "framing", "means.svg", "model=sim-01", "frame="+frame).Results[0].Values["mean"].(float64)
	}
	if gap := mean("gain") - mean("loss"); gap < 1 || gap > 3 { // its standard error is 0.33
		t.Errorf("found %v, planted 2", gap)
	}
}

func manual(t *testing.T) []string {
	pages, _ := filepath.Glob("docs/*.md")
	studyPages, _ := filepath.Glob("docs/studies/*.md")
	if len(studyPages) != len(studies) {
		t.Errorf("the studies' pages are %v", studyPages)
	}
	return append(append([]string{"README.md"}, pages...), studyPages...)
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, page := range manual(t) {
		if page != "README.md" && !strings.Contains(read(t, "README.md"), "("+filepath.ToSlash(page)+")") {
			t.Errorf("the README does not link to %s", page)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if text := read(t, target); link[2] != "" && !heading.MatchString(text) {
				t.Errorf("%s links to %s, which has no heading %s", page, target, link[2])
			}
		}
	}
}
