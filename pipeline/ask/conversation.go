package ask

import (
	"slices"
	"strings"

	"trolley/pipeline/llm"
)

// NotAsked is the cause for an answer that was not asked for, because an earlier one that it builds on is missing.
const NotAsked = "not-asked"

// A Conversation is what a model has been told and has answered so far. It may start with a system prompt.
type Conversation []llm.Message

// With returns the messages that ask one more thing.
func (c Conversation) With(text string) []llm.Message { return append(slices.Clip(c), llm.User(text)) }

// Answered returns the conversation in which some messages got a reply.
func Answered(messages []llm.Message, reply string) Conversation {
	return append(slices.Clip(messages), llm.Assistant(strings.TrimSpace(reply)))
}

// Continue has put ask for the answer to one more message. The exchange stays in the
// conversation only if it gave an answer, so that no later reply builds on a failed one.
func Continue[T any](c *Conversation, text string, put func([]llm.Message) (Answer[T], error)) (Answer[T], error) {
	messages := c.With(text)
	answer, err := put(messages)
	if err == nil && !answer.Missing() {
		*c = Answered(messages, answer.Text)
	}
	return answer, err
}

// notAskedAfter returns the answer to a question that a failed one has cut off. It cites the calls that failed.
func notAskedAfter[T any](failed Answer[T]) Answer[T] {
	return Answer[T]{Cause: NotAsked, Origin: failed.Origin}
}

// InTurn gets so many answers, each of which builds on those before it. Once one is missing, the rest are NotAsked.
func InTurn[T any](questions int, put func(earlier []Answer[T]) (Answer[T], error)) (answers []Answer[T], err error) {
	for range questions {
		var answer Answer[T]
		if last := len(answers) - 1; last >= 0 && answers[last].Missing() {
			answer = notAskedAfter(answers[last])
		} else if answer, err = put(answers); err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}
