package params

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/samber/lo"
)

// This file says in JSON Schema what a checker accepts, from the same types and tags.

// FileSchema describes params.yaml, given the sections that Load takes.
func FileSchema(sections map[string]any) *jsonschema.Schema {
	layer := schemaOf(sections)
	file := describeStruct(layer)
	for _, key := range []string{"presets", "variants"} {
		file.Properties[key] = mappingOf(describeStruct(layer))
	}
	return file
}

// SectionSchema describes a study's own file, given a pointer to its parameters.
func SectionSchema(section any) *jsonschema.Schema {
	return describeStruct(reflect.TypeOf(section).Elem())
}

func describe(t reflect.Type, tag reflect.StructTag) *jsonschema.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), tag)
	case reflect.Struct:
		return withShortForms(t)
	case reflect.Slice:
		list := &jsonschema.Schema{Types: []string{"array", "null"}, Items: describe(t.Elem(), tag)}
		if tag.Get("named") != "" {
			return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{mappingOf(describe(t.Elem(), "")), list}}
		}
		return list
	case reflect.String:
		if choices := strings.Split(tag.Get("oneof"), "|"); len(choices) > 1 {
			return &jsonschema.Schema{Enum: lo.ToAnySlice(choices)}
		}
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean", "null"}} // any value is read as it is written
	case reflect.Bool:
		return &jsonschema.Schema{Enum: []any{true, false, "yes", "no", "on", "off"}}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number", Minimum: bound(tag, "min"), Maximum: bound(tag, "max")}
	default:
		return &jsonschema.Schema{Type: "integer", Minimum: bound(tag, "min"), Maximum: bound(tag, "max")}
	}
}

func describeStruct(t reflect.Type) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	s := mappingOf(nothing)
	s.Properties = map[string]*jsonschema.Schema{}
	for key, field := range keysOf(t) {
		s.Properties[key] = describe(field.Type, field.Tag)
		if field.Tag.Get("required") != "" {
			s.Required = append(s.Required, key)
			s.Types = []string{"object"}
		}
	}
	slices.Sort(s.Required)
	return s
}

// withShortForms also allows what spellOut turns into the struct.
func withShortForms(t reflect.Type) *jsonschema.Schema {
	forms, fields := []*jsonschema.Schema{describeStruct(t)}, keysOf(t)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if field := fields[key]; field.Tag.Get("short") != "" {
			forms = append(forms, describe(field.Type, field.Tag))
		}
	}
	if len(forms) == 1 {
		return forms[0]
	}
	return &jsonschema.Schema{AnyOf: forms}
}

func mappingOf(value *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: value}
}

func bound(tag reflect.StructTag, name string) *float64 {
	if x, err := strconv.ParseFloat(tag.Get(name), 64); err == nil {
		return &x
	}
	return nil
}
