package params

import (
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// A namedList is a list that was written as a mapping from its entries' names. Unlike
// a plain list, it is laid over the layer below entry by entry.
type namedList struct {
	nameField string
	entries   []map[string]any
}

func (c checker) named(node *yaml.Node, entry reflect.Type, nameField, key string) (namedList, error) {
	list := namedList{nameField: nameField}
	for pair := range slices.Chunk(node.Content, 2) {
		name, full := pair[0].Value, join(key, pair[0].Value)
		if slices.ContainsFunc(list.entries, func(other map[string]any) bool { return other[nameField] == name }) {
			return list, c.fail(pair[0], full, "is given twice; remove one")
		}
		c.places[full] = c.place(pair[0])
		value, err := c.value(pair[1], entry, "", full)
		if err != nil {
			return list, err
		}
		fields := value.(map[string]any)
		fields[nameField] = name
		list.entries = append(list.entries, fields)
	}
	return list, nil
}

// mergeNamed replaces each namedList among values by a plain list, which also has the entries below it.
func mergeNamed(values map[string]any, key string, below func(key string) any) {
	for name, value := range values {
		switch value := value.(type) {
		case map[string]any:
			mergeNamed(value, join(key, name), below)
		case []any: // a plain list is set as a whole, so nothing lies below its entries
			for _, entry := range value {
				if fields, isMapping := entry.(map[string]any); isMapping {
					mergeNamed(fields, "", func(string) any { return nil })
				}
			}
		case namedList:
			earlier, _ := below(join(key, name)).([]any)
			values[name] = value.over(earlier)
		}
	}
}

func (l namedList) over(earlier []any) []any {
	merged := append([]any{}, earlier...)
	for _, entry := range l.entries {
		at := slices.IndexFunc(merged, func(other any) bool { return other.(map[string]any)[l.nameField] == entry[l.nameField] })
		if at < 0 {
			at = len(merged)
			merged = append(merged, map[string]any{})
		}
		fields := maps.Clone(merged[at].(map[string]any))
		mergeNamed(entry, "", func(key string) any { return fields[key] })
		maps.Copy(fields, entry)
		merged[at] = fields
	}
	return merged
}

// spellOut turns a bare list or value into the mapping that it is short for, if a field takes it.
func spellOut(node *yaml.Node, fields map[string]reflect.StructField) *yaml.Node {
	forms := map[yaml.Kind]string{yaml.SequenceNode: "list", yaml.ScalarNode: "value"}
	for name, field := range fields {
		if short := field.Tag.Get("short"); short != "" && short == forms[node.Kind] && !isNull(node) {
			return under(name, node)
		}
	}
	return node
}
