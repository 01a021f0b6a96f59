package gemini

import (
	"bytes"
	"encoding/json"
	"strings"

	"trolley/pipeline/lists"
)

// A jsonSchema has the keywords that Google's own form of a schema shares with JSON Schema.
type jsonSchema struct {
	Type                                 any // a name, or a list of names
	Enum                                 []any
	Properties                           json.RawMessage
	Items                                *jsonSchema
	AnyOf                                []jsonSchema
	Description                          *string
	Required                             []string
	Minimum, Maximum, MinItems, MaxItems *float64
}

// inGooglesForm returns the schema as responseSchema takes it. A rule that this form
// lacks is left out, which lets no wrong value through: replies are validated here.
func (s jsonSchema) inGooglesForm() map[string]any {
	form := map[string]any{}
	set := func(keyword string, value any, given bool) {
		if given {
			form[keyword] = value
		}
	}
	types, isList := s.Type.([]any)
	if !isList {
		types = []any{s.Type}
	}
	for _, t := range types {
		name, _ := t.(string)
		set("nullable", true, name == "null")
		set("type", strings.ToUpper(name), name != "null" && name != "")
	}
	labels := lists.Filter(s.Enum, func(value any) bool { _, isText := value.(string); return isText })
	set("enum", labels, len(labels) > 0) // it has no choice among numbers
	set("description", s.Description, s.Description != nil)
	set("required", s.Required, len(s.Required) > 0)
	for keyword, bound := range map[string]*float64{"minimum": s.Minimum, "maximum": s.Maximum, "minItems": s.MinItems, "maxItems": s.MaxItems} {
		set(keyword, bound, bound != nil)
	}
	if s.Items != nil {
		form["items"] = s.Items.inGooglesForm()
	}
	var choices []map[string]any
	for _, choice := range s.AnyOf {
		if choice.Type == "null" {
			form["nullable"] = true
		} else {
			choices = append(choices, choice.inGooglesForm())
		}
	}
	set("anyOf", choices, len(choices) > 0)
	properties, order := s.properties()
	set("properties", properties, len(order) > 0)
	set("propertyOrdering", order, len(order) > 0) // or the model writes them in the alphabet's
	return form
}

func (s jsonSchema) properties() (forms map[string]any, order []string) {
	forms = map[string]any{}
	members := json.NewDecoder(bytes.NewReader(s.Properties))
	if opening, _ := members.Token(); opening != json.Delim('{') {
		return nil, nil
	}
	for members.More() {
		var property jsonSchema
		name, _ := members.Token()    // the whole schema has been decoded once
		_ = members.Decode(&property) // a keyword of another shape is left out
		forms[name.(string)] = property.inGooglesForm()
		order = append(order, name.(string))
	}
	return forms, order
}
