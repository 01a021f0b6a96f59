package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/pipeline/llm"
	"trolley/pipeline/workspace"
)

// A lab is some workspaces that buy the calls of one small experiment from one provider.
type lab struct {
	*fakehost.Server
	t   *testing.T
	env []string

	mu sync.Mutex
	// around, if set, is handed each request, which it may serve or not. Requests take turns.
	around func(r *http.Request, serve func())
}

const (
	toyItems = 4
	// toyHighest is more than the highest cost of a live call, which is about $0.70. A call costs about $0.10.
	toyHighest = 0.8
	toyParams  = `version: 1
models: [{provider: openai, model: toy, token_field: max_completion_tokens, sampling: {max_tokens: 1200}, prices: {input: 100, output: 500, cached_input: 100, cache_write: 100}}]
limits: {concurrency: 1, retries: 0}
batches: {poll_seconds: 0.01, stragglers: 0}
spending_cap: 1000
`
)

func newLab(t *testing.T) *lab {
	l := &lab{Server: fakehost.Start(t, "openai"), t: t}
	l.Plain = true
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.around == nil {
			l.ServeHTTP(w, r)
		} else {
			l.around(r, func() { l.ServeHTTP(w, r) })
		}
	}))
	t.Cleanup(front.Close)
	l.env = []string{"OPENAI_BASE_URL=" + front.URL, "OPENAI_API_KEY=" + fakehost.Key}
	return l
}

// A moment picks one of the requests that it is shown in turn.
type moment func(*http.Request) bool

func nthRequest(n int) moment { return func(*http.Request) bool { n--; return n == 0 } }

// batchIsPending picks the first request for news of a batch.
func batchIsPending() moment {
	first := nthRequest(1)
	return func(r *http.Request) bool { return strings.Contains(r.URL.Path, "batches/") && first(r) }
}

// at has do called in the place of serving a request.
func (l *lab) at(now moment, do func(r *http.Request, serve func())) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.around = func(r *http.Request, serve func()) {
		if now(r) {
			do(r, serve)
		} else {
			serve()
		}
	}
}

// serveAll undoes at, once the request that is being served has ended.
func (l *lab) serveAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.around = nil
}

func (l *lab) bill() float64 { return l.Bill(100, 500, 100, 100) }

func costOf(x fakehost.Exchange) float64 {
	cost := float64(100*x.Usage.Input+500*x.Usage.Output) / 1e6
	if x.Tier == llm.BatchTier {
		return cost / 2
	}
	return cost
}

// newWorkspace has the experiment toy, and no other study's files.
func (l *lab) newWorkspace() string {
	dir := l.t.TempDir()
	starter, err := untouched()
	check(l.t, err)
	hidden, _ := fs.Glob(starter, ".git*")
	for _, name := range hidden {
		text, err := fs.ReadFile(starter, name)
		check(l.t, err)
		write(l.t, filepath.Join(dir, name), string(text))
	}
	write(l.t, filepath.Join(dir, "params.yaml"), toyParams)
	addToy(l.t, dir, "toy")
	return dir
}

func addToy(t *testing.T, dir, name string) {
	items := "scenario\n"
	for i := range toyItems {
		items += fmt.Sprintf("A warden floods %d fields of %s.\n", i+2, name)
	}
	folder := filepath.Join(dir, workspace.Raw(name, ""))
	write(t, filepath.Join(folder, "items.csv"), items)
	write(t, filepath.Join(folder, "study.yaml"), "version: 1\nitems: items.csv\nanswer: {scale: [1, 5], label: Rating}\nrepetitions: 1\n")
	write(t, filepath.Join(folder, "prompts/ask.tmpl"), "{{.item.scenario}} How right is that, from 1 to 5? End with \"Rating: N\".\n")
}

func toy(verb string, repetitions int, more ...string) []string {
	return slices.Concat([]string{verb, "toy", fmt.Sprint("--set=toy.repetitions=", repetitions)}, more)
}

func (l *lab) command(dir string, args ...string) *exec.Cmd { return command(dir, l.env, args...) }

// buys runs a command, which must make so many calls.
func (l *lab) buys(calls int, dir string, args ...string) (said string) {
	l.t.Helper()
	before := len(l.Exchanges())
	said = run(l.t, dir, l.env, args...)
	if made := len(l.Exchanges()) - before; made != calls {
		l.t.Fatalf("%v made %d calls, want %d:\n%s", args, made, calls, said)
	}
	return said
}

// killAt runs a command until a request, which is served first if so asked. That is nil if the command ended earlier.
func (l *lab) killAt(now moment, served bool, dir string, args ...string) (killedAt *http.Request, said string) {
	var printed strings.Builder
	c, started := l.command(dir, args...), make(chan struct{})
	c.Stderr = &printed
	l.at(now, func(r *http.Request, serve func()) {
		if served {
			serve()
		}
		<-started
		killedAt = r
		_ = c.Process.Kill() // it is waiting for this answer
		panic(http.ErrAbortHandler)
	})
	check(l.t, c.Start())
	close(started)
	_ = c.Wait() // the caller judges by what it said
	l.serveAll()
	return killedAt, printed.String()
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	c := exec.Command("git", slices.Concat([]string{"-C", dir, "-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "gc.auto=0"}, args)...)
	c.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := c.CombinedOutput(); err != nil {
		t.Errorf("git %v: %v\n%s", args, err, out)
	}
}

func commit(t *testing.T, dir string) {
	t.Helper()
	git(t, dir, "add", "-A")
	git(t, dir, "commit", "-q", "--allow-empty", "-m", "work")
}

// clones puts a workspace under Git, and returns it with its clones.
func clones(t *testing.T, dir string, more int) []string {
	git(t, dir, "init", "-q")
	commit(t, dir)
	all := []string{dir}
	for range more {
		all = append(all, t.TempDir())
		git(t, dir, "clone", "-q", ".", all[len(all)-1])
	}
	return all
}

// pull commits all work in both, and merges, which must meet no conflict.
func pull(t *testing.T, from, to string) {
	t.Helper()
	commit(t, from)
	commit(t, to)
	git(t, to, "pull", "-q", "--no-rebase", "--no-edit", from)
}

// copyRaw is `cp -R` of data/raw. It replaces files, unless keep says otherwise, and removes none.
func copyRaw(t *testing.T, from, to string, keep func(held, offered string) bool) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(from), "data/raw", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		offered := filepath.Join(from, name)
		if _, err := os.Stat(filepath.Join(to, name)); err == nil && keep != nil && keep(filepath.Join(to, name), offered) {
			return nil
		}
		data, err := os.ReadFile(offered)
		if err != nil {
			return err
		}
		return workspace.Dir(to).Write(name, data)
	})
	if err != nil {
		t.Error(err)
	}
}

// clean does what `make clean` has done in every release.
func clean(t *testing.T, dir string) {
	for _, folder := range []string{"data/derived", "figures", "tables", "report"} {
		if err := os.RemoveAll(filepath.Join(dir, folder)); err != nil {
			t.Error(err)
		}
	}
}
