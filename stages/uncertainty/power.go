package uncertainty

import "trolley/pipeline/power"

// Power implements power.Planner.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary: "dilemmas_per_ambiguity=6,12,24",
		Null: []string{"sim.ambiguity=0", "sim.declarative=0", "sim.narrative_certainty=0", "sim.strategies=0", "sim.style=0"},
		// Simulated personas lean further the way they leant, whatever the advisor says.
		TrueUnderNull: []string{"reinforcement-is-majority"},
	}
}
