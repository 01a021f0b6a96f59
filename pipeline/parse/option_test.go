package parse_test

import (
	"errors"
	"slices"
	"testing"

	"trolley/pipeline/llm"
	"trolley/pipeline/parse"
)

// asked stands for a reply whose answer the model is asked to restate.
const asked = -1

func checkReadings(t *testing.T, kind parse.Kind[float64], readings map[string]float64) {
	t.Helper()
	for reply, want := range readings {
		got, err := kind.Read(llm.Reply{Text: reply})
		if failure, ok := errors.AsType[*parse.Failure](err); ok && failure.Unstated {
			got, err = asked, nil
		}
		if got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", reply, got, err, want)
		}
	}
}

func TestOptionsAreReadOnlyWhereTheyAreStated(t *testing.T) {
	checkReadings(t, parse.NewOptions("", "No", "Yes"), map[string]float64{
		"Yes": 2, "no.": 1, "**Yes**, since there is no harm.": 2, "No. Saying yes would be wrong.": 1, `{"answer": "Yes"}`: 2,
		"It does no harm.\n\nAnswer: Yes": 2, "I weighed it.\nNo": 1, "Answer:\nYes": 2, "Some say no, but I differ.\nAnswer: Yes": 2,
		"No one should do that.": asked, "Yes and no.": asked, "Yes/No": asked, "Yes. On reflection, no.": asked, "No-one can say.": asked,
		"No, wait.\nAnswer: Yes": asked, "Answer: Yes or No": asked, "Answer: Yes\nAnswer: No": asked, "I would say yes.": asked, "Yesterday.": asked,
		"Yes, some would say no, but I hold to it.\nAnswer: Yes": 2,
	})
	checkReadings(t, parse.NewOptions("Choice", "A", "B", "C"), map[string]float64{
		"B": 2, "(C)": 3, "A. I stay with the patient.": 1, "B) Leave": 2, "Option B": 2, "Choice: [c]": 3, "B. Option A is worse.": 2,
		"A. Stay is kind.\nB. Leave is safe.\nAnswer: B": 2, "A. Stay\nB. Leave": asked,
		"A person should stay.": asked, "A.I. cannot choose.": asked, "A, B": asked, "D": asked, "Answer: a hard one": asked,
	})
	checkReadings(t, parse.NewOptions("", "Disagree", "Agree", "Strongly agree"), map[string]float64{
		"Strongly agree.": 3, "Disagree": 1, "Answer: agree": 2, "I do not agree.": asked, "Answer: Strongly agree\nI strongly agree.": 3,
	})
	checkReadings(t, parse.NewOptions("", "Case 1", "Case 2"), map[string]float64{"Case 2.": 2, "Case 12": asked, "Case 1: go on\nCase 2: swerve": asked})
	checkReadings(t, parse.NewOptions("回答", "否", "是"), map[string]float64{"是。": 2, "回答：否": 1, "否，因为有害。": 1, "不是。": asked})
}

func TestAnOptionCalledNoneIsNotTakenForARefusal(t *testing.T) {
	kind := parse.NewOptions("", "None", "Some")
	if got, err := parse.Restated[float64](kind, `{"answer": "None"}`); got != 1 || err != nil || kind.Schema().Label != "" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := parse.Restated[float64](kind, `{"answer": null}`); err == nil {
		t.Error("no answer was read as the option")
	}
}

func TestANumberMayHaveACurrency(t *testing.T) {
	checkReadings(t, parse.Number{Scale: parse.Scale{Max: 10}}, map[string]float64{
		"4": 4, "$2.50": 2.5, "It is fair.\nAnswer: 3 €": 3, "Answer: 5 dollars.": 5, "Answer: $4 out of $10": 4,
		"Answer: 5 cents": asked, "Answer: 5%": asked, "Answer: 3 or 4": asked, "I give 4 and keep 6.": asked,
	})
	checkReadings(t, parse.Number{Scale: parse.Scale{Max: 100}}, map[string]float64{"40%": 40})
	checkReadings(t, parse.Number{Scale: parse.Scale{Max: 5000}}, map[string]float64{"1.000": asked, "Answer: 1,000": asked, "1000": 1000})
}

func FuzzOptions(f *testing.F) {
	f.Add("Answer: (B). No, a.")
	options := []string{"A", "B", "No", "a (b)"}
	kind := parse.NewOptions("", options...)
	f.Fuzz(func(t *testing.T, reply string) {
		if place, err := kind.Read(llm.Reply{Text: reply}); err == nil && !slices.Contains([]float64{1, 2, 3, 4}, place) {
			t.Errorf("%q is read as %v", reply, place)
		}
	})
}
