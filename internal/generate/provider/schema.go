package provider

import (
	"bytes"
	"encoding/json"
	"slices"
)

// This file fits a JSON schema to what a provider takes. Replies are
// validated locally against the whole schema, so a rule that is left out here
// can cost another attempt, but lets no wrong value through.

// SchemaLimits say what a provider rejects. A zero is no limit.
type SchemaLimits struct {
	NoBounds                              bool // on numbers, and on the length of lists
	Properties, Depth, EnumValues, Unions int
	// FewSchemas is for a provider that limits the new schemas in a minute. A choice
	// among whole numbers, such as those of posts, is then left open, so that many calls share a schema.
	FewSchemas bool
}

var bounds = []string{"minimum", "maximum", "minItems", "maxItems"}

// Fit returns the schema without the keywords that the provider rejects, or nil
// if it is too large. Properties keep their order, in which a model writes them.
func (l SchemaLimits) Fit(schema json.RawMessage) json.RawMessage {
	if schema == nil || l == (SchemaLimits{}) {
		return schema
	}
	used := SchemaLimits{NoBounds: l.NoBounds, FewSchemas: l.FewSchemas}
	fitted := used.walk(schema, 1)
	over := func(n, limit int) bool { return limit > 0 && n > limit }
	if over(used.Properties, l.Properties) || over(used.Depth, l.Depth) ||
		over(used.EnumValues, l.EnumValues) || over(used.Unions, l.Unions) {
		return nil
	}
	return fitted
}

// walk rewrites one schema, and counts in l what it uses.
func (l *SchemaLimits) walk(schema json.RawMessage, depth int) json.RawMessage {
	return rewrite(schema, func(keyword string, value json.RawMessage) json.RawMessage {
		switch {
		case l.NoBounds && slices.Contains(bounds, keyword):
			return nil
		case keyword == "properties":
			l.Depth = max(l.Depth, depth)
			return rewrite(value, func(_ string, property json.RawMessage) json.RawMessage {
				l.Properties++
				return l.walk(property, depth+1)
			})
		case keyword == "items":
			return l.walk(value, depth+1)
		case keyword == "enum" && l.FewSchemas && json.Unmarshal(value, new([]int)) == nil:
			return nil
		case keyword == "enum":
			l.EnumValues += len(elements(value))
		case keyword == "anyOf":
			l.Unions++
			var choices [][]byte
			for _, choice := range elements(value) {
				choices = append(choices, l.walk(choice, depth))
			}
			return enclose('[', choices, ']')
		}
		return value
	})
}

// rewrite maps the members of an object in order, and drops those mapped to
// nil. Anything but an object is returned as it is.
func rewrite(object json.RawMessage, change func(name string, value json.RawMessage) json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return object
	}
	var members [][]byte
	for decoder.More() {
		var value json.RawMessage
		name, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return object
		}
		value = change(name.(string), value)
		if value != nil {
			quoted, _ := json.Marshal(name) // a string cannot fail
			members = append(members, slices.Concat(quoted, []byte(":"), value))
		}
	}
	return enclose('{', members, '}')
}

func elements(array json.RawMessage) (list []json.RawMessage) {
	_ = json.Unmarshal(array, &list) // anything else has none
	return list
}

func enclose(opening byte, parts [][]byte, closing byte) []byte {
	return slices.Concat([]byte{opening}, bytes.Join(parts, []byte(",")), []byte{closing})
}
