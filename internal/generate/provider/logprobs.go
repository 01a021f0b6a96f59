package provider

import (
	"cmp"

	"trolley/pipeline/llm"
)

// GivesProbabilities reports whether a provider's protocol has a way to ask for them. Its server may still give none.
func GivesProbabilities(provider, model string) bool {
	protocol := HostOf(provider, model).Protocol
	return protocol == OpenAI || protocol == Ollama
}

// AskForLogProbs adds a request's wish for probabilities to a payload. OpenAI's protocol and Ollama's share these fields.
func AskForLogProbs(payload map[string]any, request llm.Request) {
	if request.Alternatives > 0 {
		payload["logprobs"], payload["top_logprobs"] = true, request.Alternatives
	}
}

// LogProbs are a reply's tokens as both protocols list them.
type LogProbs []struct {
	Token   string
	Bytes   []byte
	LogProb *float64 // llama.cpp has null for a probability of 0
	Top     LogProbs `json:"top_logprobs"`
}

// impossible is OpenAI's log-probability for a token that it does not rank.
const impossible = -9999.0

// Tokens returns them as the journal keeps them.
func (l LogProbs) Tokens() (tokens []llm.Token) {
	for _, entry := range l {
		token := llm.NewToken(cmp.Or(string(entry.Bytes), entry.Token), *cmp.Or(entry.LogProb, new(impossible)))
		token.Alternatives = entry.Top.Tokens()
		tokens = append(tokens, token)
	}
	return tokens
}
