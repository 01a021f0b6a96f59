package e2e

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/generate/batches"
	"trolley/pipeline/llm"
	"trolley/pipeline/workspace"
)

func (l *lab) countsTheBill(dir string) {
	l.t.Helper()
	if counted := planOf(l.t, dir, "toy").Spent; math.Abs(counted-l.bill()) > 1e-6 {
		l.t.Errorf("$%v is counted, and the bill is $%v", counted, l.bill())
	}
}

func TestTwoClonesThatMakeCallsMerge(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	first := l.newWorkspace()
	l.buys(4, first, toy("run", 1)...)
	both := clones(t, first, 1)
	for i, dir := range both {
		l.buys(4, dir, toy("run", 1, fmt.Sprint("--set=seed=", i+1))...)
	}
	pull(t, both[1], first)
	l.countsTheBill(first)
	l.buys(0, first, toy("run", 1, "--set=seed=2")...)
	if status := run(t, first, nil, "status", "toy"); strings.Count(status, "real run") != 3 {
		t.Errorf("the runs of both are not listed:\n%s", status)
	}

	run(t, first, nil, "spending", "--reset", "--add=1.5")
	pull(t, first, both[1])
	mustHold(t, "the count", run(t, both[1], nil, "spending"), "$1.50")
	for _, sum := range []string{"-1", "NaN", "1e300"} {
		mustFail(t, command(first, nil, "spending", "--add="+sum), "give a sum from 0")
	}
}

func TestTwoClonesThatEachMigrateMerge(t *testing.T) {
	t.Parallel()
	inLaterReleases(t, func(t *testing.T, r release, dir string) {
		for _, name := range []string{".gitignore", ".gitattributes"} { // as the upgrade steps say
			write(t, filepath.Join(dir, name), shipped(t, "pipeline/cli/workspace"+name))
		}
		clean(t, dir)
		check(t, os.RemoveAll(filepath.Join(dir, "variants")))
		both, server := clones(t, dir, 1), newTill(t)
		for i, clone := range both {
			run(t, clone, at(server.Server), fewCalls("generate", priced, "--yes", fmt.Sprint("--set=seed=", i))...)
		}
		pull(t, both[1], dir)
		r.mustHaveSpent(t, dir, r.Spent+server.dollars())
		if status := run(t, dir, nil, "status", "pain"); strings.Count(status, "real run") != 4 {
			t.Errorf("the two released runs and the two new ones are not listed:\n%s", status)
		}
		mustHold(t, "the settings", textIn(t, dir, "data/raw/settings.d"), `"study":"forum"`)
		check(t, os.RemoveAll(filepath.Join(dir, workspace.Runs("forum"))))
		mustHold(t, "the status", run(t, dir, nil, "status", "forum"), "is gone")
	})
}

func TestACopyTakenDuringARunCanBeCopiedBack(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	original, copied := l.newWorkspace(), l.newWorkspace()
	l.at(nthRequest(6), func(_ *http.Request, serve func()) { copyRaw(t, original, copied, nil); serve() })
	l.buys(12, original, toy("generate", 3)...)
	// Without its mark, the copy passes for a segment that this workspace has begun.
	locks, _ := filepath.Glob(filepath.Join(copied, workspace.Runs("toy"), ".*.lock"))
	write(t, locks[0], "")
	l.buys(0, copied, toy("generate", 1, "--model=sim/one")...)
	copyRaw(t, copied, original, nil)
	l.buys(0, original, toy("generate", 3)...)
	l.countsTheBill(original)

	// The copy learns that the segment has more, before that arrives.
	check(t, os.RemoveAll(filepath.Join(copied, "data/raw/history")))
	check(t, os.CopyFS(filepath.Join(copied, "data/raw/history"), os.DirFS(filepath.Join(original, "data/raw/history"))))
	mustFail(t, l.command(copied, toy("generate", 3)...), "is gone")
}

func TestARunCompressesWhatAKilledOneLeft(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	dir := l.newWorkspace()
	segments := func(pattern string) []string {
		files, _ := filepath.Glob(filepath.Join(dir, workspace.Runs("toy"), pattern))
		return files
	}
	l.killAt(nthRequest(4), false, dir, toy("generate", 1)...)
	plain := segments("*.jsonl")[0]
	lines := read(t, plain)

	// Compressing one that has since been cut short would hide the loss.
	write(t, plain, lines[:len(lines)/10])
	mustFail(t, l.command(dir, toy("generate", 1)...), "and has only")

	write(t, plain, lines+`{"format":1,"su`)
	l.buys(1, dir, toy("generate", 1)...)
	if all := segments("*"); len(all) != 2 || len(segments("*.jsonl.zst")) != 2 {
		t.Errorf("the journal has %v", all)
	}
}

func TestBatchFilesThatHaveNotSyncedStopARun(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	here, there := l.newWorkspace(), l.newWorkspace()
	l.killAt(batchIsPending(), false, here, toy("generate", 3, "--batch")...)
	copyRaw(t, here, there, nil)
	check(t, os.RemoveAll(filepath.Join(there, batches.Folder(""))))
	mustFail(t, l.command(there, toy("generate", 3)...), batches.Folder("toy"), "let the folder finish syncing")
	mustHold(t, "the status", run(t, there, nil, "status", "toy"), "is gone: it is a batch")

	impatient := copyOf(t, os.DirFS(there))
	copyRaw(t, here, there, nil)
	l.buys(0, there, toy("generate", 3)...)
	l.countsTheBill(there)

	l.buys(9, impatient, toy("generate", 3, "--without-missing")...)
	l.buys(4, impatient, toy("generate", 4)...)
	copyRaw(t, here, impatient, nil)
	l.buys(0, impatient, toy("generate", 4, "--reparse")...)
	l.countsTheBill(impatient)
}

func TestABatchThatTheLedgerLacksIsBooked(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	dir := l.newWorkspace()
	l.buys(4, dir, toy("generate", 1)...)
	behind := copyOf(t, os.DirFS(dir))
	l.killAt(batchIsPending(), false, dir, toy("generate", 3, "--batch")...)
	check(t, os.CopyFS(filepath.Join(behind, batches.Folder("")), os.DirFS(filepath.Join(dir, batches.Folder("")))))
	before, ofBatch := planOf(t, behind, "toy").Spent, 0.0
	for _, x := range l.Exchanges() {
		if x.Tier == llm.BatchTier {
			ofBatch += costOf(x)
		}
	}
	run(t, behind, l.env, "cancel", "toy")
	if booked := planOf(t, behind, "toy").Spent - before; ofBatch == 0 || math.Abs(booked-ofBatch) > 1e-6 {
		t.Errorf("$%v was booked, and the batch cost $%v", booked, ofBatch)
	}
}

func TestMergedRepliesOfASecondVersionAreUsed(t *testing.T) {
	t.Parallel()
	var version atomic.Value
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "Rating: " + version.Load().(string), Version: "-v" + version.Load().(string)}
	})
	l := newLab(t)
	here, there := l.newWorkspace(), l.newWorkspace()
	for i, dir := range []string{here, there} {
		version.Store(fmt.Sprint(i + 1))
		run(t, dir, at(server), toy("generate", 1, "--set=models=[{provider: openai, model: m, prices: {input: 0, output: 0}}]")...)
	}
	check(t, os.CopyFS(filepath.Join(here, workspace.Runs("toy")), os.DirFS(filepath.Join(there, workspace.Runs("toy")))))
	const both = "--set=models=[{provider: openai, model: m, versions: [m-v1], prices: &free {input: 0, output: 0}}, " +
		"{provider: openai, model: m, versions: [m-v2], name: new, prices: *free}]"
	if calls := planOf(t, here, "toy", both).Total.Calls; calls.High > 0 || len(journaled(t, here, "toy")) != 8 {
		t.Errorf("the plan has %v calls, or wrote to the journal", calls)
	}
	run(t, here, at(server), toy("run", 1, both)...)
	if len(server.Requests()) != 8 {
		t.Errorf("%d calls, want 8", len(server.Requests()))
	}
	// Each call's key must lead to the reply that was used.
	texts := map[string]string{}
	for _, r := range journaled(t, here, "toy") {
		if texts[r.Key] == "" || r.Reply.Version == "m-v1" { // which is the earlier
			texts[r.Key] = r.Reply.Text
		}
	}
	calls := columnsOf(t, os.DirFS(here), workspace.Derived("toy", "observations", "calls.csv"))
	models := strings.Split(calls["model"].(string), "\n")
	for i, key := range strings.Split(calls["call"].(string), "\n") {
		if want := map[string]string{"m": "Rating: 1", "new": "Rating: 2"}[models[i]]; texts[key] != want {
			t.Errorf("a call of %s leads to %q", models[i], texts[key])
		}
	}
	run(t, here, nil, "verify", "toy")
}

// untilItSays starts a command, and returns once that has printed a text or has ended. Wait returns its error and all that it said.
func untilItSays(t *testing.T, c *exec.Cmd, text string) (wait func() (string, error)) {
	stderr, err := c.StderrPipe()
	if err == nil {
		err = c.Start()
	}
	if err != nil {
		return func() (string, error) { return "", err }
	}
	t.Cleanup(func() { _ = c.Process.Kill() }) // it has mostly ended
	lines, said := bufio.NewReader(stderr), ""
	for err == nil && !strings.Contains(said, text) {
		var line string
		line, err = lines.ReadString('\n')
		said += line
	}
	return func() (string, error) {
		rest, _ := io.ReadAll(lines) // Wait has the error that matters
		return said + string(rest), c.Wait()
	}
}

func TestCleaningDuringARunLeavesItsLock(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	dir := l.newWorkspace()
	var second func() (string, error)
	l.at(nthRequest(3), func(_ *http.Request, serve func()) {
		clean(t, dir)
		second = untilItSays(t, l.command(dir, toy("generate", 3)...), "toy: ")
		serve()
	})
	_ = l.command(dir, toy("generate", 3)...).Run() // its outputs may have been cleaned away
	l.serveAll()
	if said, err := second(); err != nil || len(l.Exchanges()) != 12 || !strings.Contains(said, "waiting for another") {
		t.Errorf("%d calls, want 12: %v\n%s", len(l.Exchanges()), err, said)
	}
}

func TestAStudyWaitsForAnotherStudysHold(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"--batch", "--batch=false"} {
		l := newLab(t)
		dir := l.newWorkspace()
		addToy(t, dir, "other")
		l.buys(4, dir, toy("generate", 1)...)
		l.buys(4, dir, "generate", "other")
		var second func() (string, error)
		l.at(batchIsPending(), func(_ *http.Request, serve func()) {
			full := fmt.Sprint("--cap=", spentIn(t, dir)+0.01)
			second = untilItSays(t, l.command(dir, "generate", "other", "--set=other.repetitions=2", full, how), "this run waits")
			serve()
		})
		run(t, dir, l.env, toy("generate", 3, "--batch")...)
		if said, err := second(); err != nil || !strings.Contains(said, "this run waits") || len(l.Exchanges()) != 20 {
			t.Errorf("%s: %d calls: %v\n%s", how, len(l.Exchanges()), err, said)
		}
		l.countsTheBill(dir)
	}
}

func TestNewNamesDoNotBuyTheSamePromptsUnasked(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	dir := l.newWorkspace()
	l.buys(8, dir, toy("generate", 2)...)
	items := filepath.Join(dir, workspace.Raw("toy", "items.csv"))
	rows := strings.SplitAfter(read(t, items), "\n")

	write(t, items, rows[0]+strings.Join(rows[2:], ""))
	mustFail(t, l.command(dir, toy("generate", 2, "--yes")...), "6 recorded calls", "item=2", "name the rows by their numbers")
	mustHold(t, "the plan", run(t, dir, nil, toy("plan", 2)...), "would buy replies that the workspace has")
	write(t, items, "item,"+rows[0]+"2,"+rows[2]+"3,"+rows[3]+"4,"+rows[4])
	l.buys(0, dir, toy("generate", 2)...)
	l.buys(3, dir, toy("generate", 1, "--set=seed=1")...) // a new seed is meant to ask again

	check(t, os.Rename(filepath.Join(dir, workspace.Raw("toy", "")), filepath.Join(dir, workspace.Raw("renamed", ""))))
	mustFail(t, l.command(dir, "generate", "renamed"), "name its folder data/raw/toy again")
	withJournal := copyOf(t, os.DirFS(dir))
	check(t, os.Rename(filepath.Join(withJournal, workspace.Runs("toy")), filepath.Join(withJournal, workspace.Runs("renamed"))))
	mustFail(t, l.command(withJournal, "generate", "renamed"), "name its folder data/raw/toy again")
	l.buys(3, dir, "generate", "renamed", "--without-missing")
	l.buys(3, dir, "generate", "renamed", "--set=renamed.repetitions=2")
}

func TestACapNeedsThePricesOfAModelBehindAGateway(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	dir := l.newWorkspace()
	mustFail(t, l.command(dir, toy("generate", 1, "--model=openai/unlisted")...), "cannot be held without its prices", "Prices of 0")
	l.buys(4, dir, toy("generate", 1, "--set=models=[{provider: openai, model: unlisted, token_field: max_completion_tokens, prices: {input: 0, output: 0}}]")...)
	own := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response { return fakemodel.Response{Text: fakehost.Answer(r)} })
	run(t, dir, atBoth(own), toy("generate", 1, "--model=vllm/unlisted")...)
}
