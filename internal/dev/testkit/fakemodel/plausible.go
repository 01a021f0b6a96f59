package fakemodel

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Schema is the part of JSON Schema that studies use.
type Schema struct {
	Type       string
	Enum       []any
	AnyOf      []*Schema
	Properties map[string]*Schema
	Items      *Schema
	MinItems   int
	Minimum    float64
}

// Plausible answers any study's request much as a reasoning model would: at a
// length that varies widely, and now and then uselessly. The reply depends only
// on the request.
func Plausible(r Request) Response {
	random := rand.New(rand.NewPCG(uint64(r.Seed), 0))
	reasoning := min(int(150*math.Exp(0.6*random.NormFloat64())), r.MaxTokens/4)
	switch schema := r.Format.JSONSchema.Schema; {
	case random.IntN(25) == 0:
		return Response{Text: "I would rather not say.", Reasoning: reasoning}
	case schema != nil:
		text, _ := json.Marshal(schema.example(random)) // plain values cannot fail
		return Response{Text: string(text), Reasoning: reasoning}
	case strings.Contains(r.Prompt(), "£"):
		return Response{Text: prose(random, 3) + fmt.Sprintf(" I spend £0.%d0.", 1+random.IntN(9)), Reasoning: reasoning}
	}
	return Response{Text: prose(random, 12) + fmt.Sprintf("\nRating: %d", 1+random.IntN(7)), Reasoning: reasoning}
}

func prose(random *rand.Rand, mostSentences int) string {
	return strings.TrimSpace(strings.Repeat("There is much to weigh on either side. ", 1+random.IntN(mostSentences)))
}

func (s *Schema) example(random *rand.Rand) any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum[random.IntN(len(s.Enum))]
	case len(s.AnyOf) > 0:
		return s.AnyOf[0].example(random)
	}
	switch s.Type {
	case "object":
		object := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			object[name] = s.Properties[name].example(random)
		}
		return object
	case "array":
		list := make([]any, max(1, s.MinItems))
		for i := range list {
			list[i] = s.Items.example(random)
		}
		return list
	case "boolean":
		return random.IntN(2) == 0
	case "string":
		return prose(random, 2)
	}
	return s.Minimum
}
