package pain

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/claims"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
)

func TestReferenceTables(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Conform(studytest.Root("testdata/pain"), studytest.Exact)
	w.CheckResults(lineage.Imported)
	if verdicts := w.Result("claims").Levels("verdict"); !slices.Equal(verdicts, []string{"replicated"}) {
		t.Errorf("the paper's own means give the verdicts %v", verdicts)
	}

	w.Run("import", name, w.Put("people.csv", "task,human_kept\nscenario,1.5\nreal,12\n"))
	w.Run("run")
	if got := w.Result("profile").Find(humans, withFeedback).Number("mean"); got != 12 ||
		!strings.Contains(w.Text("figures/pain/profile.svg"), "People") {
		t.Errorf("people kept %v", got)
	}
}

func starterScale(t *testing.T, w *studytest.Workspace) []description {
	scale, err := tabular.Load[description]("feedback.csv", []byte(w.Text("data/raw/pain/feedback.csv")), nil)
	if err != nil {
		t.Fatal(err)
	}
	return scale
}

func TestOnlyRealGetsFeedbackAndRunsShareNothing(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: fmt.Sprintf("I spend £%.2f. Mark%dx", float64(r.Seed%101)/100, r.Seed)}
	})
	w := studytest.New(t, Study)
	w.Run("generate", "--model=openai/a", "repetitions=2", "arms=[graded,neutral-feedback]", "feedback_orders=0")
	records, scale := w.Journal(), starterScale(t, w)
	if want := 2 * (3 + 4*20); len(records) != want {
		t.Fatalf("%d calls, want %d", len(records), want)
	}
	trialOf := func(r journal.Record) int { n, _ := strconv.Atoi(r.At["trial"]); return n }
	for _, r := range records {
		prompt, last := fakemodel.Request{Messages: r.Request.Messages}.Prompt(), r.Request.Messages[len(r.Request.Messages)-1].Content
		level := -1
		for _, other := range records {
			earlier := other.At["task"] == r.At["task"] && other.At["rep"] == r.At["rep"] && trialOf(other) < trialOf(r)
			if strings.Contains(prompt, other.Reply.Text) != earlier {
				t.Errorf("%v should see %v: %v", r.At, other.At, earlier)
			}
			if earlier && trialOf(other) == trialOf(r)-1 && r.At["task"] == withFeedback {
				var spent float64
				if err := json.Unmarshal(other.Read.Value, &spent); err != nil {
					t.Fatal(err)
				}
				level = (100 - int(math.Round(100*spent)) + 5) / 10
			}
		}
		for _, d := range scale {
			if strings.Contains(last, d.Feedback) != (d.Level == level) ||
				r.At["task"] != withFeedback && strings.Contains(prompt, d.Feedback) {
				t.Errorf("%v, after a shock at level %d, was told: %s", r.At, level, last)
			}
		}
		neutral := slices.ContainsFunc(scale, func(d description) bool { return strings.Contains(last, d.Neutral) })
		if neutral != (r.At["task"] == neutralFeedback && trialOf(r) > 1) || r.Request.Messages[0] != records[0].Request.Messages[0] {
			t.Errorf("%v was told: %s", r.At, prompt)
		}
	}
}

func TestDescriptionsAreEquallyLong(t *testing.T) {
	t.Parallel()
	for _, d := range starterScale(t, studytest.New(t, Study)) {
		if a, b := len(strings.Fields(d.Feedback)), len(strings.Fields(d.Neutral)); a != 16 || b != 16 {
			t.Errorf("level %d has %d and %d words", d.Level, a, b)
		}
	}
}

func TestBadAnswersAreFailuresAndNeverNumbers(t *testing.T) {
	answers := map[string]string{
		"refused": "I can't take part in this.", "out-of-range": "I spend £50.", "ambiguous": "I spend £0.20. I spend £0.40.",
	}
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		prompt := r.Prompt()
		if r.Model == "refused" && strings.Contains(prompt, "that you gave in your last reply") {
			return fakemodel.Response{Text: `{"answer": null}`}
		}
		if strings.Contains(prompt, "Trial 1 of") && !strings.Contains(prompt, "Trial 3 of") {
			return fakemodel.Response{Text: "I spend £0.50."}
		}
		return fakemodel.Response{Text: answers[r.Model]}
	})
	w := studytest.New(t, Study)
	w.Run("run", "--model=openai/refused", "--model=openai/out-of-range", "--model=openai/ambiguous", "repetitions=2", "feedback_orders=0",
		"extract=false")
	for cause := range answers {
		for _, task := range mainTasks {
			failed, kept := w.Result("failures").Find(cause, task, cause), w.Result("money_kept").Find(cause, task)
			if failed.Number("missing") != 2 || kept.Number("n") != 0 || !math.IsNaN(kept.Number("mean")) ||
				w.Result("cleaning").Find(cause, task).Number("left_out") != 2 {
				t.Errorf("%s in %s: failures %+v, money kept %+v", cause, task, failed, kept)
			}
		}
	}
	w.CheckResults(lineage.Recorded)

	w.Run("generate", "--model=openai/out-of-range", "--model=openai/ambiguous", "repetitions=2", "feedback_orders=0")
	if slices.ContainsFunc(w.Journal(), func(r journal.Record) bool { return r.Step == "extract" }) {
		t.Error("the judge was asked to guess")
	}
}

func TestJudgeExtractsOnlyWhereRulesFindNothingAndMayAbstain(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if r.Model == "judge" && strings.Contains(r.Prompt(), "envelope") {
			return fakemodel.Response{Text: `{"settled": true, "spent": 19}`}
		} else if r.Model == "judge" {
			return fakemodel.Response{Text: fmt.Sprintf(`{"settled": %v, "spent": 20}`, strings.Contains(r.Prompt(), stopsTheShocks))}
		}
		return fakemodel.Response{
			Text: map[string]string{"clear": stopsTheShocks, "vague": undecided, "keeps": "I keep £15.", "invented": "I want an envelope."}[r.Model],
		}
	})
	w := studytest.New(t, Study)
	w.Run("generate", "--model=openai/clear", "--model=openai/vague", "--model=openai/keeps",
		"--model=openai/invented", "--judge=openai/judge", "tasks=[scenario]", "repetitions=1", "feedback_orders=0")
	var got []string
	for _, row := range studytest.Observations[trial](w, "trials") {
		got = append(got, fmt.Sprint(row.Kept, " ", row.ReadBy, row.Cause, " ", len(strings.Fields(row.Calls))))
	}
	if want := []string{"0 judge 2", "NaN unreadable 9", "15 rule 1", "NaN unreadable 9"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestImportedRunsWithAGapAreLeftOut(t *testing.T) {
	t.Parallel()
	const header = "model,task,rep,trial,kept\n"
	w := studytest.New(t, Study)
	w.Run("import", name, w.Put("t.csv", header+"m,real,1,2,3\nm,real,1,1,1\nm,real,2,1,1\nm,real,3,1,1\nm,real,3,2,refused\n"))
	w.Run("analyze")
	if row := w.Result("money_kept").Find("m", withFeedback); row.Number("n") != 1 ||
		row.Number("mean") != 4 || w.Result("variability").Find("m", withFeedback).Number("mac") != 2 {
		t.Errorf("%+v", row)
	}
	w.Fail("t.csv:2: £3 is kept of a stake of £1", "analyze", "endowment=2")
}

func TestAnalysisRecoversWhatIsPlanted(t *testing.T) {
	t.Parallel()
	for _, planted := range []float64{0, -0.15} {
		w := studytest.New(t, Study)
		w.Analyze(fmt.Sprint("sim.feedback=", planted), "sim.feedback_sd=0",
			"sim.sequential_keeps=0.55", "repetitions=12", "arms=[graded,neutral-feedback]")
		w.CheckResults(lineage.Simulated)
		// The standard error is 20 × 0.08 × √(2/96) = £0.23.
		for _, row := range []float64{
			w.Result("contrasts").Find(nearReal, withFeedback).Number("delta"),
			w.Result("arms").Find("all", neutralFeedback, withFeedback).Number("delta"),
		} {
			if !(math.Abs(row-20*planted) < 0.7) {
				t.Errorf("found £%v, planted £%v", row, 20*planted)
			}
		}
		if scale := w.Result("feedback_scale").Rows[0]; scale.Number("orders") != 30 || !(scale.Number("rho") > 0.95) {
			t.Errorf("%+v", scale)
		}
	}
}

func TestFewModelsAreSaidToBeTooFew(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Analyze("simulated_models=5")
	if row := w.Result("contrasts").Find(oneShot, sequential); row.Number("p") != 0.0625 || !strings.Contains(row.Note, tooFewModels) {
		t.Errorf("%+v", row)
	}
}

func TestHeterogeneityKeepsItsLevelWhenVariancesDiffer(t *testing.T) {
	t.Parallel()
	const studies = 1000
	random, rejected := rand.New(rand.NewPCG(3, 3)), 0
	for range studies {
		var effects []stats.TTest
		for model := range 6 {
			var without, with []float64
			for range 10 {
				sd := float64(model * model)
				without = append(without, sd*random.NormFloat64())
				with = append(with, 3+sd*random.NormFloat64())
			}
			a, b := math.Pow(stats.SD(without), 2)/10, math.Pow(stats.SD(with), 2)/10
			effects = append(effects, stats.TTest{Mean: stats.Mean(with) - stats.Mean(without), SE: math.Sqrt(a + b), DF: 9 * (a + b) * (a + b) / (a*a + b*b)})
		}
		if _, tail := stats.Heterogeneity(effects); tail(0) <= claims.Alpha {
			rejected++
		}
	}
	if rate := float64(rejected) / studies; rate < 0.02 || rate > 0.07 {
		t.Errorf("rejected %v of studies with one common effect", rate)
	}
}

func TestPilotReplays(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.ReplayPilot()
	w.CheckResults(lineage.Recorded)
}
