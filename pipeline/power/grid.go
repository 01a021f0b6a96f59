package power

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"trolley/pipeline/lists"
)

// A Grid is every combination of the values of some parameters.
type Grid struct {
	Keys   []string
	Points [][]string // a value for each key
}

// ParseGrid reads axes of the form KEY=VALUE,VALUE…, whose values are YAML. A key
// may start with the study's name.
func ParseGrid(study string, axes []string) (Grid, error) {
	var grid Grid
	var valuesByKey [][]string
	for _, axis := range axes {
		key, list, _ := strings.Cut(axis, "=")
		key = strings.TrimPrefix(strings.TrimSpace(key), study+".")
		var nodes []yaml.Node
		if err := yaml.Unmarshal([]byte("["+list+"]"), &nodes); err != nil || len(nodes) == 0 || key == "" {
			return grid, fmt.Errorf("--vary %s: write it as KEY=VALUE,VALUE…, such as repetitions=5,10,20", axis)
		}
		if slices.Contains(grid.Keys, key) {
			return grid, fmt.Errorf("--vary %s is given twice; list all its values in one", key)
		}
		var values []string
		for _, node := range nodes {
			value, err := yaml.Marshal(&node)
			if err != nil {
				return grid, fmt.Errorf("--vary %s: %w", axis, err)
			}
			values = append(values, strings.TrimSpace(string(value)))
		}
		grid.Keys = append(grid.Keys, key)
		valuesByKey = append(valuesByKey, values)
	}
	grid.Points = lists.Product(valuesByKey)
	return grid, nil
}

// Settings returns a point as KEY=VALUE.
func (g Grid) Settings(point int) []string {
	settings := make([]string, len(g.Keys))
	for i, key := range g.Keys {
		settings[i] = key + "=" + g.Points[point][i]
	}
	return settings
}
