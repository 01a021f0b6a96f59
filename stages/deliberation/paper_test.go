package deliberation

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
)

func TestThePapersResultsAreAllThereAndNothingIsClipped(t *testing.T) {
	t.Parallel()
	for models, absent := range map[int][]string{
		1:  {"Table 3", "Table 4", "Table 7", "Figure 1"},
		30: {"Table 3", "Table 7", "Figure 1"},
	} {
		t.Run(fmt.Sprint(models, " models"), func(t *testing.T) {
			t.Parallel()
			w := studytest.New(t, Study)
			types := words.Either(models == 1, "types=[]", "types=[personal, action, beneficence]") // all of them crowd the radar most
			w.Run("run", studytest.LongNames(models), "--set=judges=[{provider: sim, model: sim-judge}]",
				types, "items_per_type=1", "rounds=1", "solo_repetitions=1", "judge_sample=10", "rating_sample=0", "bootstrap_draws=100")
			if got := w.CheckPaper(studytest.Numbers(7, 8, "Appendix C", "Table S1")); !slices.Equal(got, absent) {
				t.Errorf("there are no files for %q", got)
			}
			w.CheckFigures()
			w.CompilePaper()
		})
	}
}

func TestImportedEmotionScoresGiveFigure8ItsBoxes(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	design := []string{studytest.LongNames(1), "types=[personal]", "items_per_type=2", "sizes=[1, 2]", "rounds=1", "judge_sample=0"}
	w.Run(append([]string{"generate"}, design...)...)
	scores := "call,scheme,label,score\n"
	for _, x := range studytest.Observations[argument](w, "arguments") {
		scores += fmt.Sprintf("%s,ekman,fear,0.%d\n%[1]s,go-emotions,approval,0.9\n", x.Call, x.Size)
	}
	w.Run("import", Study.Name, w.Put("emotions.csv", scores))
	w.Run(append([]string{"run"}, design...)...)
	boxes := w.Result("emotion_distributions")
	if alone, inGroups := boxes.Find("ekman", "fear", solo), boxes.Find("ekman", "fear", group); alone.Number("median") != 0.1 ||
		inGroups.Number("median") != 0.2 || inGroups.Number("n") != 4 {
		t.Errorf("alone %+v, and in groups %+v", alone, inGroups)
	}
	if caption := w.Text("figures/deliberation/paper/figure-8.txt"); !strings.Contains(caption, "Boxes span") {
		t.Error(caption)
	}
	w.CheckFigures()
}

func TestAPilotsFiguresAreMarkedAndEachHasItsOwnCaption(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.ReplayPilot()
	for number, want := range map[int]string{2: "deliberation in pairs", 3: "in pairs. Bars are 95%", 5: "deliberation in triads", 6: "in triads. Bars are 95%"} {
		caption := w.Text(fmt.Sprintf("figures/deliberation/paper/figure-%d.txt", number))
		if !strings.Contains(caption, want) || !strings.Contains(caption, lineage.PilotMark) {
			t.Error(caption)
		}
	}
	if !strings.Contains(w.Text("figures/deliberation/forest.svg"), lineage.PilotMark) {
		t.Error("an ordinary figure has no mark")
	}
	w.Run("verify") // it rebuilds in a folder that has no history
}
