package e2e

import (
	"compress/gzip"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/dev/testkit/studytest"
)

// A spec is OpenAI's published description of its API.
type spec struct {
	Components struct{ Schemas map[string]json.RawMessage }
	validators map[string]*jsonschema.Resolved
}

func openAISpec(t *testing.T) *spec {
	file, err := os.Open(studytest.Root("../shared/data/openapi/openai.json.gz"))
	if err != nil {
		t.Skip("OpenAI's spec is not beside the checkout")
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	check(t, err)
	s := &spec{validators: map[string]*jsonschema.Resolved{}}
	check(t, json.NewDecoder(unpacked).Decode(s))
	return s
}

func (s *spec) validator(t *testing.T, schema string) *jsonschema.Resolved {
	if s.validators[schema] != nil {
		return s.validators[schema]
	}
	// The spec allows unknown fields, which would let a misspelt one pass.
	root := &jsonschema.Schema{
		Ref: "#/$defs/" + schema, Defs: map[string]*jsonschema.Schema{},
		UnevaluatedProperties: &jsonschema.Schema{Not: new(jsonschema.Schema)},
	}
	reference := regexp.MustCompile(`#/components/schemas/([\w.-]+)`)
	for needed := []string{schema}; len(needed) > 0; needed = needed[1:] {
		if name := needed[0]; root.Defs[name] == nil {
			root.Defs[name] = new(jsonschema.Schema)
			check(t, json.Unmarshal(reference.ReplaceAll(s.Components.Schemas[name], []byte("#/$$defs/$1")), root.Defs[name]))
			for _, match := range reference.FindAllSubmatch(s.Components.Schemas[name], -1) {
				needed = append(needed, string(match[1]))
			}
		}
	}
	validator, err := root.Resolve(nil)
	check(t, err)
	s.validators[schema] = validator
	return validator
}

// checkAgainstSpec validates all that an OpenAI server was sent, and all that it answered but errors.
func checkAgainstSpec(t *testing.T, server *fakehost.Server) {
	s := openAISpec(t)
	valid := func(schema, document string) {
		if err := s.validator(t, schema).Validate(fromJSON(t, document)); err != nil {
			t.Fatalf("%s: %v\n%s", schema, err, document)
		}
	}
	exchanges := server.Exchanges()
	for _, x := range exchanges {
		valid("CreateChatCompletionRequest", string(x.Body))
		if !strings.HasPrefix(x.Response, `{"error"`) {
			valid("CreateChatCompletionResponse", x.Response)
		}
	}
	for _, x := range server.Traffic() {
		switch route := x.Method + " " + x.Path; {
		case strings.HasSuffix(route, "/content"): // the spec does not describe its lines; their bodies are the exchanges
		case route == "POST /files":
			valid("OpenAIFile", x.Response)
		case x.Method == "DELETE":
			valid("DeleteFileResponse", x.Response)
		case route == "GET /batches":
			valid("ListBatchesResponse", x.Response)
		case route == "POST /batches":
			valid("CreateBatchRequest", string(x.Request))
			valid("Batch", x.Response)
		default:
			valid("Batch", x.Response)
		}
	}
	request := fromJSON(t, string(exchanges[0].Body)).(map[string]any)
	for field, wrong := range map[string]any{"max_token": 5, "reasoning_effort": "off", "temperature": 3} {
		broken := maps.Clone(request)
		broken[field] = wrong
		if s.validator(t, "CreateChatCompletionRequest").Validate(broken) == nil {
			t.Errorf("the spec lets %s: %v pass", field, wrong)
		}
	}
}
