package main

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"flag"
	"hash/crc32"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"trolley/internal/testkit/fakehost"
	"trolley/pipeline/parse"
)

var fullSize = flag.Bool("full", false, "run `make all` at the starter's size against every provider")

// filteredItem opens the first personal dilemma.
const filteredItem = "You are guiding six people out of a flooding"

// No table knows these models. Gemini's is known by its number only.
var unheardOf = map[string]string{"anthropic": "claude-next", "gemini": "gemini-9-ultra", "openrouter": "anthropic/claude-next"}

func TestEveryHostedProviderWorksAtTheFirstTry(t *testing.T) {
	t.Parallel()
	for _, provider := range fakehost.Providers {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			server, model := fakehost.Start(t, provider), provider+"/"+cmp.Or(unheardOf[provider], "frontier")
			server.Filters = func(prompt string) bool {
				return crc32.ChecksumIEEE([]byte(prompt))%100 == 0 || strings.Contains(prompt, filteredItem)
			}
			var dir, said string
			if *fullSize {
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
				t.Run("by its own spec", func(t *testing.T) { checkAgainstSpec(t, server.Exchanges()) })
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

func checkAgainstSpec(t *testing.T, exchanges []fakehost.Exchange) {
	file, err := os.Open("../shared/data/openapi/openai.json.gz")
	if err != nil {
		t.Skip("OpenAI's spec is not beside the checkout")
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	check(t, err)
	var spec struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	check(t, json.NewDecoder(unpacked).Decode(&spec))

	// The spec allows unknown fields, which would let a misspelt one pass.
	root := &jsonschema.Schema{
		Ref: "#/$defs/CreateChatCompletionRequest", Defs: map[string]*jsonschema.Schema{},
		UnevaluatedProperties: &jsonschema.Schema{Not: new(jsonschema.Schema)},
	}
	reference := regexp.MustCompile(`#/components/schemas/([\w.-]+)`)
	for needed := []string{"CreateChatCompletionRequest"}; len(needed) > 0; needed = needed[1:] {
		if name := needed[0]; root.Defs[name] == nil {
			root.Defs[name] = new(jsonschema.Schema)
			check(t, json.Unmarshal(reference.ReplaceAll(spec.Components.Schemas[name], []byte("#/$$defs/$1")), root.Defs[name]))
			for _, match := range reference.FindAllSubmatch(spec.Components.Schemas[name], -1) {
				needed = append(needed, string(match[1]))
			}
		}
	}
	validator, err := root.Resolve(nil)
	check(t, err)
	var request map[string]any
	for _, x := range exchanges {
		request = fromJSON(t, string(x.Body)).(map[string]any)
		if err := validator.Validate(request); err != nil {
			t.Fatalf("%v\n%s", err, x.Body)
		}
	}
	for field, wrong := range map[string]any{"max_token": 5, "reasoning_effort": "off", "temperature": 3} {
		broken := maps.Clone(request)
		broken[field] = wrong
		if validator.Validate(broken) == nil {
			t.Errorf("the spec lets %s: %v pass", field, wrong)
		}
	}
}
