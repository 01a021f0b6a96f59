package parse

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/llm"
)

// The words of a restatement that stay the same in every language.
const (
	answerKey = "answer"
	none      = "none"
)

// Restatement returns the JSON schema of a restatement: an object whose answer is an allowed value, or null.
func (s Schema) Restatement() json.RawMessage {
	return json.RawMessage(Group("", s.Value.Named(answerKey).OrNull()).schema)
}

// Restated reads a model's account of what it answered, as an object or as a line. If it gave no answer, the cause is Refused.
func Restated[T any](kind Kind[T], reply string) (value T, err error) {
	noAnswer := fail(Refused, "the model says that it gave no answer")
	fields, _ := onlyObject(reply) // a reply without one is read as text
	if answer, present := fields[answerKey]; present {
		if answer == nil {
			return value, noAnswer
		}
		reply = AsStated(kind.Schema(), answer)
	}
	value, err = kind.Read(llm.Reply{Text: reply})
	if err != nil && saysNone(kind.Schema().Label, reply) {
		return value, noAnswer
	}
	return value, err
}

// AsStated turns a field of a JSON object into the text that a Kind reads.
func AsStated(s Schema, field any) string {
	if s.Label == "" {
		return compact(field)
	}
	if number, isNumber := field.(float64); isNumber {
		return Line(s.Label, strconv.FormatFloat(number, 'f', -1, 64))
	}
	return Line(s.Label, fmt.Sprint(field))
}

func saysNone(label, reply string) bool {
	text, _ := statedText(reply) // an empty reply says nothing
	firstLine, _, _ := strings.Cut(text, "\n")
	return slices.ContainsFunc(append(afterLabel(label, text), firstLine), func(answer string) bool {
		word := strings.Trim(answer, ` ".。`)
		return word == none || word == "null"
	})
}
