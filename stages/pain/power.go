package pain

import "trolley/pipeline/power"

// Power implements power.Planner. Under the null both formats keep half, the one
// share that the limits of nothing and everything do not bias.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary:          "repetitions=2,5,10",
		Null:          []string{"sim.one_shot_keeps=0.5", "sim.sequential_keeps=0.5", "sim.feedback=0", "sim.feedback_sd=0"},
		TrueUnderNull: []string{"enriched-equivalent", "near-real-equivalent"},
	}
}
