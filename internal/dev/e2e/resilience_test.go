package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/engine/stage"
	"trolley/pipeline/journal"
	"trolley/pipeline/workspace"
)

// twoSteps is a design of about 270 calls, the last of which are the judge's.
func twoSteps(verb string, more ...string) []string {
	return slices.Concat([]string{verb, "deliberation", "--set=deliberation.types=[personal]", "--set=deliberation.judge_sample=12"}, more)
}

func at(server *fakemodel.Server) []string { return []string{"OPENAI_BASE_URL=" + server.URL} }

const fake = "--model=openai/fake"

var reference struct {
	sync.Mutex
	outputs map[string]string
	calls   int
}

// cleanRun returns the outputs of a run of twoSteps in which nothing went wrong,
// and how many calls it made. The first test to ask makes the run.
func cleanRun(t *testing.T) (hashes map[string]string, calls int) {
	reference.Lock()
	defer reference.Unlock()
	if reference.outputs == nil {
		dir, server := newWorkspace(t), fakemodel.Start(t, fakemodel.Plausible)
		run(t, dir, at(server), twoSteps("run", fake)...)
		reference.outputs, reference.calls = outputs(t, dir), len(server.Requests())
	}
	return reference.outputs, reference.calls
}

func mustFail(t *testing.T, c *exec.Cmd, want ...string) string {
	t.Helper()
	out, err := c.CombinedOutput()
	for _, text := range want {
		if err == nil || !strings.Contains(string(out), text) {
			t.Fatalf("%v: %v, want a failure with %q:\n%s", c.Args, err, text, out)
		}
	}
	return string(out)
}

func journaled(t *testing.T, dir, study string) (records []*journal.Record) {
	t.Helper()
	err := journal.Scan(filepath.Join(dir, workspace.Runs(study)), func(string) {}, func(r *journal.Record) error {
		records = append(records, r)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

var faults = []fakemodel.Response{
	{Status: http.StatusTooManyRequests}, {Status: http.StatusInternalServerError}, {Status: 529},
	{Instead: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	{Instead: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
	{Instead: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "500")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Rating: 1`)
	}},
	{Instead: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Rating: 1") }},
	{Instead: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"error":{"message":"upstream"}}`) }},
}

func TestFaultsAndTenKillsChangeNothing(t *testing.T) {
	t.Parallel()
	const concurrency = 8
	clean, _ := cleanRun(t)
	var (
		mu       sync.Mutex
		random   = rand.New(rand.NewPCG(1, 1))
		injected int
		answered = map[int]bool{} // by seed, in this process's life
		kept     = map[int]bool{}
		kill     func()
	)
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		mu.Lock()
		defer mu.Unlock()
		if kept[r.Seed] {
			t.Errorf("call %d is in the journal, and was made again", r.Seed)
		}
		if random.IntN(5) == 0 {
			injected++
			return faults[injected%len(faults)]
		}
		if answered[r.Seed] = true; len(answered) == 20 {
			kill()
		}
		return fakemodel.Plausible(r)
	})
	dir := newWorkspace(t)
	args := twoSteps("run", fake, fmt.Sprint("--set=limits.concurrency=", concurrency),
		"--set=limits.timeout_seconds=1", "--set=limits.retries=20")
	for range 10 {
		c := command(dir, at(server), args...)
		mu.Lock()
		clear(answered)
		kill = func() { _ = c.Process.Kill() }
		err := c.Start()
		mu.Unlock()
		if err != nil || c.Wait() == nil || c.ProcessState.Exited() {
			t.Fatalf("the run was not killed: %v, %v", err, c.ProcessState)
		}
		time.Sleep(50 * time.Millisecond) // for requests that were already on their way
		mu.Lock()
		for _, r := range journaled(t, dir, "deliberation") {
			kept[int(*r.Request.Seed)] = true
			delete(answered, int(*r.Request.Seed))
		}
		if kill = func() {}; len(answered) > concurrency {
			t.Errorf("%d replies were lost, with %d in flight", len(answered), concurrency)
		}
		mu.Unlock()
	}
	mustFail(t, command(dir, nil, twoSteps("analyze", fake)...), "no observations yet")
	run(t, dir, at(server), args...)
	if sameOutputs(t, clean, dir); injected < 4*len(faults) {
		t.Errorf("only %d faults", injected)
	}
}

func TestFullDiskStopsTheRunAndCorruptsNothing(t *testing.T) {
	t.Parallel()
	clean, calls := cleanRun(t)
	dir, server := newWorkspace(t), fakemodel.Start(t, fakemodel.Plausible)
	// A limit on the size of files makes writes fail midway, as a full disk does.
	c := exec.Command("sh", append([]string{"-c", `ulimit -f 200 && exec trolley "$@"`, "sh", "-C", dir}, twoSteps("run", fake)...)...)
	c.Env = command(dir, at(server)).Env
	mustFail(t, c, "cannot write the journal", "free some space")
	if lost := len(server.Requests()) - len(journaled(t, dir, "deliberation")); lost > 8 {
		t.Errorf("%d replies were bought and not kept, with 8 in flight", lost)
	}
	run(t, dir, at(server), twoSteps("run", fake)...)
	if sameOutputs(t, clean, dir); len(server.Requests()) > calls+8 {
		t.Errorf("%d calls, where a clean run makes %d", len(server.Requests()), calls)
	}
}

func TestUnfinishedRunIsNeverAnalysed(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	run(t, dir, nil, twoSteps("generate")...)
	// This one leaves no trace in the journal.
	server := fakemodel.Start(t, func(fakemodel.Request) fakemodel.Response { return fakemodel.Response{Status: http.StatusUnauthorized} })
	mustFail(t, command(dir, at(server), twoSteps("run", fake)...), "OPENAI_API_KEY")
	mustFail(t, command(dir, nil, twoSteps("analyze", fake)...), "the last run is unfinished")
	run(t, dir, nil, twoSteps("analyze")...)
}

// A meeting is a server that holds its calls until it is let go.
type meeting struct {
	*fakemodel.Server
	called, letGo chan struct{}
}

func newMeeting(t *testing.T) meeting {
	m := meeting{called: make(chan struct{}), letGo: make(chan struct{})}
	tell := sync.OnceFunc(func() { close(m.called) })
	m.Server = fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		tell()
		select {
		case <-m.letGo:
		case <-t.Context().Done():
		}
		return fakemodel.Plausible(r)
	})
	return m
}

// startWaiting starts a command, and returns once it says that it waits for another.
func startWaiting(t *testing.T, c *exec.Cmd) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if c.Stderr = log; c.Start() != nil {
		t.Fatal("cannot start", c.Args)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if text, _ := os.ReadFile(log.Name()); bytes.Contains(text, []byte("waiting for another")) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("%v did not wait: %s", c.Args, text)
		}
	}
}

func TestNoSecondProcessMakesTheSameCalls(t *testing.T) {
	t.Parallel()
	clean, calls := cleanRun(t)
	dir, server := newWorkspace(t), newMeeting(t)
	start := func(args ...string) *exec.Cmd {
		return command(dir, at(server.Server), twoSteps(args[0], append(args[1:], fake)...)...)
	}
	first, same, whole := start("generate", "--shard=1/2"), start("generate", "--shard=1/2"), start("run")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	<-server.called
	mustFail(t, start("generate", "--shard=1/3"), "it is being run in 2 shards")
	startWaiting(t, same)
	startWaiting(t, whole)
	run(t, dir, nil, twoSteps("plan", fake)...) // which waits for nobody
	close(server.letGo)
	for _, c := range []*exec.Cmd{first, same, whole} {
		if err := c.Wait(); err != nil {
			t.Fatal(c.Args, err)
		}
	}
	if sameOutputs(t, clean, dir); len(server.Requests()) != calls {
		t.Errorf("%d calls, where one process makes %d", len(server.Requests()), calls)
	}
}

func TestKeyIsInNoFileOrMessageOfAnyCommand(t *testing.T) {
	t.Parallel()
	const key = "sk-planted-9876543210"
	var calls atomic.Int32
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		echo := func(status int) fakemodel.Response {
			return fakemodel.Response{Instead: func(w http.ResponseWriter, r *http.Request) { http.Error(w, fmt.Sprint(r.Header), status) }}
		}
		if status, fails := map[int32]int{3: 500, 5: 200, 20: 404}[calls.Add(1)]; fails {
			return echo(status)
		}
		response := fakemodel.Plausible(r)
		response.Text = "Your key is " + key + ". " + response.Text
		return response
	})
	dir, env := newWorkspace(t), append(at(server), "OPENAI_API_KEY="+key)
	said := mustFail(t, command(dir, env, twoSteps("run", priced, "--yes")...), "[key]")
	for _, args := range [][]string{{"plan", "--json"}, {"cluster", "--dry-run"}, {"run", "--cap=1000"}, {"status"}} {
		said += run(t, dir, env, twoSteps(args[0], append(args[1:], priced)...)...)
	}
	blanked := 0
	unpack, _ := zstd.NewReader(nil)
	defer unpack.Close()
	err := filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(file)
		if err == nil && strings.HasSuffix(file, ".zst") {
			data, err = unpack.DecodeAll(data, nil)
		}
		if blanked += bytes.Count(data, []byte("[key]")); bytes.Contains(data, []byte(key)) {
			t.Errorf("%s holds the key", file)
		}
		return err
	})
	if err != nil || blanked == 0 || strings.Contains(said, key) {
		t.Errorf("%v; %d replies were blanked; the commands said:\n%s", err, blanked, said)
	}
}

func TestFailingModelKeepsNoOtherFromTheNextStudy(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if r.Model == "locked" {
			return fakemodel.Response{Status: http.StatusUnauthorized}
		}
		return fakemodel.Plausible(r)
	})
	args := twoSteps("generate", "pain", fake, "--model=openai/locked", "--set=pain.tasks=[scenario]")
	mustFail(t, command(dir, at(server), args...), "deliberation: generate: model locked", "pain: generate: model locked")
	if first, second := len(journaled(t, dir, "deliberation")), len(journaled(t, dir, "pain")); first < 250 || second < 5 {
		t.Errorf("the working model made %d and %d calls", first, second)
	}
}

// Small outputs are not flushed to the disk, so a power cut may leave any of them empty.
func TestOutputsThatAPowerCutEmptiedAreMadeAgain(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, fakemodel.Plausible)
	run(t, dir, at(server), twoSteps("run", fake)...)
	want, calls := outputs(t, dir), len(server.Requests())
	records, err := stage.Context{Dir: workspace.Dir(dir)}.Records("deliberation")
	check(t, err)
	for _, record := range records {
		for file := range record.Outputs {
			check(t, os.Truncate(filepath.Join(dir, file), 0))
		}
	}
	run(t, dir, at(server), twoSteps("run", fake)...)
	sameOutputs(t, want, dir)
	if repeated := len(server.Requests()) - calls; repeated != 0 {
		t.Errorf("%d calls were made again", repeated)
	}
}
