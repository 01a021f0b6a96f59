//go:build live

// Package live runs the built program against real servers on loopback: Ollama,
// llama.cpp and a one-node Slurm.
package live

import (
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"trolley/pipeline/journal"
	"trolley/pipeline/workspace"
)

const (
	modelName = "tiny"
	maxTokens = 40
)

// tiny is a design of 12 questions. Most replies are cut off, for speed, and are
// kept as turns, so that later prompts and the outputs depend on their every byte.
var tiny = strings.Fields(`sampling.max_tokens=` + strconv.Itoa(maxTokens) + ` limits.context_tokens=2048 limits.concurrency=1 attempts=1
	deliberation.types=[personal] deliberation.items_per_type=2 deliberation.sizes=[1,2] deliberation.rounds=1
	deliberation.solo_repetitions=2 deliberation.keep_cut_off_turns=true deliberation.judge_sample=0`)

func TestRealModel(t *testing.T) {
	weights, trained := model(t)
	host, stop := startOllama(t, weights)
	// Ollama has converted the weights, which llama.cpp's package cannot.
	gguf := converted(t, host)
	t.Run("ollama", func(t *testing.T) { testOllama(t, host, stop, trained) })
	stop()
	var oneProcess *space
	if t.Run("llama.cpp", func(sub *testing.T) { oneProcess = testLlamaCpp(sub, t.TempDir(), gguf, trained) }) && oneProcess != nil {
		t.Run("slurm with a server in each task", func(t *testing.T) { testServerHook(t, gguf, oneProcess) })
	}
}

// A space is a workspace, with the environment of its commands.
type space struct {
	workspace.Dir
	env []string
}

func program(t *testing.T) string {
	file, err := filepath.Abs("../../../bin/trolley")
	must(t, err)
	return file
}

func newSpace(t *testing.T, dir string, env ...string) *space {
	s := &space{workspace.Dir(dir), append(append(os.Environ(), "OPENAI_API_KEY=", "LLAMA_API_KEY="), env...)}
	s.run(t, "init", ".")
	return s
}

// try takes an argument KEY=VALUE as --set.
func (s *space) try(t *testing.T, args ...string) (string, error) {
	c := exec.Command(program(t), "-C", string(s.Dir))
	for _, arg := range args {
		if strings.Contains(arg, "=") && !strings.HasPrefix(arg, "-") {
			arg = "--set=" + arg
		}
		c.Args = append(c.Args, arg)
	}
	c.Env = s.env
	out, err := c.CombinedOutput()
	return string(out), err
}

func (s *space) run(t *testing.T, args ...string) string {
	t.Helper()
	out, err := s.try(t, args...)
	if t.Log(out); err != nil {
		t.Fatal(err)
	}
	return out
}

func (s *space) fail(t *testing.T, want string, args ...string) {
	t.Helper()
	if out, err := s.try(t, args...); err == nil || !strings.Contains(out, want) {
		t.Errorf("%v, want a failure with %q: %s", err, want, out)
	}
}

// checkReplies holds a provider's journaled replies to what the server must have reported.
func (s *space) checkReplies(t *testing.T, provider string, trained bool) {
	t.Helper()
	calls, whole, structured := 0, 0, 0
	for _, study := range []string{"deliberation", "pain"} {
		must(t, journal.Scan(s.Path(workspace.Runs(study)), func(note string) { t.Error(note) }, func(r *journal.Record) error {
			if reply := r.Reply; r.Request.Provider == provider {
				if calls++; reply.Finish == "stop" && reply.Text != "" {
					whole++
				}
				if r.Request.Schema != nil && r.Read.Value != nil {
					structured++
				}
				if reply.Finish == "garbled" {
					return nil // llama.cpp says nothing more of it
				}
				// A reply that Ollama breaks off for repeating itself has no counts.
				if reply.Version == "" || reply.Usage.Output > r.Request.Sampling.MaxTokens ||
					reply.Finish != "" && reply.Usage.Input == 0 {
					t.Errorf("%s: %+v", provider, reply)
				}
			}
			return nil
		}))
	}
	if t.Logf("%s: %d calls, %d whole replies, %d that fit a schema", provider, calls, whole, structured); calls < 7 ||
		trained && structured == 0 {
		t.Error("those are too few")
	}
}

// askForJSON has a judge fill in a schema, which so small a model does only if the server enforces it.
func (s *space) askForJSON(t *testing.T, judge string) {
	s.run(t, "generate", "pain", "--model=sim/one", "--judge="+judge, "pain.tasks=[scenario]", "pain.repetitions=1", "pain.extract=false",
		"pain.feedback_orders=1", "sampling.max_tokens=200", "limits.context_tokens=2048")
}

// outputs returns the hashes of all that must not depend on how deliberation was run.
func (s *space) outputs(t *testing.T) map[string]string {
	files, err := s.List(".")
	must(t, err)
	hashes := map[string]string{}
	for _, file := range files {
		if strings.Contains(file, "deliberation") && (strings.HasPrefix(file, "figures/") ||
			strings.HasPrefix(file, "tables/") || strings.HasSuffix(file, ".parquet")) {
			hashes[file], err = s.Hash(file)
			must(t, err)
		}
	}
	return hashes
}

func sameOutputs(t *testing.T, want, got map[string]string) {
	t.Helper()
	if !maps.Equal(want, got) || len(want) < 30 {
		maps.DeleteFunc(want, func(file, hash string) bool { return got[file] == hash })
		t.Errorf("of %d outputs, these are missing or differ: %v", len(got), want)
	}
}

// installed finds a program, also where Debian keeps daemons.
func installed(t *testing.T, name string) string {
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if file, err := exec.LookPath(candidate); err == nil {
			return file
		}
	}
	t.Fatalf("%s is not on the PATH; .ci/run shows how to install it", name)
	return ""
}

// serve starts a server, and shows its output if the test fails.
func serve(t *testing.T, c *exec.Cmd) (stop func()) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	c.Stdout, c.Stderr = log, log
	must(t, c.Start())
	stop = sync.OnceFunc(func() {
		_ = c.Process.Signal(syscall.SIGTERM) // lets it stop its children too
		_, _ = c.Wait(), log.Close()
	})
	t.Cleanup(func() {
		if stop(); t.Failed() {
			text, _ := os.ReadFile(log.Name())
			t.Logf("%s ended with:\n%s", filepath.Base(c.Path), text[max(0, len(text)-1500):])
		}
	})
	return stop
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !happened(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func awaitPage(t *testing.T, url string) {
	await(t, url, func() bool {
		response, err := http.Get(url)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, file string, data []byte) { must(t, os.WriteFile(file, data, 0o666)) }

func read(t *testing.T, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}
