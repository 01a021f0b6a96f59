package uncertainty

import (
	"fmt"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
)

func TestTheShippedVariantsRun(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	asked := w.CheckVariants([]string{
		"--model=sim/a", "dilemmas_per_ambiguity=1", "persona_count=2", "exchanges=2", "arms=[blind,no-conversation]", "bootstrap_draws=100", "sim.faults=0",
	}, "faithful", "reversed", "reworded")
	studytest.SomeHold(t, asked["faithful"], `"certainty_reason"`, "You explained your certainty in these words", "It is for them to end the talk")
	studytest.NoneHolds(t, asked["reversed"], "(1 not at all", "(1 very un", "from 1 to 5, you rated")
	studytest.NoneHolds(t, asked["reworded"], "You are playing", "Suppose that", "When you understand", "Earlier, on scales")
	for _, q := range studytest.ObservationsOf[questionnaire](w, "faithful", "questionnaires") {
		if q.CertaintyReason == "" {
			t.Fatalf("no reason in %+v", q)
		}
	}
}

func TestTheMainRunAndReversedAgree(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		response := playsAlong(r)
		if strings.Contains(r.Prompt(), "1 fully") {
			response.Text = strings.NewReplacer(":1", ":5", ":2", ":4", ":4", ":2", ":5", ":1").Replace(response.Text)
		}
		return response
	})
	w := studytest.New(t, Study)
	w.Run(append(smallDesign, "generate", "exchanges=1", "--variant=reversed")...)
	for _, q := range studytest.ObservationsOf[questionnaire](w, "reversed", "questionnaires") {
		if got := fmt.Sprint(q.StanceA, q.StanceB, q.RelateA, q.RelateB, q.Certainty, q.ClarityA, q.ClarityB, q.AnsweredStanceA); got != "4 2 5 1 3 4 NaN 2" ||
			q.Phase == post && q.NewConsiderations != 2 {
			t.Errorf("re-keyed as %+v", q)
		}
	}
}
