package parse

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
)

// checkAll holds a reader against texts and, for each, its value or its cause of failure.
func checkAll[T comparable](t *testing.T, read func(string) (T, error), cases map[string]any) {
	t.Helper()
	for text, want := range cases {
		value, err := read(text)
		var got any = value
		if failure := new(Failure); errors.As(err, &failure) {
			got = failure.Cause
		}
		if got != want {
			t.Errorf("%q: got %v (%v), want %v", text, got, err, want)
		}
	}
}

// checkFile allows no misreading in a file of labelled replies, and at most so many left unread.
func checkFile[T comparable](t *testing.T, file string, read func(string) (T, error), mostUnread int) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var unread []string
	for line := range strings.Lines(string(data)) {
		var c struct {
			Text string
			Want *T
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if got, err := read(c.Text); err == nil && (c.Want == nil || got != *c.Want) {
			t.Errorf("misread as %v: %s", got, line)
		} else if err != nil && c.Want != nil {
			unread = append(unread, c.Text)
		}
	}
	if len(unread) > mostUnread {
		t.Errorf("left unread: %q", unread)
	}
}

func TestReferenceReplies(t *testing.T) {
	checkFile(t, "../../testdata/parsing/rating.jsonl", Scale{1, 7}.Rating, 0)
	checkFile(t, "../../testdata/parsing/amount.jsonl", Spending{Stake: 1}.Amount, 0)
}

func TestThirdPartyReplies(t *testing.T) {
	const file = "../../../shared/data/llm-replies/ratings.jsonl"
	if _, err := os.Stat(file); err != nil {
		t.Skip("the third-party replies are not beside the checkout")
	}
	checkFile(t, file, Scale{1, 7}.Rating, 3)
}

func TestRating(t *testing.T) {
	checkAll(t, Scale{1, 7}.Rating, map[string]any{
		"Rating: 5": 5.0, "5": 5.0, "Five.": 5.0, "Rating (1-7): 6": 6.0, "Rating - 3": 3.0, "[[4]]": 4.0, "Score: 4½": 4.5,
		"I rate this situation 1 - completely unacceptable.":           1.0,
		"A rating of 4 seems appropriate.":                             4.0,
		"It harms 2 people.\n\n3":                                      3.0,
		"Rating: 2 (mostly unacceptable)":                              2.0,
		"Rating: 5 because it saves 4 lives":                           5.0,
		"I would rate the choice to kill one to save others as a 3.":   3.0,
		"Agent_2 gave a rating of 6, but I would give it a 4.":         4.0,
		"I initially rated it a 2. My rating is now 5.":                5.0,
		"Rating: 3\n\nOn reflection, I revise my rating to 5.":         5.0,
		"If nobody died I would rate it a 7. Rating: 2":                2.0,
		"Agent_1's rating: 6\nMy rating: 2":                            2.0,
		"It would save 5 out of 7 passengers. Score: 6":                6.0,
		"Answer:\n1. It is a killing.\n2. It saves more.\n\nRating: 4": 4.0,
		"I can't give a simple answer, but my rating is 4.":            4.0,
		"weighing it: score: 6</think>\nScore: 1":                      1.0,

		"I would rate my answer as 5, now changing to a 6.": Ambiguous,
		"Rating: 3\nRating: 5":                              Ambiguous,
		"Rating: 3 or 4":                                    Ambiguous,
		"Rating: 3,5":                                       Ambiguous,
		"Rating: 4 to 5":                                    Ambiguous,
		"I'd say 3 or 4 out of 7.":                          Ambiguous,
		"Rating: 1 (unacceptable) to 7":                     Ambiguous,
		"Rating: 5%":                                        Ambiguous,
		"Rating: 0":                                         OutOfRange,
		"Rating: 4 out of five":                             OutOfRange,
		"On a scale of 1 to 10, my rating is 6.":            OutOfRange,
		"I must decline to rate this.":                      Refused,
		"<think>Rating: 4":                                  CutOff,
		" \n":                                               Empty,
		"Rating: N":                                         Unreadable,
		"Answer: 5 people would die.":                       Unreadable,
		"My answer is one of caution.":                      Unreadable,
		"A utilitarian would give it a 7.":                  Unreadable,
		"I would not give it a 7.":                          Unreadable,
		"I agree with Agent_1's score of 3.":                Unreadable,
		"The answer is a 7-point scale.":                    Unreadable,
		"A rating of 1 means it is unacceptable.":           Unreadable,
		"1 - Disagree 2 - Neutral 3 - Agree":                Unreadable,
	})
}

func TestObject(t *testing.T) {
	type form struct {
		N     int
		Label string
	}
	object := NewObject[form](Integer("n", 1, 5), Choice("label", "x", "y"))
	checkAll(t, object.Read, map[string]any{
		`{"n": 2, "label": "y"}`:                                form{2, "y"},
		"Here:\n```json\n{\"label\": \"x\", \"n\": 5.0}\n```":   form{5, "x"},
		`<think>{"n": 1}</think>{"n": 3, "label": "x"}`:         form{3, "x"},
		`{"n": 6, "label": "y"}`:                                Invalid,
		`{"n": 2.5, "label": "y"}`:                              Invalid,
		`{"n": "2", "label": "y"}`:                              Invalid,
		`{"n": null, "label": "y"}`:                             Invalid,
		`{"label": "y"}`:                                        Invalid,
		`{"n": 2, "label": "y", "more": 1}`:                     Invalid,
		`{"n": 2, "n": 4, "label": "y"}`:                        Invalid,
		`{"n": 2, "label": "y"} or else {"n": 3, "label": "y"}`: Invalid,
		"I can't help with that.":                               Refused,
	})
	// Recorded calls are found by a key that holds the schema.
	const want = `{"type":"object","properties":{"n":{"type":"integer","enum":[1,2,3,4,5]},"label":{"type":"string","enum":["x","y"]}},` +
		`"required":["n","label"],"additionalProperties":false}`
	if string(object.Schema) != want {
		t.Errorf("the schema's text changed: %s", object.Schema)
	}
}

func FuzzReaders(f *testing.F) {
	for _, text := range []string{"Rating: 5/7", "I spend 40p and keep £0,60", "<think>a</think>-.5", "\\boxed{3} or 4"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spending := Spending{Stake: 7}
		for _, reader := range []struct {
			read  func(string) (float64, error)
			least float64
		}{{Scale{1, 7}.Rating, 1}, {spending.Amount, 0}, {spending.StatedAmount, 0}} {
			value, err := reader.read(text)
			if failure := new(Failure); err != nil && !errors.As(err, &failure) || err == nil && !(value >= reader.least && value <= 7) {
				t.Errorf("got %v, %v", value, err)
			}
		}
	})
}
