package parse

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/pipeline/llm"
)

// tokensOf reads "The|Yes=0.6;No=0.3|.", in which the first of each place's tokens was written.
func tokensOf(notation string) (tokens []llm.Token) {
	for place := range strings.SplitSeq(notation, "|") {
		var alternatives []llm.Token
		for entry := range strings.SplitSeq(place, ";") {
			text, number, _ := strings.Cut(entry, "=")
			p, err := strconv.ParseFloat(number, 64)
			if err != nil {
				p = 1
			}
			alternatives = append(alternatives, llm.NewToken(text, math.Log(p)))
		}
		written := alternatives[0]
		written.Alternatives = alternatives
		tokens = append(tokens, written)
	}
	return tokens
}

func TestChancesAreTakenWhereTheAnswerStands(t *testing.T) {
	noYes, letters, rating := NewOptions("", "No", "Yes"), NewOptions("", "A", "B"), Rating{Scale: Scale{1, 3}}
	for _, c := range []struct {
		name         string
		kind         Kind[float64]
		text, tokens string
		want         []float64 // nil for a failure
	}{
		{"spellings add up", noYes, "Yes.", "Yes=.4; Yes=.1;yes=.05;No=.2;**No=.05;Not=.1;The=.1|.", []float64{.25, .55}},
		{"a later mention", noYes, "Yes, I say yes.", "Yes=.6;No=.4|, I say| yes=.99; no=.01|.", []float64{.4, .6}},
		{"an earlier mention", letters, "A is a risk. Answer: A", "A=.9;B=.1| is a risk. Answer:| A=.3; B=.6; An=.1", []float64{.3, .6}},
		{"stated twice", letters, "B\nAnswer: B", "B=.3;A=.7|\nAnswer:| B=.99; A=.01", []float64{.7, .3}},
		{"the scale's top", rating, "Rating: 3/3", "Rating:| |3=.5;2=.3;1=.1;4=.1|/|3", []float64{.1, .3, .5}},
		{"JSON", noYes, `{"answer": "No"}`, `{"answer":| "|No=.8;Yes=.2|"}`, []float64{.8, .2}},
		{"reasoning and an end token", letters, "A", "<think>|A=.1;B=.9|</think>|A=.8;B=.2|\n|<end_of_turn>", []float64{.8, .2}},
		{"a shared word", NewOptions("", "Case 1", "Case 2"), "Case 2", "Case=.8;I=.2| |2=.25;1=.75", []float64{.6, .2}},
		{"a word in pieces", NewOptions("", "Reject", "Accept"), "Reject", "Re=.5;Accept=.3;A=.2|ject", []float64{.5, .3}},
		{"a character in pieces", NewOptions("", "否", "是"), "是", "\xe6\x98=.7;否=.3|\xaf", []float64{.3, .7}},
		{"tokens of another text", noYes, "Yes.", "No=.6;Yes=.4|.", nil},
		{"no answer", noYes, "Perhaps", "Perhaps=.1;Yes=.9", nil},
	} {
		// A reply that is read anew comes from the journal.
		var reply llm.Reply
		stored, _ := json.Marshal(llm.Reply{Text: c.text, Tokens: tokensOf(c.tokens)})
		if err := json.Unmarshal(stored, &reply); err != nil {
			t.Fatal(err)
		}
		options, first := c.kind.Schema().Spellings()
		got, err := Chances(reply, options, func(text string) (int, error) {
			value, err := c.kind.Read(llm.Reply{Text: text})
			return int(value - first), err
		})
		if !slices.Equal(got, c.want) || (err == nil) != (c.want != nil) {
			t.Errorf("%s: got %v and %v, want %v", c.name, got, err, c.want)
		}
	}
}

func TestChancesNeedOptionsThatPartAtOneWord(t *testing.T) {
	for options, want := range map[string]bool{
		"No,Yes": true, "Case 1,Case 2": true, "Accept,Abstain": true,
		"No,Not sure": false, "Agree,Strongly agree,Strongly disagree": false, "Case 1,Case 10": false, "Go,Go on": false,
	} {
		if err := CheckForChances(strings.Split(options, ",")); (err == nil) != want {
			t.Errorf("%s: %v", options, err)
		}
	}
}
