package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"trolley/internal/dev/testkit/fakemodel"
)

var (
	includeIn  = regexp.MustCompile(`{{< include (\S+) >}}`)
	variableIn = regexp.MustCompile(`{{< var ([^.]+)\.(\S+) >}}`)
	pictureIn  = regexp.MustCompile(`\]\(<(figures/.+)>\)`)
	citationIn = regexp.MustCompile(`[\[ ]@([\w-]+)`)
)

// assemble returns the skeleton as Quarto would put it together, and fails on whatever leads nowhere.
func assemble(t *testing.T, folder string) string {
	t.Helper()
	in := func(name string) string { return read(t, filepath.Join(folder, name)) }
	var variables map[string]map[string]string
	check(t, yaml.Unmarshal([]byte(in("_variables.yml")), &variables))
	text := includeIn.ReplaceAllStringFunc(in("manuscript.qmd"), func(code string) string { return in(includeIn.FindStringSubmatch(code)[1]) })
	text = variableIn.ReplaceAllStringFunc(text, func(code string) string {
		name := variableIn.FindStringSubmatch(code)
		value, known := variables[name[1]][name[2]]
		if !known {
			t.Errorf("%s has no value", code)
		}
		return value
	})
	for _, picture := range pictureIn.FindAllStringSubmatch(text, -1) {
		in(picture[1])
	}
	for _, citation := range citationIn.FindAllStringSubmatch(text, -1) {
		if !strings.Contains(in("references.bib"), "{"+citation[1]+",") {
			t.Errorf("there is no reference %s", citation[1])
		}
	}
	for _, stray := range []string{"{{<", "<no value>", "%!"} {
		if strings.Contains(text, stray) {
			t.Errorf("the manuscript holds %q", stray)
		}
	}
	return text
}

func mustHold(t *testing.T, name, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}

func TestTheManuscriptOfEveryStudy(t *testing.T) {
	t.Parallel()
	dir := copyOf(t, os.DirFS(fullRun(t)))
	folder := filepath.Join(dir, "manuscript")
	run(t, dir, nil, "new", "framing")
	run(t, dir, []string{allFormats}, "run")
	run(t, dir, nil, "manuscript")

	text := assemble(t, folder)
	for _, item := range strings.Fields("A.1 A.2 B.1 B.2 B.3 B.4 B.5 C.1 C.2 D.1 E.1 E.2 F.1 G.1") {
		mustHold(t, "the checklist", text, "\n## "+item+" ")
	}
	mustHold(t, "the manuscript", text, "Simulated data, not a finding", "^Simulated^", "No person has checked the judges' answers",
		"figures/pain-figure-3.png", "figures/framing-", "**Table 4.", "[@keshmirian-llms]")
	templates, _ := filepath.Glob(filepath.Join(dir, "data/raw/*/prompts/*.tmpl"))
	for _, file := range templates {
		name, _ := filepath.Rel(dir, file)
		mustHold(t, "the appendix", text, "**"+filepath.ToSlash(name)+"**")
	}
	book := read(t, filepath.Join(folder, "codebook.csv"))
	mustHold(t, "the codebook", book, "deliberation,results,cni,n,number,\"The sensitivity to norms", "framing,observations,answers,answer,")
	if len(templates) < 100 || strings.Contains(book, "no description") {
		t.Errorf("found %d templates, or a column has no description", len(templates))
	}

	var numbers struct {
		Studies map[string]map[string]struct {
			Value  json.Number
			Source string
		}
	}
	check(t, json.Unmarshal([]byte(read(t, filepath.Join(folder, "numbers.json"))), &numbers))
	cited := numbers.Studies["pain"]["sequential_over_one_shot"]
	want := cellsOf(t, dir, "tables/pain/claims.csv", []string{"sequential-over-one-shot"}, "estimate")
	if cited.Value.String() != strings.TrimSpace(want) || cited.Source != "simulated" {
		t.Errorf("numbers.json has %+v, and the table %s", cited, want)
	}

	t.Run("Quarto", func(t *testing.T) {
		if _, err := exec.LookPath("quarto"); err != nil {
			t.Skip("needs quarto")
		}
		if out, err := exec.Command("quarto", "render", folder).CombinedOutput(); err != nil || strings.Contains(string(out), "WARN") {
			t.Fatalf("%v\n%s", err, out)
		}
		if !strings.HasPrefix(read(t, filepath.Join(folder, "manuscript.pdf")), "%PDF") ||
			read(t, filepath.Join(folder, "manuscript.docx")) == "" {
			t.Error("Quarto made no PDF or no Word file")
		}
		if pages := regexp.MustCompile(`/Type ?/Page\b`).FindAllString(read(t, filepath.Join(folder, "manuscript.pdf")), -1); len(pages) < 20 {
			t.Errorf("the PDF has %d pages", len(pages))
		}
	})
}

func TestTheManuscriptFollowsTheRunAndKeepsTheAuthorsText(t *testing.T) {
	t.Parallel()
	server, dir := fakemodel.Start(t, fakemodel.Rates), raterWorkspace(t)
	env := []string{"OPENAI_BASE_URL=" + server.URL}
	in := func(name string) string { return filepath.Join(dir, "manuscript", name) }
	fails := func(want string, args ...string) {
		t.Helper()
		if out, err := command(dir, nil, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%v: want a failure with %q, got %v:\n%s", args, want, err, out)
		}
	}
	fails("no outputs yet", "manuscript")
	write(t, in("own.bib"), "% mine, from before\n")
	run(t, dir, env, "freeze", "first", "deliberation")
	run(t, dir, env, "run", "deliberation", "--yes")
	run(t, dir, nil, "manuscript")
	text := assemble(t, in(""))
	mustHold(t, "the manuscript", text, "fake was openai/fake", "temperature 0.7", "through the openai programming interface",
		"**For the author:** Who funded", "The plan first was frozen for this study.\nThe run follows it.")
	if strings.Contains(text, "not a finding") {
		t.Error("a real run is marked as simulated, or as a pilot")
	}

	// The author writes, and then changes a prompt and the design.
	edit(t, dir, "manuscript/manuscript.qmd", "write the introduction.", "my introduction.")
	edit(t, dir, "manuscript/methods.md", "# Methods", "# My methods")
	edit(t, dir, "manuscript/about.yml", `G.1: ""`,
		"G.1: Nobody paid.\nauthor: [Ann, {name: Ben, orcid: 0000-0002-1825-0097, affiliation: Tübingen}]")
	edit(t, dir, "data/raw/deliberation/prompts/solo.tmpl", "\n", " {{`{{< var pain.x >}}`}} *Think* @twice.\n")
	fails("solo.tmpl: has changed", "manuscript")
	run(t, dir, env, "run", "deliberation", "--yes", "--set", "deliberation.rounds=2")
	out := run(t, dir, nil, "manuscript")
	mustHold(t, "the messages", out, "methods.md has your changes")
	mustHold(t, "the manuscript", assemble(t, in("")), "my introduction.", "# My methods", "Nobody paid.", `\*Think\* \@twice.`)
	mustHold(t, "methods.md.new", read(t, in("methods.md.new")), "for 2 rounds", "deviations from it")
	mustHold(t, "own.bib", read(t, in("own.bib")), "mine, from before")
	if strings.Contains(out, "about.yml has") {
		t.Errorf("a file with nothing new to offer is reported:\n%s", out)
	}
	check(t, os.Remove(in("methods.md")))
	run(t, dir, nil, "manuscript")
	if _, err := os.Stat(in("methods.md.new")); err == nil || !strings.Contains(read(t, in("methods.md")), "for 2 rounds") {
		t.Error("removing the author's methods.md did not bring back today's alone")
	}

	file := filepath.Join(t.TempDir(), "a.zip")
	run(t, dir, nil, "archive", file)
	deposit := unzip(t, file)
	mustHold(t, "the archive's README", read(t, deposit.Path("README.md")),
		"Author: Ann\n", "Ben, Tübingen (<https://orcid.org/0000-0002-1825-0097>)")
	mustHold(t, "the crate", read(t, deposit.Path("ro-crate-metadata.json")), `"author"`, `"name": "Ben"`, `"name": "Tübingen"`)
	mustHold(t, "the archive's codebook", read(t, deposit.Path("codebook.md")), "### ratings")
	edit(t, dir, "manuscript/about.yml", "0000-0002-1825-0097,", "12,")
	fails("the ORCID of Ben", "archive", file)
	edit(t, dir, "manuscript/about.yml", "G.1:", "G.2:")
	fails(`about.yml: checklist has no question "G.2"`, "manuscript")

	// A variant has a folder of its own, and the main run's manuscript gains the comparison.
	edit(t, dir, "manuscript/about.yml", "G.2:", "G.1:")
	check(t, os.Remove(in("manuscript.qmd")))
	edit(t, dir, "params.yaml", "\nvariants:", "\nvariants:\n  longer: {deliberation: {rounds: 2}}")
	run(t, dir, env, "robustness", "longer", "--study", "deliberation", "--yes")
	run(t, dir, nil, "manuscript", "--variant", "longer")
	run(t, dir, nil, "manuscript")
	mustHold(t, "the variant's manuscript", assemble(t, in("variants/longer")), "This is the variant longer", "for 2 rounds")
	mustHold(t, "the manuscript", assemble(t, in("")), "for 1 round,", "## Robustness")
	if book := read(t, in("codebook.csv")); !strings.Contains(book, "holds_in") || strings.Contains(book, "no description") {
		t.Error("the codebook does not describe the comparison")
	}
}

func TestTheManuscriptOfImportedData(t *testing.T) {
	t.Parallel()
	dir := smallWorkspace(t)
	run(t, dir, nil, "import", "pain",
		write(t, filepath.Join(dir, "trials.csv"), "model,task,rep,trial,kept\nm,scenario,1,1,3\nm,scenario,2,1,4\n"),
		write(t, filepath.Join(dir, "judged.csv"), "judge,order,level,score\nj,1,0,1\nj,1,1,2\n"))
	run(t, dir, nil, "run", "pain")
	answers := "unit,measure,answer\n"
	for unit := range strings.FieldsSeq(cellsOf(t, dir, "tables/pain/rating_sheet.csv", nil, "unit")) {
		if unit != "unit" {
			answers += unit + ",shock,2\n"
		}
	}
	run(t, dir, nil, "import", "pain", write(t, filepath.Join(dir, "ann.csv"), answers))
	run(t, dir, nil, "run", "pain")
	run(t, dir, nil, "manuscript")
	text := assemble(t, filepath.Join(dir, "manuscript"))
	mustHold(t, "the manuscript", text, "the observations were imported, so this is not on record", "their prompts are not on record",
		"People answered the judges' questions on shock", "| shock | people and judge | j | 1 | 2 |")
	if strings.Contains(text, "sim-01") || strings.Contains(text, "no person in the loop") {
		t.Error("the manuscript describes a run that did not make these data")
	}
}
