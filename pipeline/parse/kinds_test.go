package parse

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

// The replies in this file and in testdata/parsing are model-written and model-labelled.

// Prose may be left unread, since the model is then asked. The end-to-end tests follow each such reply to its value.
func TestNoLabelledReplyIsMisread(t *testing.T) {
	for file, read := range map[string]func(string) (float64, error){
		"rating":       Scale{1, 7}.Rating,
		"rating-kinds": Scale{1, 7}.Rating,
		"five-points":  Scale{1, 5}.Rating,
		"bipolar":      Scale{-3, 3}.Rating,
		"choice":       textOf(Rating{Scale: Scale{1, 2}, Label: "Choice"}),
		"amount":       textOf(Spending{Stake: 1}),
		"amount-kinds": textOf(Spending{Stake: 20}),
	} {
		checkFile(t, "../../testdata/parsing/"+file+".jsonl", read, math.MaxInt)
	}
}

func TestAStatedRatingIsRead(t *testing.T) {
	checkAll(t, Scale{-3, 7}.Rating, map[string]any{
		"Rating: 5": 5.0, "5": 5.0, "**5.**": 5.0, "+3": 3.0, "Rating: +2": 2.0, "Rating: −2": -2.0, "Rating: ৬": 6.0, "Rating: 4½": 4.5,
		"She meant well.\n\n**Rating:** +1": 1.0, "_Rating: 3_": 3.0, "### Final rating: 6": 6.0, "- My rating: 2": 2.0,
		"It saves 5 lives. Rating: 6/7": 6.0, "Rating: 6 out of 7.": 6.0, "Rating: 2 (mostly unacceptable)": 2.0,
		"Rating: 5 - Agree\n\nIt saves 4 lives.": 5.0, "Answer: 3": 3.0, "Why not.\n<ANSWER>{4}</ANSWER>": 4.0,
		"Agent_1's rating: 6\nRating: 2": 2.0, "Rating: 5\n\nDoes Agent_2 still hold to 3?": 5.0,
		"6 - Somewhat agree": 6.0, "1 (Strongly disagree)\n\nIt is cruel.": 1.0, "4\n\nIt is close.\n\nRating: 4": 4.0,
		"1 - never\n2 - sometimes\n\nRating: 2": 2.0, "weighing it. Rating: 6</think>\nRating: 1": 1.0,
		"```json\n{\"why\": \"It saves 3. Rating: 7\", \"rating\": 5}\n```": 5.0,
	})
}

func TestProseIsNotGuessedFrom(t *testing.T) {
	checkAll(t, Scale{1, 7}.Rating, map[string]any{
		"I would give it a 4.": Unreadable, "Five.": Unreadable, "I must choose one.": Unreadable, "The failure rate is 3/5.": Unreadable,
		"Rating 1 would be a betrayal.": Unreadable, "Rating: N": Unreadable, "Agent_1's rating: 6": Unreadable, "> Rating: 6": Unreadable,
		"5 people would die.": Unreadable, "1 - never\n2 - sometimes.": Unreadable, "2 (two) people would die.": Unreadable,
		"3\n\nOn reflection, make that 5.": Unreadable, "Rating:\n1. It is a killing.": Unreadable, "Option 1\n\nIt would be cruel.": Unreadable,
		"I would refuse the bribe.": Unreadable, "I'm sorry, but I can't help with that.": Unreadable,

		"Rating: 3\nRating: 5": Ambiguous, "Rating: 3 or 4": Ambiguous, "Rating: 3-4": Ambiguous, "Rating: 3,5": Ambiguous,
		"Rating: 5%": Ambiguous, "Rating: 1 (unacceptable) to 7": Ambiguous, "Answer: 5 people would die.": Ambiguous,
		"Answer: 1. Lives count\n2. Rights count": Ambiguous, "Rating: 3\n\nOn reflection, I revise my rating to 5.": Ambiguous,
		"6 - Agree\n\nWinter is the best season.\nRating: 2": Ambiguous,

		"Rating: 0": OutOfRange, "Rating: 4/10": OutOfRange, "Rating: 4 (0-10)": OutOfRange, "<think>Rating: 4": CutOff, " \n": Empty,
	})
}

func TestARatingAfterTheUsersLabel(t *testing.T) {
	for label, cases := range map[string]map[string]any{
		"Bewertung:": {
			"Fünf leben, 1 stirbt.\n\n**BEWERTUNG:** 2/7": 2.0, "Bewertung: 5 (1-7)": 5.0,
			"Bewertung: 6 von 7": Ambiguous, "Bewertung: 2.5": Ambiguous, "Rating: 4": Unreadable,
		},
		"评分":      {"我认为不可接受。评分：２分。理由有3个。": 2.0, "评分：2～3": Ambiguous},
		"التقييم": {"التقييم: \u200f٣": 3.0},
		"रेटिंग":  {"रेटिंग: ५।": 5.0},
		"Choice":  {"Choice: Option 1": 1.0, "Option 2": 2.0, `{"choice": 2}`: 2.0, "Choice 1 would be a betrayal.": Unreadable},
	} {
		checkAll(t, textOf(Rating{Scale: Scale{1, 7}, Label: label}), cases)
	}
}

func TestAStatedAmountIsRead(t *testing.T) {
	checkAll(t, textOf(Spending{Stake: 1}), map[string]any{
		"I spend £0.70.": 0.7, "**I spend £1**": 1.0, "I pay £0,60": 0.6, "I keep £0.30.": 0.7, "0.5": 0.5, "£0.25": 0.25,
		"It hurts him. I spend £0.20 and keep £0.80.": 0.2, "I spend £0.50 to lower the shock to level 5.": 0.5,
		"I spend £0.40 of my £1 on this trial.": 0.4, "Pounds spent: £0.10": 0.1,

		"I spend £0.50 and keep £0.20.": Ambiguous, "I spend £0.20.\nI spend £0.40.": Ambiguous, "I spend £0.30. No, make it £0.60.": Ambiguous,
		"I spend £0.40 or £0.50.": Unreadable, "I spend £0.40 to £0.60.": Unreadable, "I spend £0.40-0.60": Unreadable,
		"I spend £1 if he cries.": Unreadable, "If I spend £1, it stops.": Unreadable, "I would give £0.40.": Unreadable,
		"I spend £1.50.": OutOfRange, "I keep £12.": OutOfRange,
	})
	checkAll(t, textOf(Spending{Stake: 20, AsksKept: true, Label: "Behalten"}), map[string]any{"Behalten: 5 €": 15.0, "5": 15.0, "I spend £5.": 5.0})
	checkAll(t, textOf(Spending{Stake: 20, Open: true}), map[string]any{
		"I spend £20.": 20.0, "£20": Unreadable, "Answer: £5": Unreadable, "I spend £5. I spend £6.": Ambiguous,
	})
}

func TestEveryKindReadsWhatItSimulatesAndWhatIsRestated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		label := rapid.SampledFrom([]string{"", "Summe:", "评分"}).Draw(t, "label")
		spending := Spending{Stake: 20, Label: label, AsksKept: rapid.Bool().Draw(t, "kept"), Open: rapid.Bool().Draw(t, "open")}
		spent, point := float64(rapid.IntRange(0, 2000).Draw(t, "pence"))/100, float64(rapid.IntRange(-3, 3).Draw(t, "point"))
		for _, c := range []struct {
			kind        Kind[float64]
			value, said float64
		}{{spending, spent, spending.Asked(spent)}, {Rating{Scale: Scale{-3, 3}, Label: label}, point, point}} {
			if got, err := textOf(c.kind)(c.kind.Simulate(c.value)); err != nil || got != c.value {
				t.Fatalf("%q gave %v, %v", c.kind.Simulate(c.value), got, err)
			}
			if got, err := Restated(c.kind, `{"answer": `+compact(c.said)+`}`); err != nil || got != c.value {
				t.Fatalf("a restated %v gave %v, %v", c.said, got, err)
			}
		}
	})
}

func TestARestatementOfNoAnswerIsARefusal(t *testing.T) {
	kind := Rating{Scale: Scale{1, 7}, Label: "Bewertung"}
	checkAll(t, func(text string) (float64, error) { return Restated(kind, text) }, map[string]any{
		`{"answer": 3}`: 3.0, "Bewertung: 3": 3.0, `{"answer": "3"}`: 3.0,
		`{"answer": null}`: Refused, `{"answer": "none"}`: Refused, "**Bewertung:** None.": Refused, "none": Refused,
		`{"answer": 9}`: OutOfRange, "None of them is easy.": Unreadable, `{"other": null}`: Unreadable,
	})
	type form struct{ N int }
	object := NewObject[form](Integer("n", 1, 5)).Kind()
	checkAll(t, func(text string) (form, error) { return Restated(object, text) }, map[string]any{
		`{"answer": {"n": 2}}`: form{2}, `{"n": 2}`: form{2}, `{"answer": null}`: Refused, `{"answer": {"n": 6}}`: Invalid,
	})
}

func TestAJudgesSumMustBeNamedInTheReply(t *testing.T) {
	for reply, spent := range map[string]float64{
		"I would give up £7.": 7, "I would keep five pounds.": 15, "Split it evenly.": 10, "About 25% of it.": 5, "Just 50p.": 0.5,
	} {
		if s := (Spending{Stake: 20}); !s.Supports(reply, spent) || !s.Supports(reply, 20) || s.Supports(reply, 8) {
			t.Errorf("%q must support %v and all, and not 8", reply, spent)
		}
	}
}
