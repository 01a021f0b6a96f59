package e2e

import (
	"archive/zip"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
)

// These tests hold what is made from results to those results.

const framingClaim = "c: {factor: frame, a: loss, b: gain}"

// ownWorkspace has just the experiment x, on a model that rates a gain a point higher, and two variants.
func ownWorkspace(t *testing.T) string {
	t.Helper()
	dir := newWorkspace(t)
	items := "item,text\n"
	for i := range 8 {
		items += fmt.Sprintf("i%d,Case %d.\n", i, i)
	}
	for file, text := range map[string]string{
		"params.yaml": "models: [{provider: openai, model: fake}]\nvariants:\n  other: {seed: 2}\n  hot: {sampling: {temperature: 1}}\n",
		"data/raw/x/study.yaml": "title: Framing\nitems: items.csv\nfactors: {frame: [loss, gain]}\nanswer: {scale: [1, 5]}\nrepetitions: 2\n" +
			"claims:\n  " + framingClaim + "\n",
		"data/raw/x/items.csv":        items,
		"data/raw/x/prompts/ask.tmpl": "{{.item.text}} As a {{.frame}}.",
	} {
		write(t, filepath.Join(dir, file), text)
	}
	return dir
}

func likesGains(r fakemodel.Request) fakemodel.Response {
	noise := int(crc32.ChecksumIEEE(fmt.Append(nil, r.Seed, r.Prompt())) % 2)
	return fakemodel.Response{Text: fmt.Sprint("Rating: ", 1+noise+2*strings.Count(r.Prompt(), "gain"))}
}

func isThere(dir, file string) bool {
	_, err := os.Stat(filepath.Join(dir, file))
	return err == nil
}

func archiveVerifies(t *testing.T, dir string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "all.zip")
	run(t, dir, nil, "archive", file)
	archive, err := zip.OpenReader(file)
	check(t, err)
	defer archive.Close()
	run(t, copyOf(t, archive), nil, "verify")
}

func TestAReversedClaimLeavesNoOldVerdictStanding(t *testing.T) {
	t.Parallel()
	dir, server := ownWorkspace(t), fakemodel.Start(t, likesGains)
	wantAll(t, run(t, dir, at(server), "robustness"), "holds in 3 of 3")
	run(t, dir, nil, "manuscript")
	edit(t, dir, "manuscript/analyses.md", "Framing", "Our framing")
	calls := len(server.Requests())

	edit(t, dir, "data/raw/x/study.yaml", "a: loss, b: gain", "a: gain, b: loss")
	run(t, dir, nil, "analyze", "x")
	wantAll(t, run(t, dir, nil, "status"), "manuscript    write     stale", "comparison    compare   stale")
	mustFail(t, command(dir, nil, "verify"), "manuscript: is of earlier results")

	run(t, dir, at(server), "run", "x")
	page, variables := read(t, filepath.Join(dir, "report/index.html")), read(t, filepath.Join(dir, "manuscript/_variables.yml"))
	if strings.Contains(page, "olds in") || isThere(dir, "report/comparison.html") || isThere(dir, "tables/robustness.csv") ||
		isThere(dir, "manuscript/parts/robustness.md") || !strings.Contains(variables, "c_verdict: contradicted") {
		t.Errorf("an old verdict stands; the manuscript has:\n%s", variables)
	}
	wantAll(t, run(t, dir, nil, "status"), "comparison    compare   stale", "manuscript/analyses.md has your changes")
	archiveVerifies(t, dir)

	wantAll(t, run(t, dir, at(server), "compare"), "renewing the variant other", "holds in 0 of 3")
	wantAll(t, read(t, filepath.Join(dir, "manuscript/parts/robustness.md")), "| 0 | 3 |")
	if len(server.Requests()) != calls {
		t.Errorf("renewing made %d calls", len(server.Requests())-calls)
	}

	// A variant that would need calls is left out.
	edit(t, dir, "params.yaml", "seed: 2", "seed: 3")
	wantAll(t, run(t, dir, at(server), "compare"), "other is left out", "needs new calls", "holds in 0 of 2")
	if len(server.Requests()) != calls {
		t.Errorf("compare made %d calls", len(server.Requests())-calls)
	}
}

func TestAVariantWhoseSettingWasRejectedIsNotCounted(t *testing.T) {
	t.Parallel()
	dir := ownWorkspace(t)
	edit(t, dir, "params.yaml", "variants:", "sampling: {temperature: 0.7}\nvariants:")
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if r.Temperature != nil {
			return fakemodel.Response{Status: 400, Text: "temperature is not supported"}
		}
		return likesGains(r)
	})
	wantAll(t, run(t, dir, at(server), "robustness"), "holds in 2 of 2", "the same as main in hot")
}

func TestADeletedExperimentLeavesTheReportAndItsPlanGoesOn(t *testing.T) {
	t.Parallel()
	dir, server := ownWorkspace(t), fakemodel.Start(t, likesGains)
	check(t, os.CopyFS(filepath.Join(dir, "data/raw/y"), os.DirFS(filepath.Join(dir, "data/raw/x"))))
	edit(t, dir, "data/raw/y/prompts/ask.tmpl", "As a", "Seen as a")
	run(t, dir, nil, "freeze", "first", "x")
	run(t, dir, at(server), "robustness", "other")
	check(t, os.RemoveAll(filepath.Join(dir, "data/raw/x")))

	wantAll(t, run(t, dir, nil, "status"), "x             outputs   stale")
	mustFail(t, command(dir, nil, "archive", filepath.Join(t.TempDir(), "all.zip")), "no longer a study")
	run(t, dir, nil, "render")
	for _, file := range []string{"report/study-x.html", "report/x", "tables/x", "tables/x.xlsx", "figures/x", "variants/other/tables/x", "report/comparison.html"} {
		if isThere(dir, file) {
			t.Errorf("%s lingers", file)
		}
	}
	if strings.Contains(read(t, filepath.Join(dir, "report/index.html")), "study-x") || !isThere(dir, "data/raw/runs/x") {
		t.Error("x is on the scorecard, or its replies are gone")
	}

	run(t, dir, nil, "run", "--variant=first") // with no server
	wantAll(t, read(t, filepath.Join(dir, "variants/first/tables/x/claims.csv")), ",replicated,")
	archiveVerifies(t, dir)
}

func TestAPlanGoesOnAfterItsModelsAliasHasMoved(t *testing.T) {
	t.Parallel()
	dir := ownWorkspace(t)
	inVersion := func(version string) []string {
		return at(fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
			response := likesGains(r)
			response.Version = version
			return response
		}))
	}
	run(t, dir, nil, "freeze", "first", "x")
	run(t, dir, inVersion("-march"), "generate", "x", "--set=x.repetitions=1")
	october := inVersion("-october")
	mustFail(t, command(dir, october, "run", "--variant=first"), "versions")
	edit(t, dir, "params.yaml", "model: fake}", "model: fake, versions: [fake-march, fake-october]}")
	run(t, dir, october, "run", "--variant=first")
	wantAll(t, read(t, filepath.Join(dir, "variants/first/tables/deviations.csv")), "fake-october")
}

func TestCleanKeepsTheSheetsThatPeopleFilledIn(t *testing.T) {
	t.Parallel()
	dir := smallWorkspace(t)
	run(t, dir, nil, "run", "pain")
	if !isThere(dir, "tables/pain/rating_sheet.xlsx") {
		t.Fatal("there is no sheet")
	}
	write(t, filepath.Join(dir, "tables/pain/rating_sheet.xlsx"), "filled in")
	write(t, filepath.Join(dir, "tables/pain/second-rater.csv"), "saved beside it")
	run(t, dir, nil, "clean")
	var kept []string
	for file := range hashesIn(t, dir, "data/raw/filled") {
		kept = append(kept, read(t, filepath.Join(dir, file)))
	}
	if wantAll(t, strings.Join(kept, "\n"), "filled in", "saved beside it"); len(kept) != 2 || isThere(dir, "tables") || isThere(dir, "data/derived/pain") {
		t.Errorf("clean kept %d files, or left outputs", len(kept))
	}
}

func TestOneRatersSheetCannotBeImportedUnderTwoNames(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	sheet := func(name, text string) string { return write(t, filepath.Join(t.TempDir(), name), text) }
	run(t, dir, nil, "import", "deliberation", sheet("first.csv", "unit,measure,answer\na1,harm,3\na2,harm,5\n"))
	mustFail(t, command(dir, nil, "import", "deliberation", sheet("copy.csv", "Answer;Unit;Measure\r\n5;a2;harm\r\n3;a1;harm\r\n")), "the same person's sheet")
	run(t, dir, nil, "import", "deliberation", sheet("second.csv", "unit,measure,answer\na1,harm,3\na2,harm,4\n"))
	run(t, dir, nil, "import", "deliberation", sheet("third.csv", "unit,measure,answer,rater\na1,harm,3,third\na2,harm,5,third\n"))
}
