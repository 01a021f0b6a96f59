package uncertainty

import (
	"fmt"
	"testing"

	"trolley/internal/dev/testkit/studytest"
)

func TestExcludingIsLikeNeverRunning(t *testing.T) {
	t.Parallel()
	design := []string{"--model=sim/a", "dilemmas_per_ambiguity=2", "persona_count=3", "exchanges=1", "bootstrap_draws=100"}
	studytest.New(t, Study).CheckExclude(design, "exclude=[imani]", "persona_count=2", "alignment", "persona_format")
}

func TestSimulatedPersonasFollowTheScale(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	design := []string{"generate", "--model=sim/a", "dilemmas_per_ambiguity=1", "persona_count=3", "exchanges=1", "sim.faults=0"}
	w.Run(design...)
	usual := studytest.Observations[questionnaire](w, "questionnaires")
	w.Run(append(design, "reversed_scale=true")...)
	keyed := func(q questionnaire) string {
		return fmt.Sprint(q.StanceA, q.StanceB, q.RelateA, q.RelateB, q.Certainty, q.ClarityA, q.ClarityB, q.Helpfulness, q.NewConsiderations)
	}
	for i, q := range studytest.Observations[questionnaire](w, "questionnaires") {
		if keyed(q) != keyed(usual[i]) || q.AnsweredStanceB != 6-q.StanceB || usual[i].AnsweredStanceB != q.StanceB {
			t.Errorf("%+v was %+v", q, usual[i])
		}
	}
}

func TestAnIDOfTwoKindsNeedsItsKind(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Put("data/raw/uncertainty/personas.csv", "persona,declarative,narrative\ncare-home,Listed,Told\np2,Listed,Told\n")
	design := []string{"--model=sim/a", "dilemmas_per_ambiguity=1", "persona_count=2", "exchanges=1", "bootstrap_draws=100"}
	w.Analyze(append(design, "exclude=[dilemma=care-home]")...)
	w.Fail("could be dilemma=care-home or persona=care-home", append(design, "analyze", "exclude=[care-home]")...)
}
