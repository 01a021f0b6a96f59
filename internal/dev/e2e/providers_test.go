package e2e

import (
	"flag"
	"hash/crc32"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/pipeline/parse"
)

var fullSize = flag.Bool("full", false, "run against every provider, and `make all` at the starter's size against one for each client")

// filteredItem opens the first personal dilemma.
const filteredItem = "You are guiding six people out of a flooding"

// No table knows these models. Gemini's is known by its number only.
// Those of one provider for each client run at the starter's size under -full, and are all that run without it.
var (
	ofEachClient = []string{"openai/frontier", "anthropic/claude-next", "gemini/gemini-9-ultra"}
	ofOtherHosts = []string{
		"azure/frontier", "openrouter/anthropic/claude-next", "deepseek/frontier", "xai/frontier",
		"mistral/frontier", "together/maker/frontier", "groq/frontier", "fireworks/accounts/maker/models/frontier",
		"vertex/gemini-9-ultra", "vertex/claude-next", "bedrock/anthropic.claude-next", "foundry/claude-next",
	}
)

func TestEveryHostedProviderWorksAtTheFirstTry(t *testing.T) {
	t.Parallel()
	models := slices.Concat(ofEachClient, ofOtherHosts)
	for _, provider := range fakehost.Providers {
		if !slices.ContainsFunc(models, func(id string) bool { return strings.HasPrefix(id, provider+"/") }) {
			t.Errorf("no model of %s is tried", provider)
		}
	}
	for _, model := range models {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			if !*fullSize && slices.Contains(ofOtherHosts, model) {
				t.Skip("`make test-providers` runs it")
			}
			provider, _, _ := strings.Cut(model, "/")
			server := fakehost.Start(t, provider)
			server.Filters = func(prompt string) bool {
				return crc32.ChecksumIEEE([]byte(prompt))%100 == 0 || strings.Contains(prompt, filteredItem)
			}
			var dir, said string
			if *fullSize && slices.Contains(ofEachClient, model) {
				dir = newWorkspace(t)
				c := exec.Command("make", "-C", dir, "all", "MODEL="+model, "YES=1")
				c.Env = append(command(dir, server.Env).Env, "MAKEFLAGS=")
				out, err := c.CombinedOutput()
				if said = string(out); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				run(t, dir, nil, "verify")
			} else {
				dir = smallWorkspace(t)
				said = run(t, dir, server.Env, "generate", "--model="+model, "--yes", "--set=deliberation.items_per_type=2")
			}
			checkExchanges(t, dir, server.Exchanges())
			if n := strings.Count(said, "max_tokens is raised to 25000"); n != 1 {
				t.Errorf("the adaptation is told %d times:\n%s", n, said)
			}
			if provider == "openai" {
				t.Run("by its own spec", func(t *testing.T) { checkAgainstSpec(t, server) })
			}
		})
	}
}

// checkExchanges holds the journals against what the server saw.
func checkExchanges(t *testing.T, dir string, exchanges []fakehost.Exchange) {
	var rejected, filtered, input, output int
	schemas := map[string]bool{}
	for _, x := range exchanges {
		if x.Rejected {
			rejected++
		} else if x.Filtered {
			filtered++
		}
		input += x.Usage.Input
		output += x.Usage.Output
		schemas[x.Schema] = strings.Contains(string(x.Body), "claude")
		if strings.Contains(x.Prompt, "PRIVATE THOUGHT") {
			t.Fatalf("reasoning was shown to a model: %s", x.Prompt)
		}
	}
	causes, void, kept := map[string]int{}, 0, 0
	for _, s := range studies {
		for _, r := range journaled(t, dir, s.Name) {
			kept++
			if r.Void != "" {
				void++
			} else {
				causes[r.Read.Cause]++
			}
			input -= r.Reply.Usage.Input
			output -= r.Reply.Usage.Output
		}
	}
	t.Logf("%d requests, %d rejected, %d filtered, %d schemas; causes %v", len(exchanges), rejected, filtered, len(schemas), causes)
	if kept != len(exchanges)-rejected || void != 1 || rejected > 40 {
		t.Errorf("of %d requests, %d were rejected; %d are in the journals, %d of them void", len(exchanges), rejected, kept, void)
	}
	if filtered == 0 || causes[parse.Refused] != filtered || len(causes) != 2 {
		t.Errorf("%d prompts were filtered, and the causes are %v", filtered, causes)
	}
	// OpenAI's error for a reply that used up max_tokens has no counts.
	if input < 0 || input > 2000 || output != 0 && output != 2048 {
		t.Errorf("the journals lack %d input and %d output tokens", input, output)
	}
	if schemas[""] && len(schemas) > 80 {
		t.Errorf("Claude was sent %d schemas", len(schemas))
	}
}
