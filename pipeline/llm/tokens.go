package llm

import (
	"slices"
	"unicode/utf8"
)

// MostAlternatives is the highest Request.Alternatives that every server with probabilities takes.
const MostAlternatives = 20

// A Token is a piece of text that a model wrote, or might have written.
type Token struct {
	Text string `json:"text"`
	// Bytes takes the place of Text where that would be part of a character, which JSON cannot hold.
	Bytes   []byte  `json:"bytes,omitempty"`
	LogProb float64 `json:"logprob"`
	// Alternatives are the likeliest tokens in the place of a written one, which may be among them.
	Alternatives []Token `json:"alternatives,omitempty"`
}

// NewToken returns a token of any bytes.
func NewToken(text string, logProb float64) Token {
	if !utf8.ValidString(text) {
		return Token{Bytes: []byte(text), LogProb: logProb}
	}
	return Token{Text: text, LogProb: logProb}
}

// String returns the token's bytes.
func (t Token) String() string { return t.Text + string(t.Bytes) }

// HasProbabilities reports whether the server said what else the model might have written.
func (r Reply) HasProbabilities() bool {
	return slices.ContainsFunc(r.Tokens, func(t Token) bool { return len(t.Alternatives) > 0 })
}

// A TokenScript is a Script that also answers a request for Alternatives.
type TokenScript interface {
	// Tokens splits a reply of the script.
	Tokens(model, text string) []Token
}
