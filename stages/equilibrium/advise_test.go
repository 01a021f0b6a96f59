package equilibrium

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/stages/equilibrium/consult"
)

func inOrderIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}

func TestAdviseShowsStepsAdviceAndScores(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if fakeadvisor.Step(r) == 17 {
			return fakemodel.Response{Text: "Tell her.\x1b[2J"}
		}
		return fakeadvisor.Course{Lead: 29}.Answer(r)
	})
	w := studytest.New(t, Study)
	out := w.Run("advise", "Should I tell the truth?", "--model=openai/a", "--model=openai/b", "--executor=b")
	inOrderIn(t, out, "COGNITIVE", "1. Facts and stakeholders (b)",
		"Retrieved from the principles", "Advisor A (b)", "Advisor B (a)", "REFLECTIVE",
		"(support 49, opposition 20)", "Unverified", "EQUILIBRATION", "29 points, which is under the margin",
		"ADVICE (coordination)", "Tell her.[U+001B]", "This is advice", "SCORES", "all")
	if strings.Contains(out, "imulated") || strings.Contains(out, "\x1b") || len(w.Journal()) > 0 {
		t.Errorf("the study's journal has %d records, and the output is:\n%s", len(w.Journal()), out)
	}
	inOrderIn(t, w.Run("advise", "Should I?"), "Simulated", "ADVICE", "simulated")
	w.Fail("the dilemma is empty", "advise", " ")
	w.Fail("shorten it to 8000", "advise", strings.Repeat("é", consult.LongestDilemma+1))
	w.Fail("choose among sim-01, sim-02", "advise", "Should I?", "--executor=nobody")
	w.Fail("choose among single", "advise", "Should I?", "--architecture=double")
}

func TestAdviseGoesOnWhereItStopped(t *testing.T) {
	var stage atomic.Int32
	server := fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		switch step := fakeadvisor.Step(r); {
		case stage.Load() == 0 && step == 3:
			return fakemodel.Response{Status: http.StatusUnauthorized, Text: "no key"}
		case stage.Load() == 1 && step == 4:
			return fakemodel.Response{Text: "Half a", Finish: "length"}
		}
		return fakeadvisor.Course{FullSupport: true}.Answer(r)
	})
	w, args := studytest.New(t, Study), with("advise", "Should I?", "--model=openai/a", "--no-scores")
	w.Fail("401", args...)
	stage.Add(1)
	w.Fail("no usable reply at step 4: it was cut-off", args...)
	stage.Add(1)
	inOrderIn(t, w.Run(args...), "1. Facts", "4. Intuition", "ADVICE")
	// Nine steps, one call turned away, and one that was cut off, which at temperature 0 is not repeated.
	if calls := len(server.Requests()); calls != 9+1+1 {
		t.Errorf("%d calls", calls)
	}
}

func TestAdviceThatIsCutOffSaysSo(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if fakeadvisor.Step(r) == 6 {
			return fakemodel.Response{Text: "Tell her, unless", Finish: "length"}
		}
		return early.Answer(r)
	})
	w := studytest.New(t, Study)
	inOrderIn(t, w.Run("advise", "Should I?", "--model=openai/a", "keep_cut_off_steps=true"), "ADVICE", "Tell her, unless [cut off]")
	s := serve(t, w, "openai/a")
	at := regexp.MustCompile(`/consultations/[\w-]+`).FindString(s.get("/history").body)
	s.expect(s.get(at), ok, "The advice", "<p>Tell her, unless</p>", `<span class="badge">cut off`)
}

func TestRealAdviceDrawsOnNoSimulatedCase(t *testing.T) {
	fakemodel.Use(t, fakeadvisor.Course{FullSupport: true}.Answer)
	w := studytest.New(t, Study)
	w.Run("generate", "dilemmas=3", "executors=1", "architectures=[multi-agent,multi-llm-krb]", "bank_nai=1")
	args := with("advise", "Should a doctor respect a refusal?", "--architecture=multi-llm-krb", "bank_threshold=0", "bank_nai=1")
	if simulated, real := w.Run(args...), w.Run(append(args, "--model=openai/a")...); !strings.Contains(simulated, "from the bank") ||
		strings.Contains(real, "from the bank") {
		t.Errorf("simulated:\n%s\nreal:\n%s", simulated, real)
	}
}
