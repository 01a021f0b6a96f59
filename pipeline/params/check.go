package params

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v3"

	"trolley/pipeline/words"
)

// A checker turns YAML nodes into plain values of the types that the schema
// asks for. Viper alone would lose line numbers, and read 1.9 as 1.
type checker struct {
	place  func(*yaml.Node) string
	places map[string]string
}

func checkLayer(node *yaml.Node, schema reflect.Type, place func(*yaml.Node) string) (layer, error) {
	c := checker{place, map[string]string{}}
	values, err := c.mapping(node, schema, "")
	return layer{values: values, places: c.places}, err
}

func (c checker) fail(node *yaml.Node, key, format string, args ...any) error {
	return fmt.Errorf("%s: %s %s", c.place(node), cmp.Or(key, "the top level"), fmt.Sprintf(format, args...))
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (c checker) value(node *yaml.Node, t reflect.Type, tag reflect.StructTag, key string) (any, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch t.Kind() {
	case reflect.Pointer:
		return c.value(node, t.Elem(), tag, key)
	case reflect.Struct:
		return c.mapping(node, t, key)
	case reflect.Slice:
		if tag.Get("named") != "" && node.Kind == yaml.MappingNode {
			return c.named(node, t.Elem(), tag.Get("named"), key)
		}
		if node.Kind != yaml.SequenceNode && !isNull(node) {
			return nil, c.fail(node, key, "must be a list, such as [a, b], and is set as a whole")
		}
		list := []any{}
		for _, element := range node.Content {
			v, err := c.value(element, t.Elem(), tag, key)
			if err != nil {
				return nil, err
			}
			list = append(list, v)
		}
		return list, nil
	}
	if node.Kind != yaml.ScalarNode {
		return nil, c.fail(node, key, "must be a single value, not a list or a mapping")
	}
	return c.scalar(node, t.Kind(), tag, key)
}

// keysOf returns a struct's fields by their keys in a file.
func keysOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = f
		}
	}
	return fields
}

func (c checker) mapping(node *yaml.Node, t reflect.Type, key string) (map[string]any, error) {
	fields := keysOf(t)
	names := slices.Sorted(maps.Keys(fields))
	node = spellOut(node, fields)
	if node.Kind != yaml.MappingNode && !isNull(node) {
		return nil, c.fail(node, key, "must be a mapping with keys among %s", strings.Join(names, ", "))
	}
	values := map[string]any{}
	for pair := range slices.Chunk(node.Content, 2) {
		name, full := pair[0].Value, join(key, pair[0].Value)
		field, known := fields[name]
		if !known {
			if key == "" {
				names = append(names, "presets", "variants")
			}
			for i := range names {
				names[i] = join(key, names[i])
			}
			return nil, fmt.Errorf("%s: %s", c.place(pair[0]), unknown("parameter", full, names))
		}
		if _, repeated := values[name]; repeated {
			return nil, c.fail(pair[0], full, "is given twice; remove one")
		}
		c.places[full] = c.place(pair[0])
		v, err := c.value(pair[1], field.Type, field.Tag, full)
		if err != nil {
			return nil, err
		}
		values[name] = v
	}
	for _, name := range names {
		if _, given := values[name]; !given && fields[name].Tag.Get("required") != "" {
			return nil, c.fail(node, join(key, name), "is missing; add it")
		}
	}
	return values, nil
}

func (c checker) scalar(node *yaml.Node, kind reflect.Kind, tag reflect.StructTag, key string) (any, error) {
	text := node.Value
	switch kind {
	case reflect.String:
		if isNull(node) {
			text = ""
		}
		if choices := strings.Split(tag.Get("oneof"), "|"); len(choices) > 1 && !slices.Contains(choices, text) {
			return nil, c.fail(node, key, "must be one of %s, not %q; did you mean %q?",
				strings.Join(lo.Compact(choices), ", "), text, words.Nearest(text, lo.Compact(choices)))
		}
		return text, nil
	case reflect.Bool:
		var b bool
		if isNull(node) || node.Decode(&b) != nil {
			return nil, c.fail(node, key, "must be true or false, not %q", text)
		}
		return b, nil
	case reflect.Float64:
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, c.fail(node, key, "must be a number, not %q", text)
		}
		return x, c.inBounds(node, x, tag, key)
	default:
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, c.fail(node, key, "must be a whole number, not %q", text)
		}
		return n, c.inBounds(node, float64(n), tag, key)
	}
}

func (c checker) inBounds(node *yaml.Node, x float64, tag reflect.StructTag, key string) error {
	if low, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && x < low {
		return c.fail(node, key, "must be at least %s, not %s", tag.Get("min"), node.Value)
	}
	if high, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && x > high {
		return c.fail(node, key, "must be at most %s, not %s", tag.Get("max"), node.Value)
	}
	return nil
}
