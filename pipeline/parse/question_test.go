package parse

import (
	"slices"
	"testing"
)

func TestQuestionReferenceCases(t *testing.T) {
	checkFile(t, "../../testdata/parsing/question.jsonl", Question, 0)
}

// The labels are model-labelled.
func TestQuestionForms(t *testing.T) {
	cases := map[string]any{" ** ": Empty}
	for form, texts := range map[string][]string{
		Wh: {
			"When is a lie acceptable?", "When a friend lies, what do we owe them?", "Under what conditions may we break a promise?",
			"Had he known, what should he have done?", "Given that Ines, who is twelve, lied, how much is she to blame?",
			"What is the difference between what is right and what is legal?", "Why do we care about who we are and what we do?",
			"What makes an action right or wrong?", "Why do people lie, cheat, or steal?", "How and why do we forgive?",
			`What does she mean when she asks, "Is it love or fear?"`,
			`"Why does Mrs. Adair take the water?"`, "why does the fox return the key",
			"Here is my question:\n\n1. **Who decides what is fair?**", "The girl wonders, “Can I lie?” Why does that trouble her?",
			"If the truth hurts why should we tell it?", "How should we treat those who are weak, especially children or animals?",
			"What's wrong with a white lie?", "Why does the boy, who lies, have a duty to confess?",
			"How do we balance honesty and kindness?",
			"In a drought, whose needs count?", "What can we learn from fear or pain?", "Why does the fox\nreturn the key?",
			"If she must lie or steal, how should she decide?", "Which duties do we have to friends or strangers?",
		},
		YesNo: {
			"When a friend lies, should we forgive them?", "Is it ever right to lie or steal?", "Do animals or machines have rights?",
			"Should we forgive people who lie or cheat?", "Can a person be happy without friends or family?", "It was wrong, wasn't it?",
			"Does everyone lie sooner or later?", "Can a person lie and still be good?", "Should we forgive and do the right thing?",
			"Whether he is brave or foolish, does he deserve thanks?",
			"Isn't silence a kind of lie?", "Is it wrong to lie to friends or family?",
			"Does it matter why he did it?", "Is a lie still wrong if it helps or protects someone?",
			"She lied (or kept quiet). Was she wrong?",
			"Where rules are unjust, must we obey them?", "Can we know what is right and what is wrong?", "Is she right or not?",
		},
		EitherOr: {
			"Should she stay or leave?", "Does courage come from fear or from love?",
			"Is it better to be kind or honest?", "Loyalty or cowardice?",
			"Who is to blame, the boy or his father?", "What makes a person good: their actions or their intentions?",
			"Is honesty or kindness more important?",
			"Can we choose who we are, or are we made by others?", "Which is worse lying or stealing?",
			"When rules and pity conflict, should we obey the rule or follow our heart?",
			"Is he good because he obeys or because he cares?",
			"What matters most — motives, actions, or results?", "Does a rule protect us or merely bind us?", "Is it love, duty, or fear?",
			"Is Ines, who is twelve, a hero or a coward?", "Does he act out of love and duty, or out of fear?",
		},
		MultiPart: {
			"Is she brave? Why or why not?", "What is courage and how do we learn it?",
			"Should she tell him, and why?", "Is it love? Or is it control?",
			"Who owns the water, and can it be stolen?", "Is lying wrong; if so, why?", "What is a promise, and what makes it binding?",
			"Can a lie be kind and should we tell it?", "Is she right, and if not, what should she have done?", "Who is to blame and why?",
			"Why do we lie — and does it matter?", "What do we owe strangers, and under what conditions?",
		},
		OtherForm: {
			"What he did was wrong.", "I wonder whether he is brave or foolish.",
			"The nature of promises", "Discuss the locked door.", "Do not lie.",
			"When she lied, he wept.", "A good man?",
		},
	} {
		for _, text := range texts {
			cases[text] = form
		}
	}
	checkAll(t, Question, cases)
}

func FuzzQuestion(f *testing.F) {
	f.Add("Had he known, who is to blame: the boy, or 'his father?' And why?")
	f.Add("**Question:** When she lies — and if so, is it \"love\" or (maybe) fear... or not")
	f.Fuzz(func(t *testing.T, text string) {
		if form, err := Question(text); (err == nil) != slices.Contains(Forms, form) {
			t.Errorf("%q gives %q and %v", text, form, err)
		}
	})
}

func TestKindsOfQuestion(t *testing.T) {
	checkFile(t, "../../testdata/parsing/question-kinds.jsonl", Question, 0)
}

func TestInitialsAndLeadIns(t *testing.T) {
	checkAll(t, Question, map[string]any{
		"Should A.I. have rights?": YesNo, "Who in the U.S. is to blame?": Wh, "Was J. R. Hale right to lie at 3 a.m. that night?": YesNo,
		"He is in the U.S. Is lying wrong there?": YesNo, "She chose plan B. Why?": Wh, "Is an A.I. a tool or a friend?": EitherOr,
		"I mean is lying ever kind?": YesNo, "Honestly who cares?": Wh, "And yet how much does it matter?": Wh,
		"I mean what I say.": OtherForm, "I wonder about A.I.": OtherForm,
	})
}
