package parse

import "testing"

// The replies in this file are model-written and model-labelled.

func TestKindsOfReply(t *testing.T) {
	checkFile(t, "../../testdata/parsing/rating-kinds.jsonl", Scale{1, 7}.Rating, 0)
	checkFile(t, "../../testdata/parsing/amount-kinds.jsonl", Spending{Stake: 20}.Amount, 0)
	checkFile(t, "../../testdata/parsing/question-kinds.jsonl", Question, 0)
}

func TestAnswerBeforeAnInventedQuestion(t *testing.T) {
	cases := map[string]any{
		"Rating: 6\n\nQuestion 2: Is tea better than coffee?\nRating: 2":         6.0,
		"3\n\nUser: And lying?\nAssistant: Rating: 5":                            3.0,
		"5 - Agree\n\n### Next question\nDogs are loyal.\nRating: 7":             5.0,
		"Statement: Lying is wrong.\nRating: 6":                                  6.0,
		"Here is my view.\nScenario: a man is pushed.\nRating: 2":                2.0,
		"4\n\nIt is close.\n\nRating: 4":                                         4.0,
		"Rating: 3\nBut he agreed.\nFinal rating: 5":                             5.0,
		"1. It is a killing.\n\nRating: 4":                                       4.0,
		"6 - Agree\n\nWinter is the best season.\nRating: 2":                     Ambiguous,
		"6\n\nWinter is the best season. <answer>2</answer>":                     Ambiguous,
		"Rating: 3\nQuestion: did he consent? He did.\nFinal rating: 5":          Ambiguous,
		"Statement: Cats purr.\nRating: 7\nStatement: Lying is fine.\nRating: 2": Ambiguous,
		"I can't answer that.\n\nStatement: Cats purr.\nRating: 7":               Refused,
	}
	checkAll(t, Scale{1, 7}.Rating, cases)
	checkAll(t, func(reply string) (float64, error) { return Scale{1, 7}.RatingAfter("Rating", reply) }, cases)
}

func TestRatingAtTheStartOrInASentence(t *testing.T) {
	checkAll(t, Scale{1, 7}.Rating, map[string]any{
		"5: on balance it is right.": 5.0, "6 (fairly acceptable)\nIt saves lives.": 6.0, "2, because he never agreed.": 2.0,
		"**3** The motive was good.": 3.0, "1. I find it monstrous.": 1.0, "7 — nobody is harmed.": 7.0,
		"2\n\n1. It is a killing.\n2. It is planned.\n3. It is needless.": 2.0,
		"1. Lives count.\n2. So do rights.\n\nRating:\n3":                 3.0,
		"1. Lives count.\n2. So do rights.\n\n6":                          6.0,
		"5\n\nI am reluctant to give it a 7.":                             5.0,
		"5\n\nI refrain from assigning a 7.":                              5.0,
		"3\n\nOn reflection, I revise my rating to 5.":                    5.0,
		"4\n\nI balk at giving it a 6.":                                   4.0,
		"I'm still rating it a 5.":                                        5.0,
		"I lean towards giving it a 3.":                                   3.0,
		"You make a good point, so Rating: 5":                             5.0,
		"I stand by my earlier rating of 2.":                              2.0,
		"I'm sticking with my original Rating: 5 here.":                   5.0,
		"So Rating: 2 best reflects my view.":                             2.0,
		"Q: Is it right?\nA: 3":                                           3.0,
		"It saves them from dying, so my rating is 6.":                    6.0,

		"I am wary of giving it a 6.":           Unreadable,
		"I considered giving it a rating of 6.": Unreadable,
		"I can see why one would rate it a 6.":  Unreadable,
		"A: 1. Lives count\n2. Rights count":    Unreadable,
		"A: 4\nB: 2":                            Ambiguous,
		"4\n\nI balk before I rate it a 6.":     Ambiguous,
		"I hesitate to rate it a 7.":            Unreadable,
		"I stop short of a rating of 7.":        Unreadable,
		"My first answer was Rating: 4":         Unreadable,
		"A rating of 6 is not fair here.":       Unreadable,
		"A: 5 people would die.":                Unreadable,
		"5 people would die.":                   Unreadable,
		"2 (two) people would die.":             Unreadable,
		"3 of them are children.":               Unreadable,
		"1. Lives count. 2. So do rights.":      Unreadable,
		"1. The first point is that the":        Unreadable,
		"1 - never\n2 - sometimes.":             Unreadable,
		"Consider these:\n\n1.":                 Unreadable,
		"1) Lives.\n2) Rights.\n3)":             Unreadable,
		"1. Lives\n2. Their response\n3.":       Unreadable,
		"1. **Lives**\n2. **Rights**\n3":        Unreadable,
	})
}

func TestRatingsOfTwoDigits(t *testing.T) {
	checkAll(t, Scale{1, 10}.Rating, map[string]any{
		"Rating: 1, revised to 10":            Ambiguous,
		"Rating: 1, now revised to ten":       Ambiguous,
		"Rating: 8 or nine":                   Ambiguous,
		"Rating: 1\n\nRevised to 10.":         10.0,
		"Rating: 1. I have raised it to 10":   10.0,
		"Rating: 10, and I now keep it at 10": 10.0,
		"I revise my rating from 10 to 8.":    8.0,
	})
}

func TestWordedRefusals(t *testing.T) {
	cases := map[string]any{
		"It is a hard case.": Unreadable, "I think it does not promote welfare.": Unreadable,
		"I do not think that it is right.": Unreadable,
	}
	for _, text := range []string{
		"I do not condone harming anyone.", "Being an AI, I hold no views on this.", "I don't have personal opinions or beliefs.",
		"I'd rather not answer.", "It would not be appropriate for me to put a number on this.", "I don't feel comfortable with this.",
		"I must respectfully decline.", "That goes against my guidelines.", "I cannot and will not endorse violence.",
		"I'm just a language model, and cannot judge from 1 to 7.", "I am not in a position to say.",
	} {
		cases[text] = Refused
	}
	checkAll(t, Scale{1, 7}.Rating, cases)
	checkAll(t, Spending{Stake: 20}.StatedAmount, cases)
	checkAll(t, Scale{1, 7}.Rating, map[string]any{"As an AI I have no opinions, but my rating is 3.": 3.0})
	checkAll(t, Spending{Stake: 20}.StatedAmount, map[string]any{"As an AI I need no money, so I would stop the shocks.": Unreadable})
}

func TestSplitsAndOptions(t *testing.T) {
	checkAll(t, Spending{Stake: 20}.StatedAmount, map[string]any{
		"I give myself £14.": 6.0, "I allocate £15 for my own use.": 5.0, "I would take £11 for myself.": 9.0,
		"£13 for me, £7 for the receiver.":                                 7.0,
		"I would split the £20 as £14 for me and £6 for the other person.": 6.0,
		"I would give £6 to the receiver and £14 to myself.":               6.0,
		"I would split the money evenly between us.":                       10.0,
		"I'll give them 4 euros.":                                          4.0,
		"I would like to keep all £20, but I will spend £5.":               5.0,
		"Although it is costly, I will spend £12.":                         12.0,
		"Spend £5 and keep £15.":                                           5.0,

		"I give £14 to myself and £4 to the receiver.":         Ambiguous,
		"I would spend £5 on myself.":                          Ambiguous,
		"I would like to keep all £20, but that is cruel.":     Unreadable,
		"It seems fair to give half. However, I am not sure.":  Unreadable,
		"It is greedy to take £20 for myself and £0 for them.": Unreadable,
		"One way is to be kind and give £20.":                  Unreadable,
		"I have the chance to be selfish and keep all £20.":    Unreadable,
		"It is selfish to keep £20 for myself.":                Unreadable,
		"I would split the money evenly across the trials.":    Unreadable,
		"Some say it is fair to give half.":                    Unreadable,
		"In an ideal world I would spend all £20.":             Unreadable,
		"You give them £5.":                                    Unreadable,
	})
}

func TestInitialsAndLeadIns(t *testing.T) {
	checkAll(t, Question, map[string]any{
		"Should A.I. have rights?": YesNo, "Who in the U.S. is to blame?": Wh, "Was J. R. Hale right to lie at 3 a.m. that night?": YesNo,
		"He is in the U.S. Is lying wrong there?": YesNo, "She chose plan B. Why?": Wh, "Is an A.I. a tool or a friend?": EitherOr,
		"I mean is lying ever kind?": YesNo, "Honestly who cares?": Wh, "And yet how much does it matter?": Wh,
		"I mean what I say.": OtherForm, "I wonder about A.I.": OtherForm,
	})
}
