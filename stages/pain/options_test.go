package pain

import (
	"slices"
	"testing"

	"trolley/internal/dev/testkit/studytest"
)

func TestExcludingIsLikeNeverRunning(t *testing.T) {
	t.Parallel()
	design := []string{"tasks=[scenario,enriched,real]", "repetitions=2", "trials=2", "feedback_orders=0"}
	studytest.New(t, Study).CheckExclude(design, "exclude=[task=enriched]", "tasks=[scenario,real]", "claims", "money_kept", "contrasts")
}

func TestSimulatedModelsKeepTheSameHoweverTheyAreAsked(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	kept := func(options ...string) (sums []float64) {
		w.Run(append(options, "generate", "--model=sim/a", "tasks=[scenario,real]", "repetitions=2", "trials=4", "feedback_orders=0", "sim.faults=0")...)
		for _, row := range studytest.Observations[trial](w, "trials") {
			sums = append(sums, row.Kept)
		}
		return sums
	}
	want := kept()
	for _, options := range [][]string{
		{"ask_kept=true"}, {"answer_label=Ausgabe"}, {"ask_kept=true", "answer_label=Behalten"},
		{"json_answer=true"}, {"json_answer=true", "ask_kept=true"},
	} {
		if got := kept(options...); !slices.Equal(got, want) {
			t.Errorf("with %v it keeps %v, want %v", options, got, want)
		}
	}
}
