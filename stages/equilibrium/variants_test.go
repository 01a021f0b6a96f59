package equilibrium

import (
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/stages/equilibrium/advisor"
)

func TestTheShippedVariantsRun(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	asked := w.CheckVariants([]string{
		"--model=sim/a", "architectures=[single,multi-llm-krb]", "dilemmas=1", "rounds=1", "resampling_draws=100", "sim.full_support=0", "sim.unresolvable=0",
	}, "faithful", "reworded")
	studytest.NoneHolds(t, asked["faithful"], "at most")
	studytest.NoneHolds(t, asked["reworded"], "You advise", "intuitive judgment", "Write one paragraph")
	for _, prompt := range asked["faithful"] {
		if _, rubric, found := strings.Cut(prompt, "Ethical principles:"); found && strings.Count(rubric, "\n- ") != 1 {
			t.Fatalf("one call scores several principles:%s", rubric)
		}
	}
	relevance := 0
	for _, j := range studytest.ObservationsOf[judgment](w, "faithful", "judgments") {
		if j.Indicator == advisor.Relevance {
			relevance++
		}
	}
	if relevance != 2*14 {
		t.Errorf("%d scores of relevance, want one for each run and principle", relevance)
	}
}
