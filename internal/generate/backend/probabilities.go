package backend

import (
	"errors"
	"strings"

	"trolley/pipeline/llm"
)

var errNoProbabilities = errors.New("its server returned no probabilities; use a model and a server that give them, " +
	"or remove read: probabilities from study.yaml")

// lacksProbabilities reports whether a server ignored the request for them. A refusal or an empty reply shows nothing.
func (r Result) lacksProbabilities() bool {
	hasText := r.Reply.Ending != llm.Refused && strings.TrimSpace(r.Reply.Text) != ""
	return r.Alternatives > 0 && hasText && !r.Reply.HasProbabilities()
}
