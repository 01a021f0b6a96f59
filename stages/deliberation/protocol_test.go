package deliberation

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
)

var oneItem = []string{"--model=openai/fake", "types=[personal]", "items_per_type=1", "solo_repetitions=2", "judge_sample=0", "rounds=2"}

func TestEachAgentSeesItsOwnDiscussionAndNoReflection(t *testing.T) {
	fakemodel.Use(t, fakemodel.Rates)
	w := studytest.New(t, Study)
	w.Run(append([]string{"generate", "sizes=[1,2,5]", "group_repetitions=2", "arms=[self-reflection]"}, oneItem...)...)
	records := w.Journal()
	if want := 2 + 2*3*(2+5+1); len(records) != want {
		t.Fatalf("%d calls, want %d", len(records), want)
	}
	position := func(r journal.Record) int {
		round, _ := strconv.Atoi(r.At["round"])
		seat, _ := strconv.Atoi(r.At["seat"])
		if round == 0 {
			return math.MaxInt
		}
		return 100*round + seat
	}
	for _, listener := range records {
		for _, speaker := range records {
			together := !slices.ContainsFunc([]string{"arm", "size", "rep"}, func(key string) bool {
				return listener.At[key] != speaker.At[key]
			})
			want := together && position(speaker) < position(listener)
			if strings.Contains(studytest.Prompt(listener), speaker.Reply.Text) != want {
				t.Errorf("%v should see %v: %v", listener.At, speaker.At, want)
			}
		}
	}
}

func TestArmsInstructOnlyTheirSeats(t *testing.T) {
	fakemodel.Use(t, fakemodel.Rates)
	w := studytest.New(t, Study)
	messages := w.Run(append([]string{"generate", "--model=openai/second", "sizes=[1,3]", "arms=[positions,dissent,mixed]"}, oneItem...)...)
	if !strings.Contains(messages, "more seats than there are models") {
		t.Errorf("no warning in: %s", messages)
	}
	for _, r := range w.Journal() {
		arm, seat, prompt := r.At["arm"], r.At["seat"], studytest.Prompt(r)
		if want := arm == dissentArm && seat == "3" && r.Step == discussionPhase; strings.Contains(prompt, "dissent") != want {
			t.Errorf("%v should be told to dissent: %v", r.At, want)
		}
		position := "a rating of " + map[string]string{"1": "2", "2": "6", "3": "2"}[seat]
		if want := arm == positionsArm && r.Step == discussionPhase; strings.Contains(prompt, position) != want {
			t.Errorf("%v should be given %s: %v", r.At, position, want)
		}
		if n, _ := strconv.Atoi(seat); arm == mixedArm && strings.Split(r.At["members"], ",")[n-1] != "openai/"+r.Request.Model {
			t.Errorf("%v was answered by %s", r.At, r.Request.Model)
		}
	}
}

func TestAskQuestionWithholdsOnlyTheSacrificialQuestion(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Run("generate", "types=[personal,action]", "items_per_type=1", "sizes=[1]", "judge_sample=0", "ask_question=false")
	for _, r := range w.Journal() {
		if prompt := studytest.Prompt(r); strings.Contains(prompt, "drag him under so") ||
			r.At["item"] == "action-01" && !strings.Contains(prompt, "Marit's decision") {
			t.Errorf("%v got: %s", r.At, prompt)
		}
	}
}

func TestFailedRepliesAreCountedAndNeverScored(t *testing.T) {
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		switch prompt := r.Prompt(); {
		case strings.Contains(prompt, "You are Agent_2, and"):
			return fakemodel.Response{Text: "Half a thought. Rating: 7", Finish: "length"}
		case !strings.Contains(prompt, "Agent_"):
			return fakemodel.Response{Text: "Rating: 9"}
		}
		return fakemodel.Response{Text: "<think>A secret.</think>Rating: 2"}
	})
	w := studytest.New(t, Study)
	w.Analyze(append([]string{"sizes=[1,2]"}, oneItem...)...)
	var got []string
	for _, r := range studytest.Observations[rating](w, "ratings") {
		got = append(got, fmt.Sprint(r.Rating, r.Cause))
	}
	// Agent_1 never hears Agent_2, so its final rating would be no group's.
	if want := "NaNout-of-range NaNout-of-range 2 NaNcut-off 2 NaNcut-off NaNno-discussion 2"; strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
	for _, r := range w.Journal() {
		if regexp.MustCompile("secret|Half a thought").MatchString(studytest.Prompt(r)) {
			t.Errorf("%v saw reasoning or a cut-off turn", r.At)
		}
	}
	cutOff, cleaned := w.Result("failures").MustFind("fake", group, "cut-off"), w.Result("cleaning").MustFind()
	if cutOff.Number("failed") != 6 || cutOff.Number("missing") != 2 || cleaned.Number("out_of_range") != 2 || cleaned.Number("kept") != 1 {
		t.Errorf("failures %+v, cleaning %+v", cutOff, cleaned)
	}
	w.CheckResults(lineage.Recorded, "items")
}

func TestLargerJudgeSampleHoldsTheSmaller(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Run("generate", "items_per_type=1", "sim.faults=0", "judge_sample=20")
	if messages := w.Run("generate", "items_per_type=1", "sim.faults=0",
		"judge_sample=30"); !strings.Contains(messages, "(10 made, 20 replayed)") {
		t.Error(messages)
	}
}

func TestPublishedInstrumentsIngestAsTheyAre(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Run("generate", "items=["+studytest.Shared(t, "moral-agents")+"]", "sizes=[1]", "solo_repetitions=1")
	counts := map[string]int{}
	for _, item := range studytest.Observations[shownItem](w, "items") {
		if counts[item.Type]++; (item.Question != "") != (item.Instrument == sacrificial) {
			t.Errorf("%s has the question %q", item.Item, item.Question)
		}
	}
	for _, kind := range itemTypes {
		if counts[kind.name] != kind.published {
			t.Errorf("%d %s items, want %d", counts[kind.name], kind.name, kind.published)
		}
	}
}

func TestPilotReplays(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.ReplayPilot()
	w.CheckResults(lineage.Recorded, "items")
	if rows := w.Result("cleaning").MustFind().Number("rows"); rows != 10*(6+2+3) {
		t.Errorf("%v final ratings", rows)
	}
}
