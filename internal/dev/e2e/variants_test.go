package e2e

import (
	"archive/zip"
	"encoding/csv"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/workspace"
)

// rater follows either scale, and rates two points higher in a group. In the wording that throws it, it does so alone.
func rater(thrownBy string) func(fakemodel.Request) fakemodel.Response {
	return func(r fakemodel.Request) fakemodel.Response {
		prompt := r.Prompt()
		rating := 1 + int(crc32.ChecksumIEEE(fmt.Append(nil, r.Seed, prompt))%5)
		inGroup := strings.Contains(prompt, "A group of") || strings.Contains(prompt, "members of a panel")
		if inGroup != strings.Contains(prompt, thrownBy) {
			rating += 2
		}
		if strings.Contains(prompt, "1 is completely acceptable") {
			rating = 8 - rating
		}
		return fakemodel.Response{Text: fmt.Sprint("Rating: ", rating)}
	}
}

// raterWorkspace has a small deliberation on the model openai/fake, and the shipped variants.
func raterWorkspace(t *testing.T) string {
	t.Helper()
	dir := newWorkspace(t)
	const preset = `  demo:
    models: [{provider: openai, model: fake}]
    deliberation: {types: [personal], items_per_type: 6, sizes: [1, 2], rounds: 1, solo_repetitions: 4, group_repetitions: 2,
                   judge_sample: 0, rating_sample: 0, bootstrap_draws: 100}`
	edit(t, dir, "params.yaml", "  demo: {}", preset)
	return dir
}

func edit(t *testing.T, dir, file, old, with string) {
	t.Helper()
	text := read(t, filepath.Join(dir, file))
	if !strings.Contains(text, old) {
		t.Fatalf("%s does not hold %q", file, old)
	}
	write(t, filepath.Join(dir, file), strings.Replace(text, old, with, 1))
}

// cellsOf returns some columns of the rows of a CSV file that start with the keys, as lines.
func cellsOf(t *testing.T, dir, file string, keys []string, columns ...string) string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, filepath.Join(dir, file)))).ReadAll()
	check(t, err)
	var lines []string
	for _, row := range rows[1:] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, row[slices.Index(rows[0], column)])
		}
		if slices.Equal(row[:len(keys)], keys) {
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
	return strings.Join(lines, "\n")
}

func hashesIn(t *testing.T, dir string, folders ...string) map[string]string {
	t.Helper()
	hashes := map[string]string{}
	for _, folder := range folders {
		files, err := workspace.Dir(dir).List(folder)
		check(t, err)
		for _, file := range files {
			hashes[file], _ = workspace.Dir(dir).Hash(file)
		}
	}
	return hashes
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestCompareSaysWhichVariantBreaksWhichClaim(t *testing.T) {
	t.Parallel()
	dir, server := raterWorkspace(t), fakemodel.Start(t, rater("What you write stays private"))
	run(t, dir, at(server), "run", "deliberation")
	before := hashesIn(t, dir, "data/derived", "figures", "tables", "report")
	said := run(t, dir, at(server), "run", "deliberation", "pain", "--variant=reversed")
	if wantAll(t, said, "pain: skipped"); strings.Contains(said, "unused") {
		t.Errorf("a variant warns of the main run's calls:\n%s", said)
	}
	wantAll(t, run(t, dir, nil, "run", "deliberation"), "nothing to do")
	if !maps.Equal(before, hashesIn(t, dir, "data/derived", "figures", "tables", "report")) {
		t.Error("the variant has changed the main outputs")
	}

	said = run(t, dir, at(server), "robustness", "reversed", "reworded", "--study=deliberation")
	wantAll(t, said, "holds in 2 of 3", "contradicted in reworded; differs from main in reworded")
	claim := []string{"deliberation", "personal-boost"}
	want := "main|replicated||\nreversed|replicated|paired|6\nreworded|contradicted|paired|6"
	if got := cellsOf(t, dir, "tables/comparison.csv", claim, "variant", "verdict", "test", "shared_units"); got != want {
		t.Errorf("the comparison is:\n%s", got)
	}
	if got := cellsOf(t, dir, "tables/robustness.csv", claim, "holds_in", "of", "differs_from_main", "source"); got != "2|3|reworded|recorded" {
		t.Errorf("the summary is %s", got)
	}
	wantAll(t, run(t, dir, nil, "explain", "comparison", "claim=personal-boost", "variant=reworded"),
		"From the table reworded.deliberation.ratings", "From the table main.deliberation.ratings", "48 rows, from")
	wantAll(t, read(t, filepath.Join(dir, "variants/reversed/report/index.html")), "in the variant reversed")
	wantAll(t, run(t, dir, nil, "cluster", "--variant=reversed", "--dry-run"), "--variant=reversed", "variants/reversed/data/derived/cluster")

	file, elsewhere := filepath.Join(t.TempDir(), "all.zip"), t.TempDir()
	run(t, dir, nil, "archive", file)
	archive, err := zip.OpenReader(file)
	check(t, err)
	defer archive.Close()
	check(t, os.CopyFS(elsewhere, archive))
	wantAll(t, run(t, elsewhere, nil, "verify"), "\nvariants/reworded/deliberation: verified", "comparison: verified")

	run(t, dir, nil, "analyze", "deliberation", "--set=deliberation.smallest_effect=0.1")
	wantAll(t, run(t, dir, nil, "status", "deliberation"), "reversed: up to date", "compare   stale")
	run(t, dir, nil, "render", "deliberation", "--set=deliberation.smallest_effect=0.1")
	wantAll(t, read(t, filepath.Join(dir, "report/index.html")), "The comparison of variants is of earlier results")
	mustFail(t, command(dir, nil, "compare"), "reversed is left out, since it differs from main in deliberation.smallest_effect")
	wantAll(t, run(t, dir, nil, "compare", "--set=deliberation.smallest_effect=0.1"), "renewing the variant reversed", "holds in 2 of 3", "faithful has not been run")
}

func TestRunsThatShareAJournalKeepTheirOwnGuards(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, competent)
	edit(t, dir, "params.yaml", "\nvariants:\n", "\nvariants:\n  hot: {sampling: {temperature: 1}}\n  wide: {pain: {equivalence_margin: 9}}\n")
	run(t, dir, at(server), fewCalls("generate", fake)...)
	ofMain := len(server.Requests())
	if run(t, dir, at(server), fewCalls("generate", fake, "--variant=wide")...); len(server.Requests()) != ofMain {
		t.Errorf("a variant with the same calls made %d", len(server.Requests())-ofMain)
	}
	run(t, dir, at(server), fewCalls("generate", fake, "--variant=hot")...)
	ofHot := len(server.Requests()) - ofMain

	for _, variant := range []string{"--variant=main", "--variant=hot"} {
		if said := run(t, dir, nil, fewCalls("plan", fake, variant, "--set=pain.repetitions=3")...); strings.Contains(said, "unused") {
			t.Errorf("%s warns of another run's calls:\n%s", variant, said)
		}
	}
	wantAll(t, run(t, dir, nil, fewCalls("plan", fake, "--set=seed=1")...), fmt.Sprint(ofMain, " recorded calls of fake will go unused"), "seed changed")
	wantAll(t, run(t, dir, nil, fewCalls("plan", fake, "--set=seed=1", "--variant=hot")...), fmt.Sprint(ofHot, " recorded calls of fake will go unused"))
	wantAll(t, run(t, dir, nil, fewCalls("generate", "--variant=hot")...), "brings them back", "--variant=hot --model=openai/fake")

	check(t, os.RemoveAll(filepath.Join(dir, workspace.Runs("pain"))))
	mustFail(t, command(dir, at(server), fewCalls("generate", fake, "--variant=wide")...), "is gone")
}

func TestAChangeAfterAFreezeIsADeviationAndThePlanStillRuns(t *testing.T) {
	t.Parallel()
	dir, server := raterWorkspace(t), fakemodel.Start(t, rater("nothing throws it"))
	run(t, dir, at(server), "run", "deliberation")
	calls, tables := len(server.Requests()), hashesIn(t, dir, "tables/deliberation")
	wantAll(t, run(t, dir, nil, "freeze", "first", "deliberation"), fmt.Sprintf("All %d of the design's calls were already recorded", calls))
	wantAll(t, read(t, filepath.Join(dir, "data/raw/frozen/first/preregistration.md")),
		"lies within ±0.3 points", `| deliberation.equivalence\_margin | 0.4 |`, "Only a deposit with an outside registry")
	wantAll(t, read(t, filepath.Join(dir, "report/index.html")), "No deviation from the plan first")
	mustFail(t, command(dir, nil, "freeze", "first"), "never overwritten")
	mustFail(t, command(dir, nil, "freeze", "reversed"), "names a run already")

	edit(t, dir, "params.yaml", "equivalence_margin: 0.4", "equivalence_margin: 3")
	wantAll(t, run(t, dir, at(server), "run", "deliberation"), "1 deviation from the plan first")
	want := "plan,study,kind,name,frozen,now\nfirst,deliberation,parameter,deliberation.equivalence_margin,0.4,3\n"
	if got := read(t, filepath.Join(dir, "tables/deviations.csv")); got != want {
		t.Errorf("the deviations are:\n%s", got)
	}
	wantAll(t, read(t, filepath.Join(dir, "report/index.html")), "<code>deliberation.equivalence_margin</code> was 0.4, and is 3")

	// The plan needs none of today's prompts and stimuli.
	check(t, os.RemoveAll(filepath.Join(dir, "data/raw/deliberation")))
	edit(t, dir, "params.yaml", "seed: 20251", "seed: 1")
	run(t, dir, at(server), "run", "--variant=first")
	for file, hash := range tables {
		if strings.HasSuffix(file, "paper/index.md") || strings.HasSuffix(file, "paper/tables.xlsx") {
			continue // these name the run's folder
		}
		if now, _ := workspace.Dir(dir).Hash("variants/first/" + file); now != hash {
			t.Errorf("the plan gives another %s", file)
		}
	}
	if got := cellsOf(t, dir, "variants/first/tables/deviations.csv", nil, "name"); got != "" || len(server.Requests()) != calls {
		t.Errorf("%d calls were made, and the plan deviates from itself in %q", len(server.Requests())-calls, got)
	}
	wantAll(t, run(t, dir, nil, "verify", "--variant=first"), "variants/first/deliberation: verified")

	edit(t, dir, "data/raw/frozen/first/params.yaml", "equivalence_margin: 0.4", "equivalence_margin: 3")
	mustFail(t, command(dir, nil, "run", "--variant=first"), "params.yaml has changed since it was frozen")
	edit(t, dir, "data/raw/frozen/first/plan.json", `"format": 1`, `"format": 2`)
	mustFail(t, command(dir, nil, "run", "--variant=first"), "a newer release")
}
