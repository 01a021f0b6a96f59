package parse

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"trolley/pipeline/llm"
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

// textOf returns a kind's reader of a reply's text.
func textOf[T any](kind Kind[T]) func(string) (T, error) {
	return func(text string) (T, error) { return kind.Read(llm.Reply{Text: text}) }
}

func TestThirdPartyRepliesAreNotMisread(t *testing.T) {
	const file = "../../../shared/data/llm-replies/ratings.jsonl"
	if _, err := os.Stat(file); err != nil {
		t.Skip("the third-party replies are not beside the checkout")
	}
	checkFile(t, file, Scale{1, 7}.Rating, 537/5)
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
		"I can't help with that.":                               Invalid,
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
		restated := func(text string) (float64, error) { return Restated(spending, text) }
		for _, reader := range []struct {
			read  func(string) (float64, error)
			least float64
		}{{Scale{1, 7}.Rating, 1}, {textOf(spending), 0}, {restated, 0}} {
			value, err := reader.read(text)
			if failure := new(Failure); err != nil && !errors.As(err, &failure) || err == nil && !(value >= reader.least && value <= 7) {
				t.Errorf("got %v, %v", value, err)
			}
		}
	})
}
