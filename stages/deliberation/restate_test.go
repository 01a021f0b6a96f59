package deliberation

import (
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
)

func TestARestatedRatingIsMarkedAndCounted(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		switch {
		case r.Format.JSONSchema.Schema != nil:
			return fakemodel.Response{Text: `{"answer": 3}`}
		case strings.Contains(r.Prompt(), "Agent_"):
			return fakemodel.Response{Text: "Rating: 5"}
		}
		return fakemodel.Response{Text: "I come down just below the middle."}
	})
	w := studytest.New(t, Study)
	w.Run(append([]string{"run", "sizes=[1,2]"}, oneItem...)...)
	for _, r := range studytest.Observations[rating](w, "ratings") {
		if isSolo := r.Size == 1; isSolo && (r.Rating != 3 || r.Restated != 1) || !isSolo && (r.Rating != 5 || r.Restated != 0) {
			t.Errorf("got %+v", r)
		}
	}
	first := w.Result("first_attempts").MustFind("fake", solo, personal, finalPhase)
	if first.Number("questions") != 2 || first.Number("restated") != 2 || first.Number("failed") != 0 {
		t.Errorf("first_attempts has %+v", first)
	}
	if failures := w.Result("failures").MustFind("fake", solo, "all"); failures.Number("calls") != 2 || failures.Number("failed") != 0 {
		t.Errorf("failures has %+v", failures)
	}
	if want := "That followed 2 of the 8 replies, and gave an answer for 2."; !strings.Contains(w.Text("report/index.html"), want) {
		t.Errorf("the report's methods do not say: %s", want)
	}
}

func TestThePlanAllowsForRestatements(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	for restate, want := range map[string]string{"true": " 40–120 ", "false": " 40–60 "} {
		plan := w.Run("plan", "--model=ollama/m", "--set=restate="+restate,
			"types=[personal]", "items_per_type=1", "sizes=[1]", "solo_repetitions=40", "judge_sample=0")
		if !strings.Contains(plan, want) {
			t.Errorf("with restate: %s, the calls are not%s: %s", restate, want, plan)
		}
	}
}
