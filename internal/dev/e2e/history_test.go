package e2e

import (
	"archive/zip"
	"encoding/csv"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/workspace"
)

func competent(r fakemodel.Request) fakemodel.Response {
	return fakemodel.Response{Text: fakehost.Answer(r)}
}

// textIn joins the files in a workspace's folder.
func textIn(t *testing.T, dir, folder string) (text string) {
	t.Helper()
	files, err := workspace.Dir(dir).List(folder)
	check(t, err)
	for _, file := range files {
		text += read(t, filepath.Join(dir, file))
	}
	return text
}

func TestAMissingJournalIsNotBoughtAgainUnasked(t *testing.T) {
	t.Parallel()
	original := newWorkspace(t)
	run(t, original, at(fakemodel.Start(t, competent)), fewCalls("generate", fake)...)
	check(t, os.RemoveAll(filepath.Join(original, workspace.Derived("")))) // as `make clean` does
	segments, _ := filepath.Glob(filepath.Join(original, workspace.Runs("pain"), "*"))
	segment := filepath.Base(segments[0])
	renameTo := func(name string) func(string) error {
		return func(folder string) error {
			return os.Rename(filepath.Join(folder, segment), filepath.Join(folder, name))
		}
	}
	forgetting := func(damage func(string) error) func(string) error {
		return func(folder string) error {
			return errors.Join(damage(folder), os.RemoveAll(filepath.Join(folder, "../../history")))
		}
	}
	synced := strings.Replace(segment, ".zst", " (1).zst", 1)
	for name, c := range map[string]struct {
		damage func(folder string) error
		want   string // in the error; "" if nothing is missing
	}{
		"gone":                  {os.RemoveAll, segment + " is gone"},
		"a placeholder":         {renameTo("." + segment + ".icloud"), segment + " is gone"},
		"renamed by a sync":     {renameTo(synced), synced + " looks like a part of the journal"},
		"a colleague's, unseen": {forgetting(renameTo(synced)), synced + " looks like a part of the journal"},
		"a dangling link": {forgetting(func(folder string) error {
			return errors.Join(os.Remove(filepath.Join(folder, segment)), os.Symlink("/no/such/folder", filepath.Join(folder, "colleague")))
		}), "colleague is a link to nothing"},
		"a segment that is a dangling link": {func(folder string) error {
			return errors.Join(os.Remove(filepath.Join(folder, segment)), os.Symlink("/no/such/file", filepath.Join(folder, segment)))
		}, segment + " is gone"},
		"renamed by hand": {renameTo("first.jsonl.zst"), ""},
		"copied by a sync": {func(folder string) error {
			return os.Link(filepath.Join(folder, segment), filepath.Join(folder, synced))
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, server := t.TempDir(), fakemodel.Start(t, competent)
			check(t, os.CopyFS(dir, os.DirFS(original)))
			check(t, c.damage(filepath.Join(dir, workspace.Runs("pain"))))
			more := fewCalls("generate", fake, "--set=pain.repetitions=3")
			if c.want == "" {
				if run(t, dir, at(server), more...); len(server.Requests()) != 10 {
					t.Errorf("%d calls, want 10", len(server.Requests()))
				}
				return
			}
			run(t, dir, nil, fewCalls("generate")...) // a simulated run needs no journal, and must not forget it
			mustFail(t, command(dir, at(server), more...), c.want, "--without-missing")
			if said := run(t, dir, nil, fewCalls("plan", fake)...); len(server.Requests()) > 0 || !strings.Contains(said, c.want) {
				t.Fatalf("%d calls were made, and the plan is:\n%s", len(server.Requests()), said)
			}
			run(t, dir, at(server), fewCalls("generate", fake, "--without-missing")...)
			if run(t, dir, at(server), more...); len(server.Requests()) != 31 {
				t.Errorf("%d calls, want 31", len(server.Requests()))
			}
		})
	}
}

func releasedWorkspace(t *testing.T) string {
	archive, err := zip.OpenReader(filepath.Join(releases, "6e576e5.zip"))
	check(t, err)
	defer archive.Close()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, archive))
	return dir
}

func TestAReleasedWorkspaceIsGuardedToo(t *testing.T) {
	t.Parallel()
	dir, server := releasedWorkspace(t), fakemodel.Start(t, anyStudy)
	check(t, os.RemoveAll(filepath.Join(dir, workspace.Runs("forum"))))
	mustFail(t, command(dir, atBoth(server), withDesign("generate", "forum", "--yes")...), "is gone")

	trials := filepath.Join(dir, workspace.Derived("pain", "observations", "trials.csv"))
	before := read(t, trials)
	typeIn(t, dir, run(t, dir, nil, "generate", "pain", "--set=pain.repetitions=1"))
	// The column restated, which comes last, is newer than that release.
	after := regexp.MustCompile(`(?m),(restated|0)$`).ReplaceAllString(read(t, trials), "")
	if after != before || len(server.Requests()) > 0 {
		t.Errorf("the run is not back, or %d calls were made", len(server.Requests()))
	}
}

// typeIn runs the last trolley command that some output offers.
func typeIn(t *testing.T, dir, output string) {
	t.Helper()
	offered := regexp.MustCompile(`trolley -C .*`).FindAllString(output, -1)
	if offered == nil {
		t.Fatalf("no command is offered:\n%s", output)
	}
	c := exec.Command("sh", "-c", offered[len(offered)-1]+" --offline")
	c.Env = command(dir, nil).Env
	if out, err := c.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", c.Args, err, out)
	}
}

func TestARealRunCanBeBroughtBack(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, competent)
	address := strings.Replace(server.URL, "://", "://user:hunter2@", 1)
	run(t, dir, nil, fewCalls("generate", `--set=models=[{provider: openai, model: fake, base_url: "`+address+`"}]`)...)
	trials := filepath.Join(dir, workspace.Derived("pain", "observations", "trials.csv"))
	real := read(t, trials)
	said := run(t, dir, nil, fewCalls("generate")...)
	if !strings.Contains(said, "replace those of real models") || read(t, trials) == real {
		t.Fatal(said)
	}
	// Neither cleaning nor an edit to params.yaml loses the way back.
	check(t, os.RemoveAll(filepath.Join(dir, workspace.Derived(""))))
	write(t, filepath.Join(dir, "params.yaml"), strings.Replace(shipped(t, "params.yaml"), "seed: 20251", "seed: 7", 1))
	status := run(t, dir, nil, "status", "pain")
	if typeIn(t, dir, status); read(t, trials) != real || strings.Count(status, "real run") != 1 {
		t.Errorf("the run is not back:\n%s", status)
	}
	if kept := textIn(t, dir, "data/raw/history"); kept == "" || strings.Contains(kept+said, "hunter2") {
		t.Error("the password was kept")
	}
}

func TestAnAliasThatMoves(t *testing.T) {
	t.Parallel()
	var moved atomic.Bool
	dir, server := newWorkspace(t), fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		response := competent(r)
		if r.Model == "fake" { // any other name is a version's own
			response.Version = map[bool]string{false: "-v1", true: "-v2"}[moved.Load()]
		}
		return response
	})
	calls := 0
	expect := func(more int, what string) {
		t.Helper()
		if calls += more; len(server.Requests()) != calls {
			t.Fatalf("%s: %d calls so far, want %d", what, len(server.Requests()), calls)
		}
	}
	with := func(verb, repetitions string, entries ...string) []string {
		const start = "{provider: openai, model: fake, "
		return fewCalls(verb, "--set=pain.repetitions="+repetitions, "--set=models=["+start+strings.Join(entries, "}, "+start)+"}]")
	}
	run(t, dir, at(server), fewCalls("generate", fake)...)
	expect(21, "the first run")
	moved.Store(true)
	for range 2 {
		mustFail(t, command(dir, at(server), with("generate", "3", "name: fake")...), `versions: ["fake-v1"]`, `versions: ["fake-v1", "fake-v2"]`)
	}
	expect(1, "two runs that meet the new version")
	mustFail(t, command(dir, at(server), "generate", "deliberation", fake), `"fake-v1" and "fake-v2"`)
	run(t, dir, at(server), fewCalls("generate", fake)...)
	expect(0, "another study, and the first run again")

	both := with("run", "3", "versions: [fake-v1, fake-v2]")
	run(t, dir, at(server), both...)
	expect(9, "accepting both, with the reply that was kept")
	for file, want := range map[string]string{
		"report/index.html": "pool the versions fake-v1 (21 calls) and fake-v2 (10 calls)", "tables/pain/usage.csv": "fake-v1 and fake-v2 are pooled",
	} {
		if !strings.Contains(read(t, filepath.Join(dir, file)), want) {
			t.Errorf("%s lacks %q", file, want)
		}
	}
	run(t, dir, nil, "verify")

	run(t, dir, at(server), with("generate", "3", "versions: [fake-v1]")...)
	expect(10, "pinning the first version")
	if name := server.Requests()[calls-1].Model; name != "fake-v1" {
		t.Errorf("the pinned version was asked for as %s", name)
	}
	run(t, dir, at(server), with("generate", "3", "name: old, versions: [fake-v1]", "name: new, versions: [fake-v2]")...)
	expect(20, "taking the new version as another model")
	columns := columnsOf(t, os.DirFS(dir), workspace.Derived("pain", "observations", "calls.csv"))
	if models, versions := columns["model"].(string), columns["version"].(string); strings.NewReplacer("old", "fake-v1", "new", "fake-v2").Replace(models) != versions {
		t.Errorf("the models %q have the versions %q", models, versions)
	}
}

func TestAnotherStudysVersionIsCheckedToo(t *testing.T) {
	t.Parallel()
	var version atomic.Value
	version.Store("-v1")
	dir, server := newWorkspace(t), fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: fakehost.Answer(r), Version: version.Load().(string)}
	})
	run(t, dir, at(server), fewCalls("generate", fake)...)
	version.Store("-v2")
	for range 2 {
		mustFail(t, command(dir, at(server), "generate", "deliberation", fake), `"fake-v1" and "fake-v2"`)
	}
	if n := len(server.Requests()); n != 21+1 {
		t.Errorf("%d calls, want 22", n)
	}
}

func TestAChangeSaysHowManyCallsItLeavesUnused(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		response := competent(r)
		response.Text = fmt.Sprintf("Thought %d. %s", crc32.ChecksumIEEE([]byte(r.Prompt())), response.Text) // no two prompts get the same words
		return response
	})
	design := func(verb string, more ...string) []string {
		return append([]string{verb, "uncertainty", fake, "--set=uncertainty={dilemmas_per_ambiguity: 2, persona_count: 3, exchanges: 1}"}, more...)
	}
	run(t, dir, at(server), design("generate")...)
	recorded := len(server.Requests())
	if said := run(t, dir, nil, design("plan", "--model=openai/other")...); strings.Contains(said, "unused") {
		t.Errorf("another model leaves nothing unused:\n%s", said)
	}

	file := filepath.Join(dir, workspace.Raw("uncertainty", "personas.csv"))
	rows, err := csv.NewReader(strings.NewReader(read(t, file))).ReadAll()
	check(t, err)
	rows[1], rows[2] = rows[2], rows[1]
	var reordered strings.Builder
	check(t, csv.NewWriter(&reordered).WriteAll(rows))
	write(t, file, reordered.String())
	check(t, os.RemoveAll(filepath.Join(dir, workspace.Derived(""))))
	planned := run(t, dir, nil, design("plan")...)
	said := run(t, dir, at(server), design("generate")...)
	again := len(server.Requests()) - recorded
	want := fmt.Sprintf("%d recorded calls of fake will go unused, while new ones are made: data/raw/uncertainty/personas.csv changed", again)
	if again == 0 || !strings.Contains(planned, want) || !strings.Contains(said, want) {
		t.Errorf("want %q:\n%s\n%s", want, planned, said)
	}
	if said := run(t, dir, nil, design("plan", "--set=uncertainty.arms=[blind]")...); strings.Contains(said, "unused") {
		t.Errorf("a later addition is blamed for that:\n%s", said)
	}
}

func TestVerifyComparesValuesAcrossBuilds(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	run(t, dir, nil, fewCalls("run")...)
	// asWritten makes a file, and the records, look like the work of another build.
	asWritten := func(name string, change func(string) string) {
		file, record := filepath.Join(dir, name), filepath.Join(dir, workspace.Derived("pain", "render.json"))
		before := read(t, file)
		write(t, file, change(before))
		entry := func(content string) string { return fmt.Sprintf("%q: %q", name, workspace.Sum([]byte(content))) }
		text := strings.Replace(read(t, record), entry(before), entry(change(before)), 1)
		write(t, record, regexp.MustCompile(`"program": "\w+"`).ReplaceAllString(text, `"program": "older"`))
	}
	const table = "tables/pain/usage.csv"
	asWritten(table, func(text string) string { return regexp.MustCompile(`(?m),[a-z]+$`).ReplaceAllString(text, "\r") }) // a column fewer
	asWritten("tables/pain/usage.tex", strings.ToUpper)
	if said := run(t, dir, nil, "verify"); !strings.Contains(said, "other bytes for 1 table, whose values were compared instead, and for 1 other file") {
		t.Error(said)
	}
	asWritten(table, func(text string) string { return strings.Replace(text, "subject,", "subject,9", 1) })
	mustFail(t, command(dir, nil, "verify"), table+": this release gives other values: in row", `calls was "9`)
	write(t, filepath.Join(dir, "tables/pain/usage.tex"), "edited")
	mustFail(t, command(dir, nil, "verify"), "usage.tex: has changed since render wrote it")
}

func TestACloneThatConvertsLineEndsStillVerifies(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	dir, clone := newWorkspace(t), t.TempDir()
	run(t, dir, nil, fewCalls("run")...)
	for _, args := range []string{"init -q", "add -A --force", "-c user.name=a -c user.email=a@example.org commit -qm all", "-c core.autocrlf=true clone -q . " + clone} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir = dir
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	run(t, clone, nil, "verify")
}

func TestAHistoryThatLagsBehindHidesNoLoss(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, competent)
	run(t, dir, at(server), fewCalls("generate", fake)...)
	check(t, os.RemoveAll(filepath.Join(dir, "data/raw/history")))
	check(t, os.RemoveAll(filepath.Join(dir, workspace.Runs("pain"))))
	mustFail(t, command(dir, at(server), fewCalls("generate", fake)...), "is gone")
}
