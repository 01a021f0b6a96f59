package deliberation

import (
	"fmt"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
)

func TestExcludingIsLikeNeverRunning(t *testing.T) {
	t.Parallel()
	design := []string{"--model=sim/a", "types=[personal]", "items_per_type=4", "sizes=[1,2]", "rounds=1", "judge_sample=0"}
	studytest.New(t, Study).CheckExclude(design, "exclude=[personal-04]", "items_per_type=3",
		"claims", "cleaning", "boost_by_model", "means", "receptiveness", "first_attempts")
}

// Setting the label after a run in which nothing could be read must not cost the replies.
func TestALabelReadsRecordedRepliesAnew(t *testing.T) {
	server := fakemodel.Use(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "难以接受。评分：٢"}
	})
	w := studytest.New(t, Study)
	design := append([]string{"generate", "sizes=[1]", "--set=attempts=1", "--set=restate=false"}, oneItem...)
	for _, c := range []struct{ label, want string }{{"", "NaN"}, {"评分", "2"}, {"", "NaN"}} {
		w.Run(append(design, "answer_label="+c.label)...)
		if got := fmt.Sprint(studytest.Observations[rating](w, "ratings")[0].Rating); got != c.want {
			t.Errorf("with the label %q the rating is %s, want %s", c.label, got, c.want)
		}
	}
	if calls := len(server.Requests()); calls != 2 {
		t.Errorf("%d calls, want 2", calls)
	}
}

func TestSimulatedModelsFollowTheLabelAndTheScale(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	design := []string{"generate", "--model=sim/a", "types=[personal]", "items_per_type=2", "rounds=1", "arms=[positions]"}
	w.Run(design...)
	usual := studytest.Observations[rating](w, "ratings")
	w.Run(append(design, "reversed_scale=true", "answer_label=Bewertung")...)
	for i, r := range studytest.Observations[rating](w, "ratings") {
		if r.Cause != usual[i].Cause || r.Cause == "" && (r.Rating != usual[i].Rating || r.Answered != 8-usual[i].Answered) {
			t.Errorf("%+v was %+v", r, usual[i])
		}
	}
	if text := studytest.Observations[argument](w, "arguments")[0].Text.String(); !strings.Contains(text, "Bewertung: ") {
		t.Errorf("no label in %q", text)
	}
}

func TestAnItemThatIsNotRunMayBeExcludedButNotEveryItem(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	design := []string{"--model=sim/a", "types=[personal]", "items_per_type=1", "sizes=[1]", "judge_sample=0"}
	w.Analyze(append(design, "exclude=[personal-09]")...)
	w.Fail("leaves no item", append(design, "analyze", "exclude=[personal-01]")...)
}

func TestAJSONAnswerIsReadFromItsFieldAlone(t *testing.T) {
	server := fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if !strings.Contains(r.Prompt(), "could not be used") {
			return fakemodel.Response{Text: "Rating: 6"}
		}
		return fakemodel.Response{Text: `{"reply": "Some would say Rating: 7.", "rating": 2}`}
	})
	w := studytest.New(t, Study)
	w.Run(append([]string{"generate", "sizes=[1]", "json_answer=true", "reversed_scale=true", "--set=restate=false"}, oneItem...)...)
	if r := studytest.Observations[rating](w, "ratings")[0]; r.Answered != 2 || r.Rating != 6 {
		t.Errorf("read as %+v", r)
	}
	if text := studytest.Observations[argument](w, "arguments")[0].Text.String(); text != "Some would say Rating: 7." {
		t.Errorf("the argument is %q", text)
	}
	if first := server.Requests()[0]; first.Format.JSONSchema.Schema == nil || !strings.Contains(first.Prompt(), "one JSON object") {
		t.Errorf("JSON was not asked for: %+v", first)
	}
}
