package params

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"
)

// FromRecorded undoes Effective for one study, from the keys that its stages
// read. The result is offline, since it has no addresses.
func FromRecorded(study string, section any, recorded map[string]json.RawMessage) (*Params, error) {
	recorded = maps.Clone(recorded)
	take := func(key string) json.RawMessage {
		defer delete(recorded, key)
		return recorded[key]
	}
	named, models, judges := take("models_named"), take(study+".models_under_study"), take(study+".supporting_models")
	// A study of imported tables has no models, and the parameters need one.
	root := map[string]any{study: map[string]any{}, "offline": true, "models": json.RawMessage(cmp.Or(string(models), `[{"provider": "sim", "model": "none"}]`))}
	if judges != nil {
		root["judges"] = judges
	}
	for key, value := range recorded {
		if string(value) == "null" {
			continue
		}
		names, node := strings.Split(key, "."), root
		for _, name := range names[:len(names)-1] {
			child, ok := node[name].(map[string]any)
			if !ok {
				child = map[string]any{}
				node[name] = child
			}
			node = child
		}
		node[names[len(names)-1]] = value
	}
	text, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	p, err := Load("the recorded parameters", text, map[string]any{study: section}, Overrides{})
	if err == nil {
		p.ModelsNamed = string(named) == "true"
	}
	return p, err
}
