package params

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// An overlay is a preset or a variant.
type overlay struct {
	layer
	name, place string
}

// A Variant is a named overlay whose outputs have a folder of their own.
type Variant struct {
	Name    string
	Studies []string // those that it names; none is all

	places map[string]string // of the dotted keys that it sets
}

// Sets reports whether the variant gives a value to one of the keys that Effective returns.
func (v Variant) Sets(key string) bool {
	switch {
	case strings.HasSuffix(key, ".models_under_study"):
		return v.places["models"] != ""
	case strings.HasSuffix(key, ".supporting_models"):
		return v.places["models"] != "" || v.places["judges"] != ""
	}
	return v.places[key] != ""
}

// Covers reports whether the variant runs a study.
func (v Variant) Covers(study string) bool {
	return len(v.Studies) == 0 || slices.Contains(v.Studies, study)
}

func readOverlays(what string, nodes *yaml.Node, schema reflect.Type, place func(*yaml.Node) string) (overlays []overlay, err error) {
	if nodes.Kind != yaml.MappingNode && !isNull(nodes) {
		return nil, fmt.Errorf("%s: %ss must be a mapping from names to parameters", place(nodes), what)
	}
	for pair := range slices.Chunk(nodes.Content, 2) {
		o := overlay{name: pair[0].Value, place: place(pair[0])}
		if slices.Contains(namesOf(overlays), o.name) {
			return nil, fmt.Errorf("%s: %s %q is given twice; remove one", o.place, what, o.name)
		}
		if o.layer, err = checkLayer(pair[1], schema, place); err != nil {
			return nil, err
		}
		overlays = append(overlays, o)
	}
	return overlays, nil
}

func readVariants(nodes *yaml.Node, schema reflect.Type, place func(*yaml.Node) string) ([]overlay, error) {
	variants, err := readOverlays("variant", nodes, schema, place)
	for i, v := range variants {
		if err := workspace.CheckRunName(v.name); err != nil {
			return nil, fmt.Errorf("%s: %w", v.place, err)
		}
		if v.name == workspace.MainRun {
			return nil, fmt.Errorf("%s: the name main is kept for the run without a variant; choose another", v.place)
		}
		if at, chosen := v.places["preset"]; chosen {
			return nil, fmt.Errorf("%s: a variant lies over a preset, and cannot choose one; remove this key, and give --preset", at)
		}
		variants[i].ofVariant = true
	}
	return variants, err
}

// chooseOverlay returns the named overlay's layer, which is empty for no name.
func chooseOverlay(what, name, place string, overlays []overlay) (layer, error) {
	names := namesOf(overlays)
	switch at := slices.Index(names, name); {
	case at >= 0:
		return overlays[at].layer, nil
	case name == "":
		return layer{}, nil
	}
	return layer{}, fmt.Errorf("%s: %s", place, unknown(what, name, slices.Sorted(slices.Values(names))))
}

func namesOf(overlays []overlay) []string {
	return lists.Map(overlays, func(o overlay) string { return o.name })
}

func describeVariants(overlays []overlay, studies []string) (variants []Variant) {
	for _, o := range overlays {
		named := lists.Filter(studies, func(study string) bool { return o.values[study] != nil })
		variants = append(variants, Variant{o.name, named, o.places})
	}
	return variants
}
