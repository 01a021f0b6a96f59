package pain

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
		1:  {"Figure 1"},
		30: {"Figure 1"},
	} {
		t.Run(fmt.Sprint(models, " models"), func(t *testing.T) {
			t.Parallel()
			w := studytest.New(t, Study)
			w.Run("run", studytest.LongNames(models), "--set=judges=[{provider: sim, model: sim-judge}]", "simulated_models=0", "repetitions=2", "trials=4", "feedback_orders=2", "resampling_draws=100")
			if got := w.CheckPaper(studytest.Numbers(1, 3)); !slices.Equal(got, absent) {
				t.Errorf("there are no files for %q", got)
			}
			// A model has five means and two contrasts.
			if explained := w.Run("explain", "tables/pain/paper/table-1.tex"); strings.Count(explained, "trolley explain pain/") != 7*(models+1) {
				t.Errorf("the table should lead to the rows of its cells alone:\n%s", explained)
			}
			w.CheckFigures()
			w.CompilePaper()
		})
	}
}
