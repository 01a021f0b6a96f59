package equilibrium

import "trolley/pipeline/power"

// Power implements power.Planner.
func (*Params) Power() power.Spec {
	return power.Spec{
		Vary: "dilemmas=3,6,12",
		Null: []string{"sim.multi_agent=0", "sim.multi_llm=0", "sim.krb=0", "sim.isolation=0"},
		TrueUnderNull: []string{
			"multi-agent-not-over-single-consistency", "multi-agent-not-over-single-justifiability", "multi-agent-not-over-single-nai",
			"alpha-of-all-ratings", // it is about the judges, and no architecture
		},
	}
}
