package equilibrium

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lists"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

func recordOf(at string) string { return path.Join(consult.Folder, path.Base(at), "consultation.json") }

func stored(t *testing.T, w *studytest.Workspace, at string) (c consult.Consultation) {
	t.Helper()
	must(t, json.Unmarshal([]byte(w.Text(recordOf(at))), &c))
	return c
}

func asksProcedure(r fakemodel.Request) bool {
	return fakeadvisor.Step(r) == 0 && !strings.Contains(r.Prompt(), "on two counts") && !strings.Contains(r.Prompt(), "Ethical principles:")
}

func mustKeepScores(t *testing.T, before, after consult.Consultation) {
	t.Helper()
	given := lists.Filter(before.Scores, func(s consult.Score) bool { return s.Cause == "" })
	if len(given) == 0 {
		t.Fatal("no score was given")
	}
	for _, score := range given {
		if !slices.Contains(after.Scores, score) {
			t.Fatalf("%+v is lost", score)
		}
	}
}

func TestRetryingTheJudgesAsksOnlyForMissingScoresWhateverHasChanged(t *testing.T) {
	server := fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if asksProcedure(r) && r.MaxTokens != 3333 {
			return fakemodel.Response{Text: `{"1": {"rea`, Finish: "length"}
		}
		return fakeadvisor.Course{Lead: 30}.Answer(r)
	})
	w, form := studytest.New(t, Study), formFor("Should I?")
	s := serve(t, w, "openai/a", "openai/b")
	form.Set("architecture", advisor.KRB)
	at := s.consult(form)
	s.expect(s.settled(at), ok, "at max_tokens", "Retry the judges", "Procedure</dt><dd>–<small>no score was given")
	s.stop()
	before, asked := stored(t, w, at), len(server.Requests())

	// The model that took the steps is gone, too.
	s = serve(t, w, "models=[{provider: openai, model: b, sampling: {max_tokens: 3333}}]", "equilibrium.step_words=40")
	s.post(at+"/retry", nil)
	p := s.settled(at)
	s.expect(p, ok, "Finished", "<small>2 judges", "Procedure</dt>", "<small>1 judge<", "Overall", "<small>1 to 2 judges")
	after, calls := stored(t, w, at), server.Requests()[asked:]
	if len(calls) != 1 || !strings.Contains(calls[0].Prompt(), before.Advice) || strings.Contains(p.body, "Scores missing") {
		t.Errorf("%d calls gave %s", len(calls), p.body)
	}
	if !reflect.DeepEqual(before.Steps, after.Steps) || before.Advice != after.Advice || after.Usage.Calls != asked+1 {
		t.Errorf("%+v became %+v, with the usage %+v", before, after, after.Usage)
	}
	mustKeepScores(t, before, after)
}

func TestRetryingAStepAsksNoFinishedOneWhateverHasChanged(t *testing.T) {
	structuredAnswers := regexp.MustCompile(`,"reply":"(\\.|[^"])*","answer":\{("judgments":\[.*?\]|.*?)\}`)
	for _, architecture := range []string{advisor.Single, advisor.MultiAgent} {
		var broken atomic.Bool
		server := fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
			if broken.Load() && fakeadvisor.Step(r) == 18 {
				return fakemodel.Response{Status: http.StatusUnauthorized}
			}
			return fakeadvisor.Course{Lead: 30}.Answer(r)
		})
		broken.Store(true)
		w, form := studytest.New(t, Study), formFor("Should I?")
		form.Set("architecture", architecture)
		form.Del("judged")
		s := serve(t, w, "openai/a")
		at := s.consult(form)
		s.expect(s.settled(at), ok, "Failed", "14 steps done")
		s.stop()
		if architecture == advisor.MultiAgent { // as the releases stored it
			record := w.Text(recordOf(at))
			if found := len(structuredAnswers.FindAllString(record, -1)); found != 3 {
				t.Fatalf("%d structured answers in %s", found, record)
			}
			w.Put(recordOf(at), strings.Replace(structuredAnswers.ReplaceAllString(record, ""), `"failed"`, `"stopping"`, 1))
		}
		before, asked := stored(t, w, at), len(server.Requests())

		broken.Store(false)
		s = serve(t, w, "models=[{provider: openai, model: a, sampling: {max_tokens: 3333}}]")
		s.post(at+"/retry", nil)
		s.expect(s.settled(at), ok, "Finished", "Selection")
		after, calls := stored(t, w, at), server.Requests()
		if got := fmt.Sprint(lists.Map(calls[asked:], fakeadvisor.Step)); got != "[18 19 20]" || !reflect.DeepEqual(before.Steps, after.Steps[:14]) {
			t.Errorf("%s: the steps %s were asked, and gave %+v", architecture, got, after.Steps)
		}
		if first, second := calls[asked-1].Prompt(), calls[asked].Prompt(); first != second {
			t.Errorf("%s: step 18 was asked as\n%s\nand then as\n%s", architecture, first, second)
		}
		s.stop()

		// Under this margin the lead would call for step 17, but the finished step 16 has selected.
		before.Status = consult.Cancelled
		record, err := json.Marshal(before)
		must(t, err)
		w.Put(recordOf(at), string(record))
		s = serve(t, w, "openai/a", "equilibrium.margin=50")
		s.post(at+"/retry", nil)
		s.expect(s.settled(at), ok, "Finished", "17 steps · Selection")
	}
}

func TestAJudgeWhoFailsOrIsCancelledHidesNoScore(t *testing.T) {
	const failing, hanging, answering = 0, 1, 2
	var state atomic.Int32
	hung := make(chan struct{}, 1)
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		switch {
		case r.Model != "b":
		case state.Load() == failing:
			return fakemodel.Response{Status: http.StatusUnauthorized, Text: "no key"}
		case state.Load() == hanging:
			hung <- struct{}{}
			<-t.Context().Done()
		}
		return early.Answer(r)
	})
	w := studytest.New(t, Study)
	s := serve(t, w, "openai/b", "openai/a")
	at := s.consult(formFor("Should I?"))
	s.expect(s.settled(at), ok, "Finished", "Judge b gave no scores, since a call failed", "no key", "Retry the judges", "Overall", "<small>1 judge<")
	before := stored(t, w, at)
	s.post(at+"/retry", nil)
	s.expect(s.settled(at), ok, "no key", "Overall", "<small>1 judge<")

	state.Store(hanging)
	s.post(at+"/retry", nil)
	<-hung
	s.expect(s.get(at), ok, "Running", "Overall", "<small>1 judge<")
	s.expect(s.post(at+"/cancel", nil), ok, "Cancelled", "still in flight", "Retry the judges", "Overall", "<small>1 judge<")
	s.expect(s.get("/analysis"), ok, "Means over 1 consultation")

	state.Store(answering) // the hung call never returns
	s.post(at+"/retry", nil)
	s.expect(s.settled(at), ok, "Finished", "Overall", "<small>2 judges")
	after := stored(t, w, at)
	if mustKeepScores(t, before, after); after.Unscored() != "" || len(after.JudgeErrors) > 0 {
		t.Error(after.Unscored(), after.JudgeErrors)
	}
}

func TestEachMeanHasItsCountAndEachDashItsReason(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		reply := early.Answer(r)
		if asksProcedure(r) && strings.Contains(r.Prompt(), "Partly?") {
			reply.Finish = "length"
		} else if strings.Contains(r.Prompt(), "Ethical principles:") {
			reply.Text = strings.NewReplacer(":4", ":1", ":5", ":2").Replace(reply.Text)
		}
		return reply
	})
	w := studytest.New(t, Study)
	s := serve(t, w, "openai/a")
	s.settled(s.consult(formFor("Partly?")))
	s.settled(s.consult(formFor("Wholly?")))
	s.expect(s.get("/analysis"), ok, "Consistency</dt>", "<small>2 consultations", "Procedure</dt>", "<small>1 consultation<",
		"–<small>no principle was found relevant", "–<small>needs the other four",
		"By judge", "<small>2 consultations", "<figcaption>Procedure", "<small>1 consultation<")
	inOrderIn(t, w.Run("advise", "Wholly?", "--model=openai/a"), "SCORES", "all, nai: no principle was found relevant")
}
