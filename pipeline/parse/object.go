package parse

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"trolley/pipeline/lists"
)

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

// An Object describes a structured reply, and reads one into a T.
type Object[T any] struct {
	// Schema enters the key of a call, so it is spelled out here and does not
	// depend on how a library orders its keywords.
	Schema     json.RawMessage
	properties []Property
	validators func() []*jsonschema.Resolved // made on first use, since most objects are package variables
}

// NewObject describes a JSON object with just these properties, in this order.
func NewObject[T any](properties ...Property) *Object[T] {
	return &Object[T]{
		Schema: json.RawMessage(Group("", properties...).schema), properties: properties,
		validators: sync.OnceValue(func() []*jsonschema.Resolved { return validatorsOf(properties) }),
	}
}

func validatorsOf(properties []Property) (validators []*jsonschema.Resolved) {
	for _, p := range properties {
		var schema jsonschema.Schema
		if err := json.Unmarshal([]byte(p.schema), &schema); err != nil {
			panic(err)
		}
		validator, err := schema.Resolve(nil)
		if err != nil {
			panic(err)
		}
		validators = append(validators, validator)
	}
	return validators
}

// Read finds the JSON object in a reply, which may have prose or a code fence
// around it, and checks it. Nothing is repaired but the letter case of a label. The error is a *Failure.
func (o *Object[T]) Read(reply string) (value T, err error) {
	fields, err := onlyObject(reply)
	if err != nil {
		return value, err
	}
	for i, p := range o.properties {
		field, present := fields[p.name]
		if !present {
			return value, fail(Invalid, "%q is missing; it must be %s", p.name, p.want)
		}
		field = inSchemaCase(field, o.validators()[i].Schema())
		fields[p.name] = field
		if o.validators()[i].Validate(field) != nil || hasBlank(field) {
			return value, fail(Invalid, "%q must be %s", p.name, p.want)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.ContainsFunc(o.properties, func(p Property) bool { return p.name == name }) {
			return value, fail(Invalid, "%q was not asked for", name)
		}
	}
	if err := json.Unmarshal([]byte(compact(fields)), &value); err != nil {
		return value, fail(Invalid, "%v", err)
	}
	return value, nil
}

// inSchemaCase spells each label in a value as its schema does. Not every provider keeps an enum's letter case.
func inSchemaCase(value any, schema *jsonschema.Schema) any {
	if schema == nil {
		return value
	}
	for _, alternative := range schema.AnyOf {
		value = inSchemaCase(value, alternative)
	}
	switch v := value.(type) {
	case string:
		alike := lists.Filter(schema.Enum, func(choice any) bool {
			label, _ := choice.(string)
			return strings.EqualFold(label, v)
		})
		if len(alike) == 1 {
			return alike[0]
		}
	case []any:
		for i := range v {
			v[i] = inSchemaCase(v[i], schema.Items)
		}
	case map[string]any:
		for name := range v {
			v[name] = inSchemaCase(v[name], schema.Properties[name])
		}
	}
	return value
}

func onlyObject(reply string) (map[string]any, error) {
	if _, err := answerText(reply); err != nil {
		return nil, err
	}
	answer, _, _ := SplitReasoning(reply)
	start, end := strings.IndexByte(answer, '{'), strings.LastIndexByte(answer, '}')
	var fields map[string]any
	if start < 0 || end < start || json.Unmarshal([]byte(answer[start:end+1]), &fields) != nil {
		return nil, &Failure{Cause: Invalid, Detail: "the reply must hold exactly one valid JSON object", Unstated: start < 0}
	}
	if members(answer[start:end+1]) != len(fields) {
		return nil, fail(Invalid, "a key is given twice")
	}
	return fields, nil
}

// members counts the keys of a valid JSON object, repeated ones included.
func members(object string) (n int) {
	decoder := json.NewDecoder(strings.NewReader(object))
	_, _ = decoder.Token() // the opening brace
	for ; decoder.More(); n++ {
		_, _ = decoder.Token() // the key
		_ = decoder.Decode(new(json.RawMessage))
	}
	return n
}
