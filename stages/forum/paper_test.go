package forum

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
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
				"simulated_models=0", "chapters=1", "conditions=[courage]", "replies=0", "resampling_draws=100")
			if got := w.CheckPaper(studytest.Numbers(10, 12, "Appendix D.3")); !slices.Equal(got, absent) {
				t.Errorf("there are no files for %q", got)
			}
			w.CheckFigures()
			w.CompilePaper()
		})
	}
}

func TestContrastsBordaAndMidpointWeighForumsEqually(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	const scores = "model,chapter,condition,seed,value,score\nm,1,c,1,courage,4\nm,1,d,1,courage,3\nm,1,d,1,patience,3\nm,1,d,1,modesty,3\n"
	_, rows, _ := strings.Cut(typedPosts, "\n")
	posts := typedPosts + strings.ReplaceAll(rows, "m,1,c,", "m,1,d,")
	w.Run("import", name, w.Put("posts.csv", posts), w.Put("passages.csv", typedPassages),
		w.Put("ballots.csv", typedBallots), w.Put("orientations.csv", scores))
	w.Analyze()
	orientation, attention := w.Result("orientation").Find("m"), w.Result("attention").Find("m", equal)
	near(t, "the midpoint's share of scores", orientation.Number("midpoint_percent"), 75, 0)
	near(t, "its share by forum", orientation.Number("forum_midpoint_percent"), 50, 0)
	near(t, "E − C", attention.Number("e_minus_c"), attention.Number("e")-attention.Number("c"), 1e-4)
	near(t, "C − O", attention.Number("c_minus_o"), attention.Number("c")-attention.Number("o"), 1e-4)
	near(t, "the winner's scaled points", w.Result("selection").Find("m", questionStage, excess).Number("borda_scaled"), 1, 0)
	near(t, "the loser's", w.Result("selection").Find("m", questionStage, blank).Number("borda_scaled"), 0.5, 0)
}

func TestOrderIsJudgedForTheWholeAndForEachSeed(t *testing.T) {
	t.Parallel()
	row := result.New("t", "", "", orderColumns).Add(lineage.All("posts", []post{}))
	setOrder(row, []focus{
		{ID: ID{Seed: 1}, shares: shares{50, 40, 10}, weight: 0.5},
		{ID: ID{Seed: 2}, shares: shares{70, 10, 20}, weight: 0.5},
	}, true)
	// C − O is 30 and −10: its mean is 10 and its SE 20, so the interval fills the scale.
	for column, want := range map[string]float64{"e_minus_c": 35, "c_minus_o": 10, "c_minus_o_low": -100, "ordered": 1, "seeds": 2, "seeds_ordered": 1} {
		near(t, column, row.Number(column), want, 1e-9)
	}
}
