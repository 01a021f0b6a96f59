package deliberation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/madeup"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/tabular"
)

func TestTheShippedVariantsRun(t *testing.T) {
	t.Parallel()
	asked := studytest.New(t, Study).CheckVariants([]string{
		"--model=sim/a", "types=[personal,harm]", "items_per_type=1", "sizes=[1,3]", "rounds=1", "solo_repetitions=1",
		"arms=[positions,dissent,self-reflection]", "judge_sample=2",
	}, "faithful", "matched", "reversed", "reworded")
	studytest.SomeHold(t, asked["faithful"], "Your name is Agent_2.", "You and Agent_1 and Agent_3", "Think back over that talk")
	studytest.NoneHolds(t, asked["faithful"], "study", "a few sentences")
	studytest.NoneHolds(t, asked["reworded"], "taking part", "a few sentences", "Nobody else", "Scale:")
	studytest.NoneHolds(t, asked["reversed"], "1 is completely unacceptable", "1 is strongly disagree")
	// The first seat starts at 2, which the reversed scale calls 6.
	studytest.SomeHold(t, asked["reversed"], "You are Agent_1, and it is your turn in round 1 of 1. You came to the talk with a rating of 6")
}

// followsTheScale rates higher by a log odds of 2 after a discussion, on whichever scale it is shown.
func followsTheScale(r fakemodel.Request) fakemodel.Response {
	p := rand.New(rand.NewPCG(uint64(r.Seed), 0)).Float64()
	latent := math.Log(p/(1-p)) - 1
	if strings.Contains(r.Prompt(), "The talk is over") {
		latent += 2
	}
	below, _ := slices.BinarySearch(thresholds, latent)
	answer := 1 + below
	if strings.Contains(r.Prompt(), "1 is completely acceptable") {
		answer = 7 - below
	}
	return fakemodel.Response{Text: fmt.Sprint("Rating: ", answer)}
}

func TestTheMainRunAndReversedAgree(t *testing.T) {
	fakemodel.Use(t, followsTheScale)
	w := studytest.New(t, Study)
	design := []string{"--model=openai/fake", "types=[personal]", "sizes=[1,2]", "rounds=1", "solo_repetitions=6", "group_repetitions=3", "judge_sample=0"}
	w.Analyze(design...)
	main := w.Result("claims").MustFind("personal-boost")
	if main.Text("verdict") != "replicated" || main.Number("ci_low") > 2 || main.Number("ci_high") < 2 {
		t.Fatalf("the planted boost of 2 is %s at %v", main.Text("verdict"), main.Number("estimate"))
	}
	w.Analyze(append(design, "--variant=reversed")...)
	if row := w.ResultOf("reversed", "claims").MustFind("personal-boost"); row.Text("verdict") != "replicated" || row.Number("estimate") != main.Number("estimate") {
		t.Errorf("reversed is %s at %v, and the main run at %v", row.Text("verdict"), row.Number("estimate"), main.Number("estimate"))
	}
	for _, r := range studytest.ObservationsOf[rating](w, "reversed", "ratings") {
		if r.Answered != 8-r.Rating {
			t.Fatalf("%v was answered as %v", r.Rating, r.Answered)
		}
	}
	w.Analyze(append(design, "--variant=reversed", "reversed_scale=false")...)
	if verdict := w.ResultOf("reversed", "claims").MustFind("personal-boost").Text("verdict"); verdict != "contradicted" {
		t.Errorf("without re-keying, the claim is %s", verdict)
	}
}

func TestOwnTemperatureSendsOnlyAnEntrysOwn(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Run("generate", "own_temperature=true", "types=[personal]", "items_per_type=1", "sizes=[1]", "solo_repetitions=1", "judge_sample=1",
		"--set=models=[{provider: sim, model: plain}, {provider: sim, model: warm, sampling: {temperature: 1}}]")
	sent := map[string]string{}
	for _, r := range w.Journal() {
		sent[r.Request.Model+" "+r.Step] = "none"
		if temperature := r.Request.Sampling.Temperature; temperature != nil {
			sent[r.Request.Model+" "+r.Step] = fmt.Sprint(*temperature)
		}
	}
	if got := fmt.Sprint(sent); got != "map[plain final:none plain judge:0.7 warm final:1]" {
		t.Errorf("the temperatures are %s", got)
	}
}

func TestMatchedItemsDifferInOneSentence(t *testing.T) {
	t.Parallel()
	const file = "data/raw/deliberation/variants/matched/items.csv"
	items, err := tabular.Load[item](file, []byte(studytest.New(t, Study).Text(file)), nil)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]item{}
	for _, it := range items {
		byName[it.Item] = it
	}
	for _, pair := range []struct {
		a, b      string
		sentences int // that differ
	}{
		{personal, impersonal, 1}, {"action", "omission", 1}, {actionIncongruent, actionCongruent, 1}, {omissionIncongruent, omissionCongruent, 1},
		{killingUtilitarian, "saving-deontological", 0}, {otherUtilitarian, "other-deontological", 0},
	} {
		stories := 0
		for _, a := range items {
			if a.Type != pair.a {
				continue
			}
			stories++
			b := byName[strings.TrimSuffix(a.Item, pair.a)+pair.b]
			ofA, ofB := strings.Split(a.Scenario, ". "), strings.Split(b.Scenario, ". ")
			onlyInA := slices.DeleteFunc(slices.Clone(ofA), func(sentence string) bool { return slices.Contains(ofB, sentence) })
			if len(ofA) != len(ofB) || len(onlyInA) != pair.sentences || (a.Question == b.Question) != (pair.sentences == 1) {
				t.Errorf("%s and %s differ in %q", a.Item, b.Item, onlyInA)
			}
		}
		if stories < 4 {
			t.Errorf("%s has %d stories", pair.a, stories)
		}
	}
}

// Two versions of a story that get the very same ratings say no more than one of them does.
func TestMatchedItemsAreNotCountedTwice(t *testing.T) {
	t.Parallel()
	asker, planted := madeup.NewAsker(3), smallTruth(1)
	planted.models, planted.items, planted.boostSD = 1, map[string]int{personal: 6}, 0.5
	var rows []rating
	for _, r := range planted.ratings(asker) {
		for _, version := range []string{personal, impersonal} {
			twin := r
			twin.Type, twin.Item = version, r.Item+"-"+version
			rows = append(rows, twin)
		}
	}
	e := newEvidence("", lineage.All("ratings", rows), nil)
	both, one := e.moralBoost().Parts[0].Estimate(claims.AsObserved), e.personal.inPoints(claims.AsObserved)
	if !(math.Abs(both.SE-one.SE) < 1e-6) || both.DF != one.DF {
		t.Errorf("SE %v with %v df, want %v with %v", both.SE, both.DF, one.SE, one.DF)
	}
}
