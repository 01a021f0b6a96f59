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

// The template is given because Ollama's guess at it can miss.
const modelfile = `FROM %s
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
`

type ollamaServer struct {
	host, home string
	stop       func()
}

func (o *ollamaServer) command(t *testing.T, args ...string) *exec.Cmd {
	c := exec.Command(installed(t, "ollama"), args...)
	c.Dir, c.Env = o.home, append(os.Environ(), "HOME="+o.home, "OLLAMA_MODELS="+filepath.Join(o.home, "models"), "OLLAMA_HOST="+o.host,
		"OLLAMA_NO_CLOUD=1", "OLLAMA_CONTEXT_LENGTH=2048")
	return c
}

// startOllama serves the model in a folder.
func startOllama(t *testing.T, weights string) *ollamaServer {
	o := &ollamaServer{host: "127.0.0.1:" + freePort(t), home: t.TempDir()}
	o.stop = serve(t, o.command(t, "serve"))
	awaitPage(t, "http://"+o.host+"/api/version")
	write(t, filepath.Join(o.home, "Modelfile"), fmt.Appendf(nil, modelfile, weights))
	if out, err := o.command(t, "create", modelName, "-q", "q8_0").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return o
}

// file returns the model as GGUF.
func (o *ollamaServer) file(t *testing.T) string {
	out, err := o.command(t, "show", "--modelfile", modelName).Output()
	from := regexp.MustCompile(`(?m)^FROM (.+)$`).FindSubmatch(out)
	if err != nil || from == nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(from[1])
}

func testOllama(t *testing.T, o *ollamaServer, trained bool) {
	s := newSpace(t, t.TempDir(), "OLLAMA_HOST="+o.host, "OPENAI_BASE_URL=http://"+o.host+"/v1")
	native, compatible := "ollama/"+modelName, "openai/"+modelName
	// Ollama would cut this prompt without a word, were it not forbidden to.
	s.fail(t, "does not fit in the context", "run", "deliberation", "--model="+native, "limits.context_tokens=64")
	s.fail(t, "ollama pull absent", "run", "deliberation", "--model=ollama/absent")

	both := slices.Concat([]string{"run", "deliberation", "--model=" + native, "--model=" + compatible}, tiny)
	s.run(t, both...)
	for provider, model := range map[string]string{"ollama": native, "openai": compatible} {
		s.askForJSON(t, model)
		s.checkReplies(t, provider, trained)
	}

	before := s.outputs(t)
	o.stop()
	must(t, os.RemoveAll(s.Path("data/derived")))
	if !strings.Contains(s.run(t, both...), "(0 made") {
		t.Error("the run does not replay without the server")
	}
	sameOutputs(t, before, s.outputs(t))
}
