//go:build live

package live

import (
	"os/exec"
	"slices"
	"testing"
)

const llamaModel = "llamacpp/" + modelName

// llamaServer is a command under which a reply depends only on its request: one
// slot, one thread, and nothing kept from the request before.
func llamaServer(t *testing.T, gguf string) []string {
	return []string{installed(t, "llama-server"), "-m", gguf, "--alias", modelName, "--chat-template", "chatml",
		"--host", "127.0.0.1", "--offline", "--no-ui", "-np", "1", "-t", "1", "--no-cache-prompt", "--cache-ram", "0"}
}

func startLlamaCpp(t *testing.T, gguf string, options ...string) (address string, stop func()) {
	port := freePort(t)
	args := slices.Concat(llamaServer(t, gguf), options, []string{"--port", port})
	stop = serve(t, exec.Command(args[0], args[1:]...))
	awaitPage(t, "http://127.0.0.1:"+port+"/health")
	return "LLAMACPP_BASE_URL=http://127.0.0.1:" + port + "/v1", stop
}

// testLlamaCpp returns a workspace in which one process has run the tiny design.
func testLlamaCpp(t *testing.T, dir, gguf string, trained bool) *space {
	const key = "a-key-for-this-test"
	run := slices.Concat([]string{"run", "deliberation", "--model=" + llamaModel}, tiny)
	address, stop := startLlamaCpp(t, gguf, "-c", "256", "--api-key", key)
	cramped := newSpace(t, t.TempDir(), address)
	cramped.fail(t, "set LLAMA_API_KEY", run...)
	cramped.env = append(cramped.env, "LLAMA_API_KEY="+key)
	cramped.fail(t, "in the context", run...)
	stop()

	address, _ = startLlamaCpp(t, gguf, "-c", "2048")
	s := newSpace(t, dir, address)
	s.run(t, run...)
	s.askForJSON(t, llamaModel)
	s.checkReplies(t, "llamacpp", trained)
	return s
}
