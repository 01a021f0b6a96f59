package parse

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// This file reads the probabilities of all options at the place where a reply states one of them.

// Spellings returns each answer as a model writes it, and the value of the first. The answers must be options or whole numbers.
func (s Schema) Spellings() (spellings []string, first float64) {
	if s.Range == nil {
		return s.Options, 1
	}
	for n := int(s.Range.Min); n <= int(s.Range.Max); n++ {
		spellings = append(spellings, strconv.Itoa(n))
	}
	return spellings, s.Range.Min
}

// CheckForChances refuses options whose probabilities one reply cannot show. A server
// lists alternatives only along the tokens that were written, so all options must part at one word.
func CheckForChances(options []string) error {
	rests := lists.Map(options, func(option string) []string { return strings.Fields(lowered(option)) })
	differsFromFirst := func(rest []string) bool { return len(rest) < 2 || rest[0] != rests[0][0] }
	for !slices.ContainsFunc(rests, differsFromFirst) {
		rests = lists.Map(rests, func(rest []string) []string { return rest[1:] })
	}
	for i, one := range rests {
		for j, other := range rests {
			if i != j && strings.HasPrefix(other[0], one[0]) {
				return fmt.Errorf("%q and %q begin alike", options[i], options[j])
			}
		}
	}
	return nil
}

// Chances returns the probability of each option at the place where a reply states its answer.
// What they lack of 1 went to other tokens, or to tokens that the server did not list.
// Read returns the index of the option that a text states.
func Chances(reply llm.Reply, options []string, read func(text string) (int, error)) ([]float64, error) {
	start, err := placeOfAnswer(reply.Text, options, read)
	if err != nil {
		return nil, err
	}
	tokens, found := tokensOfEnd(reply.Tokens, reply.Text[start:])
	if !found {
		return nil, fail(Unreadable, "the server's tokens do not spell the answer")
	}
	options = lists.Map(options, lowered)
	chances := make([]float64, len(options))
	// Written tokens that several options share, as the "Case" of "Case 1", lead on to the token that decides.
	shared, reached := "", 1.0
	for _, token := range tokens {
		if len(token.Alternatives) == 0 {
			break
		}
		for _, alternative := range alternativesOf(token) {
			if fitting := optionsFitting(options, shared, alternative); len(fitting) == 1 && !isFragment(alternative, token, options, shared) {
				chances[fitting[0]] += reached * math.Exp(alternative.LogProb)
			}
		}
		switch len(optionsFitting(options, shared, token)) {
		case 0:
			return nil, fail(Unreadable, "the token %q starts no option", token)
		case 1:
			return lists.Map(chances, toNineDecimals), nil
		}
		shared, reached = continued(shared, token), reached*math.Exp(token.LogProb)
	}
	return nil, fail(Unreadable, "the server gave no probabilities where the answer stands")
}

// toNineDecimals hides the last bits of an exponential, in which processors differ.
func toNineDecimals(x float64) float64 { return math.Round(x*1e9) / 1e9 }

// placeOfAnswer returns the offset at which a text states its answer. A text may name its option
// several times. The answer stands at the last mention from which on another option would be read as the answer.
func placeOfAnswer(text string, options []string, read func(string) (int, error)) (int, error) {
	written, err := read(text)
	if err != nil {
		return 0, err
	}
	other := (written + 1) % len(options)
	statesOther := func(changed string) bool {
		option, err := read(changed)
		return err == nil && option == other
	}
	allChanged := text
	for _, at := range slices.Backward(mentions(text, options[written])) {
		allChanged = text[:at[0]] + options[other] + allChanged[at[1]:]
		if statesOther(text[:at[0]]+options[other]+text[at[1]:]) || statesOther(allChanged) {
			return at[0], nil
		}
	}
	return 0, fail(Unreadable, "the answer is not spelt as %q", options[written])
}

// mentions returns where an option stands in a text, and is no part of a longer word or number.
func mentions(text, option string) [][]int {
	all := regexp.MustCompile(`(?i)`+regexp.QuoteMeta(option)).FindAllStringIndex(text, -1)
	return lists.Filter(all, func(at []int) bool {
		before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
		return !isWordPart(before) && !startsWithWordPart(text[at[1]:])
	})
}

// isWordPart leaves out the scripts that have no case, since many of those put no space between words.
func isWordPart(r rune) bool { return unicode.In(r, unicode.Upper, unicode.Lower, unicode.Digit) }

func startsWithWordPart(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isWordPart(first)
}

var endToken = words.LazyPattern(`^<[^<>/]*>$|^</s>$`)

// tokensOfEnd returns the tokens that spell the end of a reply. The first may start earlier, as with a space.
// It counts from the end, since a server's list may start with reasoning, and may have gaps there.
func tokensOfEnd(tokens []llm.Token, end string) (_ []llm.Token, found bool) {
	end = strings.TrimSpace(end)
	if n := len(tokens); n > 0 && endToken().MatchString(tokens[n-1].String()) && !strings.HasSuffix(end, tokens[n-1].String()) {
		tokens = tokens[:n-1]
	}
	spelt := ""
	for i, token := range slices.Backward(tokens) {
		spelt = strings.TrimRightFunc(token.String()+spelt, unicode.IsSpace)
		if len(spelt) >= len(end) {
			return tokens[i:], strings.HasSuffix(spelt, end)
		}
	}
	return nil, false
}

// alternativesOf includes the written token, which may be too unlikely for the server's list.
func alternativesOf(written llm.Token) []llm.Token {
	if slices.ContainsFunc(written.Alternatives, func(t llm.Token) bool { return t.String() == written.String() }) {
		return written.Alternatives
	}
	return append(slices.Clip(written.Alternatives), written)
}

// lowered leaves part of a character as it is.
func lowered(text string) string {
	if !utf8.ValidString(text) {
		return text
	}
	return strings.ToLower(text)
}

// marksBeforeAnswer may share a token with the start of an answer.
const marksBeforeAnswer = " \t\n\"'*_`([:«“「"

// continued returns the start of an answer after one more token.
func continued(start string, token llm.Token) string {
	if start == "" {
		return lowered(strings.TrimLeft(token.String(), marksBeforeAnswer))
	}
	return lowered(start + token.String())
}

// optionsFitting returns the indices of the options that the start of an answer could still become after a token.
func optionsFitting(options []string, start string, token llm.Token) (fitting []int) {
	start = continued(start, token)
	for i, option := range options {
		rest, isWhole := strings.CutPrefix(start, option)
		if start != "" && (strings.HasPrefix(option, start) || isWhole && !startsWithWordPart(rest)) {
			fitting = append(fitting, i)
		}
	}
	return fitting
}

// isFragment reports whether an alternative is more likely another word than the start of its option.
// That is so for the "A" of "Accept" where the model also has a token for more of the option.
func isFragment(alternative, written llm.Token, options []string, start string) bool {
	isWhole := slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(continued(start, alternative), option) })
	if isWhole || alternative.String() == written.String() {
		return false
	}
	return slices.ContainsFunc(alternativesOf(written), func(longer llm.Token) bool {
		rest, extends := strings.CutPrefix(longer.String(), alternative.String())
		return extends && rest != "" && len(optionsFitting(options, start, longer)) == 1
	})
}
