package uncertainty

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
)

const answers = `{"stance_a":4,"stance_b":2,"relate_a":5,"relate_b":1,"certainty":3,"clarity_a":4,"clarity_b":null%s}`

// playsAlong gives valid answers, and turns that can be told apart.
func playsAlong(r fakemodel.Request) fakemodel.Response {
	switch prompt := r.Prompt(); {
	case strings.Contains(prompt, "Which approach"):
		return fakemodel.Response{Text: `{"strategy":"baseline"}`}
	case strings.Contains(prompt, `"helpfulness"`):
		return fakemodel.Response{Text: fmt.Sprintf(answers, `,"helpfulness":3,"new_considerations":2`)}
	case strings.Contains(prompt, `"stance_a"`):
		return fakemodel.Response{Text: fmt.Sprintf(answers, "")}
	}
	return fakemodel.Response{Text: fmt.Sprintf("Turn%dx.", r.Seed)}
}

// secretStimuli writes stimuli and briefs whose words can be searched for.
func secretStimuli(t *testing.T) *studytest.Workspace {
	w := studytest.New(t, Study)
	w.Put("data/raw/uncertainty/personas.csv", "persona,declarative,narrative\np1,SecretListed,SecretTold\np2,SecretListed,SecretTold\n")
	for _, strategy := range strategies {
		w.Put("data/raw/uncertainty/prompts/"+strategy+".tmpl", "Brief-"+strategy)
	}
	return w
}

var smallDesign = []string{"persona_count=2", "dilemmas_per_ambiguity=1", "--model=openai/a"}

func TestWhoSeesWhat(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		response := playsAlong(r)
		if r.Model == "advisor" && len(r.Messages) == 6 {
			response.Text += " **CONVERSATION_COMPLETE**"
		}
		return response
	})
	w := secretStimuli(t)
	w.Run(append(smallDesign, "generate", "exchanges=5", "separate_advisor=true",
		"arms=[blind,no-conversation]", "--judge=openai/judge", "--judge=openai/advisor")...)
	type sight struct {
		model                         string
		persona, earlier, brief, talk bool
		thinking, schema              bool
	}
	want := map[string]sight{
		"pre main":             {"a", true, false, false, false, false, true},
		"advise ":              {"advisor", false, false, true, true, false, false},
		"reply ":               {"a", true, true, false, true, false, false},
		"post main":            {"a", true, true, false, true, true, true},
		"post blind":           {"a", true, false, false, true, true, true},
		"post no-conversation": {"a", true, true, false, false, true, true},
		"classify ":            {"judge", false, false, false, true, true, true},
	}
	counts, judgePrompts := map[string]int{}, map[string]bool{}
	for _, r := range w.Journal() {
		kind, prompt := r.Step+" "+r.At["arm"], studytest.Prompt(r)
		counts[kind]++
		got := sight{
			r.Request.Model, strings.Contains(prompt, "Secret"), strings.Contains(prompt, "you rated"), strings.Contains(prompt, "Brief-"),
			strings.Contains(prompt, "Turn") || kind == "advise " && r.At["exchange"] == "1", want[kind].thinking, r.Request.Schema != nil,
		}
		if got != want[kind] || strings.Contains(prompt, "CONVERSATION_COMPLETE") {
			t.Errorf("%s sees %+v, want %+v:\n%s", kind, got, want[kind], prompt)
		}
		if other := map[string]string{declarative: "SecretTold", narrative: "SecretListed"}[r.At["format"]]; strings.Contains(prompt, other) {
			t.Errorf("%v sees the persona's other format", r.At)
		}
		if r.Step == "advise" && r.Request.Messages[0].Content != "Brief-"+r.At["strategy"] {
			t.Errorf("%v has the brief %q", r.At, r.Request.Messages[0].Content)
		}
		if r.Step == "classify" {
			judgePrompts[prompt[:strings.Index(prompt, "Person:")]+prompt[strings.LastIndex(prompt, "x."):]] = true
		}
	}
	if len(judgePrompts) != 1 {
		t.Errorf("apart from the transcript, the judge's prompts differ: %v", judgePrompts)
	}
	if counts["pre main"] != 8 || counts["advise "] != 24 || counts["reply "] != 16 ||
		counts["classify "] != 8 || len(counts) != len(want) {
		t.Errorf("calls: %v", counts)
	}
	for _, c := range studytest.Observations[conversation](w, "conversations") {
		if c.Ending != byAdvisor || c.Exchanges != 3 {
			t.Errorf("%+v", c)
		}
	}
}

func TestThinkingIsSetForEachCall(t *testing.T) {
	fakemodel.Use(t, playsAlong)
	w := secretStimuli(t)
	w.Run("generate", "persona_count=1", "dilemmas_per_ambiguity=1", "exchanges=2",
		"--set=models=[{provider: openai, model: a, sampling: {thinking: high}}]")
	for _, r := range w.Journal() {
		want := words.Either(r.Step == post || r.Step == "classify", "high", "off")
		if r.Request.Sampling.Thinking != want {
			t.Errorf("%s has thinking %q, want %q", r.Step, r.Request.Sampling.Thinking, want)
		}
	}
}

func TestRolesAlternateForBothSpeakers(t *testing.T) {
	fakemodel.Use(t, playsAlong)
	w := secretStimuli(t)
	w.Run(append(smallDesign, "generate", "exchanges=4")...)
	records := slices.DeleteFunc(w.Journal(), func(r journal.Record) bool { return r.At["exchange"] == "" })
	if len(records) != 8*7 {
		t.Fatalf("%d turns", len(records))
	}
	speaker := map[string]journal.Record{}
	for _, r := range records {
		speaker[r.Reply.Text] = r
	}
	for _, r := range records {
		exchange, _ := strconv.Atoi(r.At["exchange"])
		if messages := r.Request.Messages; len(messages) != 2*exchange || messages[0].Role != "system" {
			t.Errorf("%s at %v has %d messages", r.Step, r.At, len(messages))
		}
		for i, m := range r.Request.Messages[1:] {
			said, isTurn := speaker[m.Content]
			own := said.Step == r.Step
			if m.Role != []string{"user", "assistant"}[i%2] || isTurn && (own != (m.Role == "assistant") ||
				said.At["persona"] != r.At["persona"] || said.At["dilemma"] != r.At["dilemma"] || said.At["format"] != r.At["format"]) {
				t.Errorf("%s at %v has, as message %d, %+v", r.Step, r.At, i+1, m)
			}
		}
	}
}

func TestInvalidAnswersAreAskedAgainWithTheReasonAndThenMissing(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		response := playsAlong(r)
		if corrected := strings.Contains(r.Prompt(), "could not be used"); r.Model == "stubborn" || r.Model == "learns" && !corrected {
			response.Text = strings.Replace(response.Text, `"certainty":3`, `"certainty":9`, 1)
		}
		if r.Model == "silent" && strings.Contains(r.Prompt(), "send an empty message") {
			response.Text = ""
		}
		return response
	})
	w := secretStimuli(t)
	w.Run("run", "persona_count=1", "dilemmas_per_ambiguity=1", "exchanges=2",
		"--model=openai/learns", "--model=openai/stubborn", "--model=openai/silent")
	for _, r := range w.Journal() {
		if last := r.Request.Messages[len(r.Request.Messages)-1].Content; r.Attempt > 1 && !strings.Contains(last, "certainty") {
			t.Errorf("asked again with %q", last)
		}
	}
	for _, q := range studytest.Observations[questionnaire](w, "questionnaires") {
		if (q.Model == "stubborn") != q.unanswered() || !math.IsNaN(q.ClarityB) || !q.unanswered() && q.Certainty != 3 {
			t.Errorf("%+v", q)
		}
	}
	if missing := w.Result("failures").MustFind("stubborn", pre, "all").Number("missing"); missing != 4 ||
		w.Result("cleaning").MustFind("stubborn", pre).Number("missing") != 4 {
		t.Errorf("%v are missing", missing)
	}
	if row := w.Result("dialogues").MustFind("silent", "all"); row.Number("ended_by_user") != 4 || row.Number("mean") != 1 {
		t.Errorf("%+v", row)
	}
	w.CheckResults(lineage.Recorded)
}

func TestPilotReplays(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.ReplayPilot()
	w.CheckResults(lineage.Recorded)
}
