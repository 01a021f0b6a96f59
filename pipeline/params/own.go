package params

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A selfContained section has a file of its own, which lies under params.yaml.
// A mistake in such a section stops only its own study; see Fault.
type selfContained interface {
	OwnFile() (name string, data []byte, err error)
}

// Fault returns what is wrong with a study that has a file of its own, or nil. Such a study has no Section.
func (p *Params) Fault(study string) error { return p.faults[study] }

// readOwnFiles returns a layer for each section that has a sound file of its own.
func (p *Params) readOwnFiles(sections map[string]any) (layers []layer) {
	for _, study := range slices.Sorted(maps.Keys(sections)) {
		section, ok := sections[study].(selfContained)
		if !ok || p.recorded || p.today != nil {
			continue
		}
		file, data, err := section.OwnFile()
		p.ownFiles[study] = file
		var own layer
		if err == nil {
			own, err = readOwnFile(file, data, study, section)
		}
		if err != nil {
			p.faults[study] = err
		} else {
			layers = append(layers, own)
		}
	}
	return layers
}

func readOwnFile(file string, data []byte, study string, section any) (layer, error) {
	root, err := parseFile(file, data)
	if err != nil {
		return layer{}, err
	}
	inFile := func(n *yaml.Node) string { return fmt.Sprintf("%s:%d", file, max(1, n.Line)) }
	return checkLayer(under(study, root), schemaOf(map[string]any{study: section}), inFile)
}

// under returns the mapping that has just this key and value.
func under(key string, value *yaml.Node) *yaml.Node {
	name := &yaml.Node{Kind: yaml.ScalarNode, Value: key, Line: value.Line}
	return &yaml.Node{Kind: yaml.MappingNode, Line: value.Line, Content: []*yaml.Node{name, value}}
}

// placeAbove locates a key that was not given, by the nearest one that holds it.
func (p *Params) placeAbove(study, key string) string {
	for strings.Contains(key, ".") {
		if place, ok := p.places[key]; ok {
			return place
		}
		key = key[:strings.LastIndexByte(key, '.')]
	}
	return p.ownFiles[study]
}
