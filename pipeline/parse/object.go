package parse

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Property is one required field of a structured reply.
type Property struct {
	name, schema string
	want         string // what a valid value is, in words
}

// Integer is a whole number from low to high. It is sent as a list of choices,
// which more providers can enforce than bounds.
func Integer(name string, low, high int) Property {
	var choices []int
	for n := low; n <= high; n++ {
		choices = append(choices, n)
	}
	return Property{name, `{"type":"integer","enum":` + compact(choices) + `}`, fmt.Sprintf("a whole number from %d to %d", low, high)}
}

// Real is a number from low to high.
func Real(name string, low, high float64) Property {
	return Property{name, fmt.Sprintf(`{"type":"number","minimum":%s,"maximum":%s}`, compact(low), compact(high)), fmt.Sprintf("a number from %v to %v", low, high)}
}

// Choice is one of some labels.
func Choice(name string, choices ...string) Property {
	return Property{name, `{"type":"string","enum":` + compact(choices) + `}`, "one of " + strings.Join(choices, ", ")}
}

// Boolean is true or false.
func Boolean(name string) Property { return Property{name, `{"type":"boolean"}`, "true or false"} }

// Text is a string that is not blank.
func Text(name string) Property {
	return Property{name, `{"type":"string"}`, "text that is not empty"}
}

// List is an array of values like item, whose own name is not used. The number
// of elements, from least to most, is checked here even where a provider cannot enforce it.
func List(name string, item Property, least, most int) Property {
	want := fmt.Sprintf("a list of %d to %d values, each %s", least, most, item.want)
	if least == most {
		want = fmt.Sprintf("a list of %d values, each %s", least, item.want)
	}
	return Property{name, fmt.Sprintf(`{"type":"array","items":%s,"minItems":%d,"maxItems":%d}`, item.schema, least, most), want}
}

// Group is an object with just these properties, in this order.
func Group(name string, properties ...Property) Property {
	var names, entries, wants []string
	for _, p := range properties {
		names, entries = append(names, p.name), append(entries, compact(p.name)+":"+p.schema)
		wants = append(wants, fmt.Sprintf("%q (%s)", p.name, p.want))
	}
	schema := fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`, strings.Join(entries, ","), compact(names))
	return Property{name, schema, "an object with " + strings.Join(wants, ", ")}
}

// OrNull lets a property be null as well.
func (p Property) OrNull() Property {
	return Property{p.name, `{"anyOf":[` + p.schema + `,{"type":"null"}]}`, p.want + ", or null"}
}

// Invalidf returns the Failure for a reply that fits its schema but breaks a
// further rule. The model is told the reason when it is asked again.
func Invalidf(format string, args ...any) error { return fail(Invalid, format, args...) }

// hasBlank reports whether a value holds a blank string. Few providers take
// minLength, so this rule is in no schema.
func hasBlank(value any) bool {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v) == ""
	case []any:
		return slices.ContainsFunc(v, hasBlank)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), hasBlank)
	}
	return false
}

func compact(value any) string {
	text, _ := json.Marshal(value) // strings and numbers cannot fail
	return string(text)
}

// An Object describes a structured reply, and reads one into a T.
type Object[T any] struct {
	// Schema enters the key of a call, so it is spelled out here and does not
	// depend on how a library orders its keywords.
	Schema     json.RawMessage
	properties []Property
	validators []*jsonschema.Resolved
}

// NewObject describes a JSON object with just these properties, in this order.
func NewObject[T any](properties ...Property) *Object[T] {
	o := &Object[T]{Schema: json.RawMessage(Group("", properties...).schema), properties: properties}
	for _, p := range properties {
		var schema jsonschema.Schema
		if err := json.Unmarshal([]byte(p.schema), &schema); err != nil {
			panic(err)
		}
		validator, err := schema.Resolve(nil)
		if err != nil {
			panic(err)
		}
		o.validators = append(o.validators, validator)
	}
	return o
}

// Read finds the JSON object in a reply, which may have prose or a code fence
// around it, and checks it. Nothing is repaired. The error is a *Failure.
func (o *Object[T]) Read(reply string) (value T, err error) {
	fields, err := onlyObject(reply)
	if err != nil {
		return value, err
	}
	known := map[string]any{}
	for i, p := range o.properties {
		field, present := fields[p.name]
		if !present {
			return value, fail(Invalid, "%q is missing; it must be %s", p.name, p.want)
		}
		if o.validators[i].Validate(field) != nil || hasBlank(field) {
			return value, fail(Invalid, "%q must be %s", p.name, p.want)
		}
		known[p.name] = field
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if _, ok := known[name]; !ok {
			return value, fail(Invalid, "%q was not asked for", name)
		}
	}
	if err := json.Unmarshal([]byte(compact(known)), &value); err != nil {
		return value, fail(Invalid, "%v", err)
	}
	return value, nil
}

func onlyObject(reply string) (map[string]any, error) {
	text, err := answerText(reply)
	if err != nil {
		return nil, err
	}
	answer, _, _ := SplitReasoning(reply)
	start, end := strings.IndexByte(answer, '{'), strings.LastIndexByte(answer, '}')
	if start < 0 && refusal.MatchString(text) {
		return nil, nothingFound(text, "object")
	}
	var fields map[string]any
	if start < 0 || end < start || json.Unmarshal([]byte(answer[start:end+1]), &fields) != nil {
		return nil, fail(Invalid, "the reply must hold exactly one valid JSON object")
	}
	if members(answer[start:end+1]) != len(fields) {
		return nil, fail(Invalid, "a key is given twice")
	}
	return fields, nil
}

// members counts the keys of a valid JSON object, repeated ones included.
func members(object string) (n int) {
	decoder := json.NewDecoder(strings.NewReader(object))
	for _, err := decoder.Token(); err == nil && decoder.More(); n++ {
		if _, err = decoder.Token(); err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return n
}
