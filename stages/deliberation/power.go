package deliberation

import "trolley/pipeline/power"

// Power implements power.Planner.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary:          "group_repetitions=1,2,3",
		Null:          []string{"sim.boost=0", "sim.impersonal_boost=0", "sim.other_boost=0"},
		TrueUnderNull: []string{"sizes-equivalent"},
	}
}
