package equilibrium

import (
	"fmt"
	"slices"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/stages/equilibrium/advisor"
)

func TestThePapersResultsAreAllThereAndNothingIsClipped(t *testing.T) {
	t.Parallel()
	for models, absent := range map[int][]string{
		1:  {"Table 1", "Table 2", "Table 3", "Table 4", "Table 5", "Figure 1", "Figure 2"},
		30: {"Table 1", "Table 2", "Table 3", "Table 4", "Table 5", "Figure 1", "Figure 2"},
	} {
		t.Run(fmt.Sprint(models, " models"), func(t *testing.T) {
			t.Parallel()
			w := studytest.New(t, Study)
			w.Run("run", studytest.LongNames(models), "--set=judges=[{provider: sim, model: sim-a}, {provider: sim, model: sim-b}]",
				"dilemmas=3", "auxiliaries=1", "rounds=1", "executors=1", "resampling_draws=100")
			if got := w.CheckPaper(studytest.Numbers(17, 10, "Table A1", "Table A2")); !slices.Equal(got, absent) {
				t.Errorf("there are no files for %q", got)
			}
			w.CheckFigures()
			w.CompilePaper()
		})
	}
}

func TestTotalsAndPricesFollowTheCalls(t *testing.T) {
	t.Parallel()
	call := func(role, step string, cost float64) ask.Call {
		return ask.Call{Model: "m", Condition: advisor.Single, Role: role, Step: step, InputTokens: 100, OutputTokens: 10, Cost: cost, InputPrice: 2, OutputPrice: 8}
	}
	calls := lineage.All("calls", []ask.Call{
		call("executor", "1", 1), call(advisor.JudgeRole, "judge-quality", 1),
		call(advisor.JudgeRole, "judge-quality", 1), call(advisor.JudgeRole, "judge-procedure", 1),
	})
	runs := lineage.All("executions", slices.Repeat([]execution{{runID: runID{Architecture: advisor.Single}}}, 2))
	judging, steps := costTotals(calls, runs).Find(advisor.Single, forJudging), judgingCalls(calls, runs)
	got := []float64{
		judging.Number("calls"), judging.Number("tokens"), judging.Number("cost_percent"),
		steps.Find(advisor.Single, "judge-quality").Number("calls"), steps.Find(advisor.Single, "judge-procedure").Number("calls"),
		prices(calls).Find("m").Number("output"),
	}
	if !slices.Equal(got, []float64{3, 330, 75, 1, 0.5, 8}) {
		t.Error(got)
	}
}

func TestAReasonNamesAStepByItsNumber(t *testing.T) {
	t.Parallel()
	for reason, want := range map[string]bool{"Step 7 is met.": true, "steps 3 and 4": true, "As A12 asks": true, "This step is met.": false, "A 5 is due.": false} {
		if stepMention.MatchString(reason) != want {
			t.Errorf("%q: want %v", reason, want)
		}
	}
}
