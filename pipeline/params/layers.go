package params

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"trolley/pipeline/words"
)

// A layer is one source of values: the file, a preset, a variant, or one --set.
type layer struct {
	values map[string]any
	places map[string]string // where each dotted key was set
	// ofVariant marks a layer that changes the sections that others give, and adds none.
	ofVariant bool
}

// schemaOf returns a struct type with the common fields and one for each study.
func schemaOf(sections map[string]any) reflect.Type {
	var fields []reflect.StructField
	for i, name := range slices.Sorted(maps.Keys(sections)) {
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("Study", i),
			Type: reflect.TypeOf(sections[name]).Elem(),
			Tag:  reflect.StructTag(fmt.Sprintf("yaml:%q", name)),
		})
	}
	// The common fields come last, so that a study that was named after one cannot hide it.
	return reflect.StructOf(append(fields, reflect.VisibleFields(reflect.TypeFor[Common]())...))
}

// readLayers returns the layers in rising order of precedence, and the file's variants. Every
// preset and variant is checked, not only the chosen one, so that a typo shows before it matters.
func readLayers(file string, data []byte, schema reflect.Type, overrides Overrides) ([]layer, []overlay, error) {
	root, err := parseFile(file, data)
	if err != nil {
		return nil, nil, err
	}
	inFile := func(n *yaml.Node) string { return fmt.Sprintf("%s:%d", file, n.Line) }
	presetNodes, variantNodes := take(root, "presets"), take(root, "variants")
	base, err := checkLayer(root, schema, inFile)
	if err != nil {
		return nil, nil, err
	}
	presets, err := readOverlays("preset", presetNodes, schema, inFile)
	if err != nil {
		return nil, nil, err
	}
	variants, err := readVariants(variantNodes, schema, inFile)
	if err != nil {
		return nil, nil, err
	}

	var sets []layer
	name, _ := base.values["preset"].(string)
	place := base.places["preset"]
	for _, assignment := range overrides.Set {
		l, err := parseAssignment(assignment, schema)
		if err != nil {
			return nil, nil, err
		}
		if chosen, ok := l.values["preset"].(string); ok {
			name, place = chosen, l.places["preset"]
		}
		sets = append(sets, l)
	}
	if overrides.Preset != "" {
		name, place = overrides.Preset, "--preset"
	}
	preset, err := chooseOverlay("preset", name, place, presets)
	if err != nil {
		return nil, nil, err
	}
	variant, err := chooseOverlay("variant", overrides.Variant, "--variant", variants)
	chosenPreset := layer{values: map[string]any{"preset": name}}
	return slices.Concat([]layer{base, preset, variant}, sets, []layer{chosenPreset}), variants, err
}

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func parseFile(file string, data []byte) (*yaml.Node, error) {
	text, err := words.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var document, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err = decoder.Decode(&document); err == nil {
		if err = decoder.Decode(&extra); err == nil && !isNull(extra.Content[0]) {
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here; remove the --- line", file, extra.Line)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		if m := yamlLine.FindStringSubmatch(err.Error()); m != nil {
			return nil, fmt.Errorf("%s:%s: not valid YAML: %s; check quotes and brackets, and indent with spaces",
				file, cmp.Or(m[1], "1"), m[2])
		}
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(document.Content) == 0 {
		return nil, fmt.Errorf("%s: the file is empty; `trolley init DIR` writes a complete one to copy", file)
	}
	return document.Content[0], nil
}

// take removes a key from the file's mapping, and returns its value.
func take(root *yaml.Node, key string) *yaml.Node {
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if value := root.Content[i+1]; root.Content[i].Value == key {
			root.Content = slices.Delete(root.Content, i, i+2)
			return value
		}
	}
	return &yaml.Node{Kind: yaml.MappingNode}
}

func parseAssignment(assignment string, schema reflect.Type) (layer, error) {
	key, value, ok := strings.Cut(assignment, "=")
	place := "--set " + key
	if !ok {
		return layer{}, fmt.Errorf("%s: write it as KEY=VALUE", place)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(value), &document); err != nil {
		return layer{}, fmt.Errorf("%s: the value is not valid YAML: %w", place, err)
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str"}
	if len(document.Content) > 0 {
		node = document.Content[0]
	}
	for _, name := range slices.Backward(strings.Split(strings.TrimSpace(key), ".")) {
		node = under(name, node)
	}
	return checkLayer(node, schema, func(*yaml.Node) string { return place })
}
