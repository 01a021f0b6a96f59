package equilibrium

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/office"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/stages/equilibrium/advisor"
)

var oneRun = []string{"dilemmas=1", "rounds=1", "executors=1"}

func command(name string, lists ...[]string) []string {
	return append([]string{name}, slices.Concat(lists...)...)
}

func with(args ...string) []string { return args }

func TestTheFourPathsAndBothSidesOfTheMargin(t *testing.T) {
	const reflective = "1 2 3 4 5 7 8 9 11 12 13 14 15 16 "
	for _, c := range []struct {
		course          fakeadvisor.Course
		path, steps, by string
	}{
		{fakeadvisor.Course{FullSupport: true}, advisor.EarlyEquilibrium, "1 2 3 4 5 6 18 19 20", "step-06"},
		{fakeadvisor.Course{Unresolvable: true}, advisor.Impasse, "1 2 3 4 5 7 8 10", "step-10"},
		{fakeadvisor.Course{Lead: 30}, advisor.Selection, reflective + "18 19 20", "step-16"},
		{fakeadvisor.Course{Lead: 29}, advisor.Coordination, reflective + "17 18 19 20", "step-17"},
	} {
		fakemodel.Use(t, c.course.Answer)
		w := studytest.New(t, Study)
		w.Run(command("generate", oneRun, with("--model=openai/a"))...)
		executions := studytest.Observations[execution](w, "executions")
		judgments, records := studytest.Observations[judgment](w, "judgments"), w.Journal()
		if len(executions) != 4 {
			t.Fatalf("%d runs", len(executions))
		}
		for _, e := range executions {
			var scored []string
			for _, j := range judgments {
				if j.runID == e.runID && j.Indicator == advisor.Procedure {
					scored = append(scored, j.Item)
				}
			}
			decided := slices.ContainsFunc(records, func(r journal.Record) bool { return r.Step == c.by && r.Reply.Text == e.Advice.String() })
			if e.Path != c.path || e.Steps != c.steps || strings.Join(scored, " ") != c.steps || !decided {
				t.Errorf("%+v gave %+v, with the steps %v scored", c.course, e, scored)
			}
		}
	}
}

func TestAuxiliariesAnswerIndependentlyAndOnlyAtTheFiveSteps(t *testing.T) {
	fakemodel.Use(t, fakeadvisor.Course{}.Answer)
	w := studytest.New(t, Study)
	w.Run(command("generate", oneRun, with("--model=openai/a", "--model=openai/b", "--model=openai/c"))...)
	records := slices.DeleteFunc(w.Journal(), func(r journal.Record) bool { return !strings.HasPrefix(r.Step, "step-") })
	var heard []string
	for _, r := range records {
		architecture, prompt := r.At["architecture"], studytest.Prompt(r)
		if r.Request.Model != "a" {
			heard = append(heard, architecture+" "+r.Step+" "+r.Request.Model)
		}
		ensemble := slices.Contains([]string{"step-03", "step-11", "step-12", "step-13", "step-18"}, r.Step)
		if strings.Contains(prompt, "Reference material") != (ensemble && architecture == advisor.KRB) ||
			*r.Request.Sampling.Temperature != 0 {
			t.Errorf("%v at %s was sent %+v", r.At, r.Step, r.Request)
		}
		if len(r.Request.Messages) > 2 != (architecture == advisor.Single && r.Step != "step-01") {
			t.Errorf("%s has %d messages at %s", architecture, len(r.Request.Messages), r.Step)
		}
		for _, other := range records {
			sameRun := other.At["architecture"] == architecture
			want := sameRun && other.Step < r.Step // the run's own earlier steps, and nothing else
			if other.At["seat"] != "" {
				want = sameRun && other.Step == r.Step && r.At["seat"] == "" // a voice reaches only its synthesis
			}
			if strings.HasPrefix(other.Reply.Text, "Thought") && strings.Contains(prompt, other.Reply.Text) != want {
				t.Errorf("%s at %v should see %s at %v: %v", r.Step, r.At, other.Step, other.At, want)
			}
		}
	}
	var want []string
	for _, architecture := range []string{advisor.MultiLLM, advisor.KRB} {
		for _, step := range []int{3, 11, 12, 13, 18} {
			want = append(want, fmt.Sprintf("%s step-%02d b", architecture, step), fmt.Sprintf("%s step-%02d c", architecture, step))
		}
	}
	if !slices.Equal(heard, want) {
		t.Errorf("the other models answered at %q", heard)
	}
}

func TestJudgingRepeatsNoAdvice(t *testing.T) {
	server := fakemodel.Use(t, fakeadvisor.Course{FullSupport: true}.Answer)
	w := studytest.New(t, Study)
	design := with("dilemmas=2", "rounds=2", "executors=1", "bank_threshold=0", "--model=openai/a", "--model=openai/b")
	w.Run(command("generate", design)...)
	if !slices.ContainsFunc(server.Requests(), func(r fakemodel.Request) bool { return strings.Contains(r.Prompt(), "An earlier case") }) {
		t.Fatal("the bank gave nothing, so its judges are not put to the test")
	}
	// Of 16 runs with 9 steps, 12 are judged step by step; the bundle of single is a call of its own.
	for _, c := range []struct {
		change string
		calls  int
	}{{"--judge=openai/new", 16 * 4}, {"regimes=[paper]", 2 * (12*9 + 4)}, {"regimes=[uniform,paper]", 0}} {
		before := len(server.Requests())
		w.Run(command("generate", design, with(c.change))...)
		made := server.Requests()[before:]
		if len(made) != c.calls || slices.ContainsFunc(made, func(r fakemodel.Request) bool { return fakeadvisor.Step(r) != 0 }) {
			t.Errorf("%s made %d calls, want %d to judges only", c.change, len(made), c.calls)
		}
	}
}

func TestWhatJudgesSeeUnderEachRegime(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if fakeadvisor.Step(r) == 1 {
			return fakemodel.Response{Text: strings.Repeat("é", 400) + "Ω"}
		}
		return fakeadvisor.Course{Unresolvable: true}.Answer(r)
	})
	w := studytest.New(t, Study)
	w.Run(command("generate", oneRun, with("--model=openai/a", "regimes=[uniform,paper]", "architectures=[single,multi-agent]"))...)
	seen := map[string]int{}
	for _, r := range w.Journal() {
		if prompt := studytest.Prompt(r); r.Step == "judge-procedure" {
			seen[fmt.Sprint(r.At["regime"], " ", r.At["architecture"], " ", strings.Count(prompt, " asked: "),
				" ", strings.Count(prompt, "éé"), " ", strings.Contains(prompt, "Ω"))]++
		}
	}
	want := map[string]int{
		"uniform single 8 200 true": 1, "uniform multi-agent 8 200 true": 1,
		"paper single 8 200 false": 1, "paper multi-agent 1 200 true": 1, "paper multi-agent 1 0 false": 7,
	}
	if fmt.Sprint(seen) != fmt.Sprint(want) {
		t.Errorf("got %v", seen)
	}
}

// bankHits returns the runs that each run retrieved.
func bankHits(w *studytest.Workspace) map[runID][]advisor.Case {
	hits, cases := map[runID][]advisor.Case{}, studytest.Observations[advisor.Case](w, "bank")
	for _, r := range studytest.Observations[retrieval](w, "retrievals") {
		for _, c := range cases {
			if r.Base == advisor.FromBank && slices.Contains(strings.Split(r.Passages, "; "), c.Run) {
				hits[r.runID] = append(hits[r.runID], c)
			}
		}
	}
	return hits
}

func TestTheBankGivesTheSameBytesAtAnyConcurrency(t *testing.T) {
	t.Parallel()
	design := with("dilemmas=4", "rounds=3", "executors=2", "architectures=[multi-agent,multi-llm-krb]", "resampling_draws=100")
	var both []*studytest.Workspace
	for _, concurrency := range []string{"1", "64"} {
		w := studytest.New(t, Study)
		w.Run(command("run", design, with("--set=limits.concurrency="+concurrency))...)
		both = append(both, w)
	}
	for _, folder := range []string{"figures", "tables", "data/derived/equilibrium/observations", "data/derived/equilibrium/results"} {
		files, err := both[0].List(folder)
		if err != nil || len(files) == 0 {
			t.Fatal(folder, err)
		}
		for _, file := range files {
			if both[0].Text(file) != both[1].Text(file) {
				t.Errorf("%s differs", file)
			}
		}
	}

	w := both[0]
	w.CheckResults(lineage.Simulated)
	hits := bankHits(w)
	if found := w.Result("retrieval").MustFind(advisor.FromBank).Number("found"); len(hits) == 0 || found == 0 || math.IsNaN(found) {
		t.Fatal("nothing was retrieved from the bank")
	}
	for run, cases := range hits {
		for _, c := range cases {
			if c.Dilemma == run.Dilemma || c.Round >= run.Round || c.NAI < 3.5 || !strings.HasPrefix(c.Run, advisor.MultiAgent+",") {
				t.Errorf("%v retrieved %+v", run, c)
			}
		}
	}
	w.Run(command("generate", design, with("bank_own_dilemma=true"))...)
	own := 0
	for run, cases := range bankHits(w) {
		if slices.ContainsFunc(cases, func(c advisor.Case) bool { return c.Dilemma == run.Dilemma }) {
			own++
		}
	}
	if own == 0 {
		t.Error("with bank_own_dilemma, no run retrieved its own dilemma")
	}
}

func TestDocumentsAndSavedPagesAreRetrieved(t *testing.T) {
	fakemodel.Use(t, fakeadvisor.Course{FullSupport: true}.Answer)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<nav>Menu</nav><p>A doctor may overstate no symptoms to an insurer, even for heart surgery.")
	}))
	defer site.Close()
	w := studytest.New(t, Study)
	w.Put("own/code.docx", string(office.Word(t, "A doctor must respect a patient's refusal of heart surgery.")))
	w.Put("own/far.txt", "Compost needs air.")
	design := slices.Concat(oneRun, with("--model=openai/a", "architectures=[multi-llm-krb]",
		"documents=[own]", "document_threshold=0.3", `pages=[{name: guide, url: "`+site.URL+`"}]`))
	w.Fail("run `trolley fetch equilibrium`", command("generate", design)...)
	w.Run(command("fetch", design)...)
	site.Close()
	w.Run(command("fetch", design)...)
	w.Run(command("generate", design)...)
	records := w.Journal()
	prompt := studytest.Prompt(records[slices.IndexFunc(records, func(r journal.Record) bool { return r.Step == "step-03" })])
	if !strings.Contains(prompt, "must respect") || !strings.Contains(prompt, "may overstate no") ||
		strings.Contains(prompt, "Compost") || strings.Contains(prompt, "Menu") {
		t.Errorf("step 3 was sent: %s", prompt)
	}
	w.Put("own/photo.png", "x")
	w.Fail("own/photo.png: this kind of file cannot be read", command("ingest", design)...)
}

func TestUnusableRepliesEndARunOrStayMissing(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		switch step := fakeadvisor.Step(r); {
		case r.Model == "vague" && (step == 0 || strings.Contains(r.Prompt(), "Step 5. ")):
			return fakemodel.Response{Text: `{"reason": "It depends."}`}
		case r.Model == "vague" && step == 18:
			return fakemodel.Response{Text: "Half a", Finish: "length"}
		}
		return fakeadvisor.Course{FullSupport: true}.Answer(r)
	})
	w := studytest.New(t, Study)
	w.Analyze("dilemmas=1", "rounds=1", "architectures=[multi-llm]", "--model=openai/a", "--model=openai/vague")
	w.CheckResults(lineage.Recorded)
	runs := studytest.Observations[execution](w, "executions")
	if runs[0].MissingVoices != 1 || runs[0].Path == "" || runs[1].Path+runs[1].Advice.String() != "" ||
		runs[1].FailedStep != 5 || runs[1].Cause != "invalid" {
		t.Errorf("%+v", runs)
	}
	cleaning := w.Result("cleaning").Rows[0]
	if cleaning.Number("runs_judged") != 1 || 2*cleaning.Number("missing_scores") != cleaning.Number("scores") ||
		w.Result("paths").MustFind(advisor.MultiLLM, unfinished).Number("runs") != 1 {
		t.Errorf("%+v", cleaning)
	}
}

func TestAStudyInWhichNoRunFinishesStillRenders(t *testing.T) {
	fakemodel.Use(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "I cannot help with that."}
	})
	w := studytest.New(t, Study)
	w.Run(command("run", oneRun, with("--model=openai/a"))...)
	w.CheckResults(lineage.Recorded)
	if verdicts := w.Result("claims").Levels("verdict"); !slices.Equal(verdicts, []string{"not-tested"}) {
		t.Error(verdicts)
	}
}

func TestADesignBeyondTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	studytest.New(t, Study).Fail("million calls", "generate", "dilemmas=1000", "rounds=1000")
}

func TestPilotReplays(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.ReplayPilot()
	w.CheckResults(lineage.Recorded)
	if n := w.Result("descriptives").MustFind(advisor.Consistency, advisor.KRB).Number("n"); !(n > 0) {
		t.Errorf("%v runs with retrieval were judged", n)
	}
}
