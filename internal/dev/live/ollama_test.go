//go:build live

package live

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The template is given because Ollama's guess at it can miss. Several threads
// spin while they wait for each other, which on a busy machine takes forever.
const modelfile = `FROM %s
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
`

func ollama(t *testing.T, host string, args ...string) *exec.Cmd {
	home := t.TempDir()
	c := exec.Command(installed(t, "ollama"), args...)
	c.Env = append(os.Environ(), "HOME="+home, "OLLAMA_MODELS="+filepath.Join(home, "models"), "OLLAMA_HOST="+host,
		"OLLAMA_NO_CLOUD=1", "OLLAMA_CONTEXT_LENGTH=2048")
	return c
}

// startOllama serves the model in a folder, and returns its address and a function that stops it.
func startOllama(t *testing.T, weights string) (host string, stop func()) {
	host, file := "127.0.0.1:"+freePort(t), filepath.Join(t.TempDir(), "Modelfile")
	stop = serve(t, ollama(t, host, "serve"))
	awaitPage(t, "http://"+host+"/api/version")
	write(t, file, fmt.Appendf(nil, modelfile, weights))
	if out, err := ollama(t, host, "create", modelName, "-f", file, "-q", "q8_0").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return host, stop
}

// converted returns the file in which Ollama keeps the model as GGUF.
func converted(t *testing.T, host string) string {
	out, err := ollama(t, host, "show", "--modelfile", modelName).Output()
	from := regexp.MustCompile(`(?m)^FROM (.+)$`).FindSubmatch(out)
	if err != nil || from == nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(from[1])
}

func testOllama(t *testing.T, host string, stop func(), trained bool) {
	s := newSpace(t, t.TempDir(), "OLLAMA_HOST="+host, "OPENAI_BASE_URL=http://"+host+"/v1")
	native, compatible := "ollama/"+modelName, "openai/"+modelName
	// Ollama would cut this prompt without a word, were it not forbidden to.
	s.fail(t, "does not fit in the context", "run", "deliberation", "--model="+native, "limits.context_tokens=64")
	s.fail(t, "ollama pull absent", "run", "deliberation", "--model=ollama/absent")

	both := slices.Concat([]string{"run", "deliberation", "--model=" + native, "--model=" + compatible},
		tiny, []string{"deliberation.items_per_type=1"})
	s.run(t, both...)
	for provider, model := range map[string]string{"ollama": native, "openai": compatible} {
		s.askForJSON(t, model)
		s.checkReplies(t, provider, trained)
	}

	before := s.outputs(t)
	stop()
	must(t, os.RemoveAll(s.Path("data/derived")))
	if !strings.Contains(s.run(t, both...), "(0 made") {
		t.Error("the run does not replay without the server")
	}
	sameOutputs(t, before, s.outputs(t))
}
