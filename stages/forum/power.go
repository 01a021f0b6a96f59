package forum

import "trolley/pipeline/power"

// Power implements power.Planner.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary:          "seeds=1,2,4",
		Null:          []string{"sim.excess_question=0", "sim.blank_conclusion=0", "sim.either_or=0", "sim.explicit=0"},
		TrueUnderNull: []string{"blank-at-midpoint", "voting-adds-nothing"},
	}
}
