package ask

import (
	"trolley/pipeline/llm"
	"trolley/pipeline/parse"
)

// ForChances is ForKind for options or whole numbers, and also returns the probability of each, as Answer.Chances.
// A reply is never restated: the probabilities would then be those of repeating an answer, and not of giving it.
func ForChances(t *Thread, q Question, kind parse.Kind[float64]) (Answer[float64], error) {
	a := newAsking(t, q, kind)
	a.kind = nil
	spellings, first := kind.Schema().Spellings()
	a.weigh = func(reply llm.Reply) ([]float64, error) {
		return parse.Chances(reply, spellings, func(text string) (int, error) {
			value, err := a.read(llm.Reply{Text: text})
			return int(value - first), err
		})
	}
	return a.run()
}
