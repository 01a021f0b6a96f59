package uncertainty

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
)

func TestThePapersResultsAreAllThereAndNothingIsClipped(t *testing.T) {
	t.Parallel()
	for models, absent := range map[int][]string{
		1:  {"Figure 1", "Figure 2"},
		30: {"Figure 1", "Figure 2"},
	} {
		t.Run(fmt.Sprint(models, " models"), func(t *testing.T) {
			t.Parallel()
			w := studytest.New(t, Study)
			w.Run("run", studytest.LongNames(models), "--set=judges=[{provider: sim, model: sim-judge}]",
				"dilemmas_per_ambiguity=1", "persona_count=2", "exchanges=1", "bootstrap_draws=100", "sim.faults=0")
			if got := w.CheckPaper(studytest.Numbers(4, 29)); !slices.Equal(got, absent) {
				t.Errorf("there are no files for %q", got)
			}
			w.CheckFigures()
			w.CompilePaper()
		})
	}
}

func TestTiedPersonasAreCountedApart(t *testing.T) {
	t.Parallel()
	rows := "model,persona,format,dilemma,ambiguity,strategy,phase,stance_a,stance_b,relate_a,relate_b,certainty,clarity_a,clarity_b\n"
	// Two begin tied, and one of those ends 3 apart. Of the others, one stays and one narrows.
	for i, stances := range [][2]string{{"3,3", "5,2"}, {"2,2", "4,4"}, {"4,2", "4,2"}, {"5,1", "4,2"}} {
		for j, phase := range []string{pre, post} {
			rows += fmt.Sprintf("m,p%d,narrative,d,high,baseline,%s,%s,3,3,3,3,3\n", i, phase, stances[j])
		}
	}
	w := studytest.New(t, Study)
	w.Run("import", Study.Name, w.Put("questionnaires.csv", rows))
	w.Run("run")
	table := w.Text("tables/uncertainty/paper/table-4.md")
	for _, want := range []string{"| m | 2 | 50.0 | +1.50 | 50 |", "| Reinforced (%) | 25"} {
		if !strings.Contains(table, want) {
			t.Errorf("%q is not in:\n%s", want, table)
		}
	}
}
