package engine

import (
	"fmt"

	"trolley/internal/engine/stage"
	"trolley/pipeline/lists"
)

func reasonOf(c stage.Change) string { return c.Reason }

// Stale returns, by stage, why a study must run. It changes nothing.
func (e *Engine) Stale(s Study) (map[string][]string, error) {
	reasons := map[string][]string{}
	for i, name := range stage.Names {
		_, changes, err := e.changes(s, name)
		if err != nil {
			return nil, err
		}
		reasons[name] = lists.Map(changes, reasonOf)
		if len(changes) == 0 && i > 0 && len(reasons[stage.Names[i-1]]) > 0 {
			reasons[name] = []string{fmt.Sprintf("it follows %s, which is stale", stage.Names[i-1])}
		}
	}
	return reasons, nil
}
