//go:build live

// Package live runs the built program against a real Ollama server on loopback.
package live

import (
	"encoding/csv"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"trolley/pipeline/journal"
)

const modelName = "tiny"

// The template is given because Ollama's guess at it can miss.
const modelfile = `FROM %s
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
`

// startOllama serves the model in a folder, and returns its address and a function that stops it.
func startOllama(t *testing.T, weights string) (host string, stop func()) {
	if _, err := exec.LookPath("ollama"); err != nil {
		t.Fatal("ollama is not on the PATH; .ci/run shows how to install it")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host, home := listener.Addr().String(), t.TempDir()
	listener.Close()
	ollama := func(args ...string) *exec.Cmd {
		c := exec.Command("ollama", args...)
		c.Dir, c.Env = home, append(os.Environ(), "HOME="+home, "OLLAMA_MODELS="+filepath.Join(home, "models"), "OLLAMA_HOST="+host, "OLLAMA_NO_CLOUD=1")
		return c
	}
	server := ollama("serve")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = server.Process.Signal(os.Interrupt) // lets it stop its runner too
		_ = server.Wait()
	}
	t.Cleanup(stop)
	for tries := 0; ; tries++ {
		if response, err := http.Get("http://" + host + "/api/version"); err == nil {
			response.Body.Close()
			break
		} else if tries == 300 {
			t.Fatal(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
	write(t, filepath.Join(home, "Modelfile"), fmt.Appendf(nil, modelfile, weights))
	if out, err := ollama("create", modelName).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return host, stop
}

func TestTinyStudyThroughBothProviders(t *testing.T) {
	weights, trained := model(t)
	host, stop := startOllama(t, weights)
	dir := t.TempDir()
	trolley := func(args ...string) (string, error) {
		c := exec.Command("../bin/trolley", append([]string{"-C", dir}, args...)...)
		c.Env = append(os.Environ(), "OLLAMA_HOST="+host, "OPENAI_BASE_URL=http://"+host+"/v1", "OPENAI_API_KEY=")
		out, err := c.CombinedOutput()
		return string(out), err
	}
	must := func(args ...string) string {
		out, err := trolley(args...)
		if t.Log(out); err != nil {
			t.Fatal(err)
		}
		return out
	}
	must("init", ".")
	tiny := []string{"run", "deliberation", "--model", "ollama/" + modelName, "--model", "openai/" + modelName}
	for _, setting := range strings.Fields(`sampling.max_tokens=160 limits.context_tokens=4096 limits.concurrency=1 attempts=2
		deliberation.types=[personal] deliberation.items_per_type=3 deliberation.sizes=[1,2] deliberation.rounds=1
		deliberation.solo_repetitions=3 deliberation.judge_sample=2`) {
		tiny = append(tiny, "--set", setting)
	}

	// Ollama would cut this prompt without a word, were it not forbidden to.
	if out, err := trolley(append(tiny[:4:4], "--set", "limits.context_tokens=64")...); err == nil || !strings.Contains(out, "does not fit in the context") {
		t.Errorf("a prompt longer than the context: %v: %s", err, out)
	}

	must(tiny...)
	calls, whole := map[string]int{}, map[string]int{}
	err := journal.Scan(filepath.Join(dir, "data/raw/runs/deliberation"), func(note string) { t.Error(note) }, func(r *journal.Record) error {
		provider, reply := r.Request.Provider, r.Reply
		if calls[provider]++; reply.Finish == "stop" && reply.Text != "" {
			whole[provider]++
		}
		// A reply that Ollama breaks off for repeating itself has no counts.
		if reply.Version == "" || reply.Usage.Output > 160 || reply.Finish != "" && reply.Usage.Input == 0 {
			t.Errorf("%s: %+v", provider, reply)
		}
		return nil
	})
	for _, provider := range []string{"ollama", "openai"} {
		if err != nil || calls[provider] < 15 || trained && whole[provider] == 0 {
			t.Errorf("%s: %d calls, %d whole replies: %v", provider, calls[provider], whole[provider], err)
		}
	}
	before := read(t, dir, "tables/deliberation/cleaning.csv")
	rows, err := csv.NewReader(strings.NewReader(before)).ReadAll()
	if t.Log(before, read(t, dir, "tables/deliberation/failures.csv")); err != nil || rows[1][0] != strconv.Itoa(2*3*(3+2)) || rows[1][6] != "recorded" {
		t.Errorf("cleaning: %v", err)
	}

	stop()
	if err := os.RemoveAll(filepath.Join(dir, "data/derived")); err != nil {
		t.Fatal(err)
	}
	if out := must(tiny...); !strings.Contains(out, "(0 made") || read(t, dir, "tables/deliberation/cleaning.csv") != before {
		t.Error("the run does not replay without the server")
	}
}

func read(t *testing.T, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, file string, data []byte) {
	if err := os.WriteFile(file, data, 0o666); err != nil {
		t.Fatal(err)
	}
}
