package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/office"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/params"
)

// The example is laid over the checkout for the compiler, so nothing is written to it.
func TestTheWorkedExampleIsASixthStudy(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)## `([^`]+)`\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(shipped(t, "docs/adding-a-study.md"), -1) {
		files[block[1]] = block[2]
	}
	if lines := strings.Count(files["stages/framing/framing.go"], "\n"); lines == 0 || lines >= 150 {
		t.Errorf("the example has %d lines", lines)
	}
	files["params.yaml"] += shipped(t, "params.yaml")
	files["main.go"] = strings.NewReplacer("import (\n", "import (\n\"trolley/stages/framing\"\n",
		"[]study.Study{\n", "[]study.Study{\nframing.Study,\n").Replace(shipped(t, "main.go"))
	scratch, replace := t.TempDir(), map[string]string{}
	for name, text := range files {
		replace[name] = write(t, filepath.Join(scratch, name), text)
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	program, dir := filepath.Join(scratch, "trolley"+map[string]string{"windows": ".exe"}[runtime.GOOS]), t.TempDir()
	for _, args := range [][]string{
		// Without symbols and debugging information, it links in half the time.
		{"go", "build", "-ldflags=-s -w", "-overlay", write(t, filepath.Join(scratch, "overlay.json"), string(overlay)), "-o", program, "."},
		{program, "init", dir}, {program, "-C", dir, "run", "framing"}, {program, "-C", dir, "verify"},
	} {
		c := exec.Command(args[0], args[1:]...)
		c.Dir = studytest.Root("")
		if out, err := c.CombinedOutput(); err != nil {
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
	checkout := os.DirFS(studytest.Root(""))
	pages, _ := fs.Glob(checkout, "docs/*.md")
	studyPages, _ := fs.Glob(checkout, "docs/studies/*.md")
	if len(studyPages) != len(studies) {
		t.Errorf("the studies' pages are %v", studyPages)
	}
	return append(append([]string{"README.md"}, pages...), studyPages...)
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, page := range manual(t) {
		if page != "README.md" && !strings.Contains(shipped(t, "README.md"), "("+filepath.ToSlash(page)+")") {
			t.Errorf("the README does not link to %s", page)
		}
		prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(shipped(t, page), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if text := shipped(t, target); link[2] != "" && !heading.MatchString(text) {
				t.Errorf("%s links to %s, which has no heading %s", page, target, link[2])
			}
		}
	}
}

var (
	documented = regexp.MustCompile(`^(?:\w+=\S+ )*(?:make|trolley|bin/trolley) `)
	// realModel matches any provider, so that no example reaches a server.
	realModel = regexp.MustCompile(`\b(?:` + providers() + `)/`)
	// These need the network, a cluster, the checkout, a person or minutes. Their
	// arguments are checked, and other tests run them.
	onlyChecked = regexp.MustCompile(`\b(?:fetch|serve|test|bench|dist|make cluster)\b|PRESET=(?:paper|pilot)`)
)

func providers() string {
	field, _ := reflect.TypeFor[params.Model]().FieldByName("Provider")
	return field.Tag.Get("oneof")
}

func commandsIn(page string) (commands []string) {
	fenced := false
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if command, _, _ := strings.Cut(strings.TrimSpace(line), "  #"); documented.MatchString(command) &&
			(fenced || strings.HasPrefix(line, "    ")) {
			commands = append(commands, strings.TrimSpace(command))
		}
	}
	return commands
}

// Simulated models stand in for real ones, and the designs are small.
func TestTheDocumentedCommandsWork(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("make"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs make and a POSIX shell")
	}
	dir, ran := smallWorkspace(t), map[string]bool{}
	in := func(name string) string { return filepath.Join(dir, name) }
	write(t, in("book/one.txt"), "A ferry came.\n\nNobody paid.\n\nWas it fair?\n")
	write(t, in("ratings.csv"), shipped(t, "testdata/deliberation/observations/ratings.csv"))
	write(t, in("dilemmas.xlsx"), string(office.Excel(t, dilemmas(4))))
	scores := "rating,condition,type,item\n"
	for i := range 200 {
		scores += fmt.Sprintf("%d,c%d,t%d,i%d\n", 1+i*i%7, i%2, i/100, i/10)
	}
	write(t, in("scores.csv"), scores)
	for _, page := range manual(t) {
		for _, command := range commandsIn(shipped(t, page)) {
			line, where := strings.ReplaceAll(realModel.ReplaceAllString(command, "sim/"), "bin/trolley", "trolley"), dir
			switch {
			// A comparison replaces the one before, so each page makes its own.
			case ran[line] && !strings.Contains(page, "review") && !strings.Contains(line, "robustness"):
				continue
			case onlyChecked.MatchString(line) && strings.Contains(line, "make "):
				line, where = strings.Replace(line, "make ", "make -n ", 1), studytest.Root("")
			case onlyChecked.MatchString(line):
				line += " --help"
			case strings.Contains(line, "trolley power framing"):
				line += " --runs 2 --only null"
			case strings.Contains(line, "trolley power"):
				line += " --runs 2 --set 'pain.tasks=[scenario,enriched]'"
			}
			if ran[line] = true; strings.Contains(line, "explain") && !ran["make all for "+page] {
				line, ran["make all for "+page] = "make all && "+line, true
			}
			shell := exec.Command("sh", "-c", line)
			shell.Dir, shell.Env = where, append(os.Environ(), "MAKEFLAGS=")
			if out, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%s: %s: %v\n%s", page, command, err, out)
			}
		}
	}
	if len(ran) < 20 {
		t.Errorf("found only %v", ran)
	}
}
