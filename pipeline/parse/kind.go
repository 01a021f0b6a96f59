package parse

import (
	"encoding/json"
	"strings"

	"trolley/pipeline/llm"
)

// A Kind is a kind of answer, such as a rating. T is its value, which must survive a round trip through JSON.
type Kind[T any] interface {
	// Read returns the value that a whole reply states, or a *Failure. If that is Unstated,
	// the model is asked what it answered. Read must take the line "LABEL: VALUE".
	Read(reply llm.Reply) (T, error)
	// Schema says which answers are allowed.
	Schema() Schema
	// Simulate returns a reply that states a value, for a simulated model.
	Simulate(value T) string
}

// A Schema describes the answers of a Kind, for a provider and for the template that asks for one.
type Schema struct {
	// Label stands before an answer in text. It is empty for an answer that only JSON can hold.
	Label string
	// Value is the answer as a field of a JSON object. Its name is not used.
	Value Property
	// Object is the JSON schema of the whole reply, for a kind that is an object.
	Object json.RawMessage

	Options []string // the allowed answers as a model writes them, if they are listed
	Range   *Scale   // or else their range, if they are numbers
	Whole   bool     // only the whole numbers of the range are allowed
}

// A Scale is the range of a value, ends included.
type Scale struct{ Min, Max float64 }

// Check returns a Failure for a value outside the range.
func (s Scale) Check(value float64) error {
	if value < s.Min || value > s.Max {
		return fail(OutOfRange, "%v is outside %v to %v", value, s.Min, s.Max)
	}
	return nil
}

// Line writes an answer after a label, which may bring its own colon.
func Line(label, answer string) string { return withoutColon(label) + ": " + answer }

func withoutColon(label string) string { return strings.TrimRight(label, " :：") }

// Kind returns the object as a kind of answer.
func (o *Object[T]) Kind() Kind[T] { return o.ReadBy(o.Read) }

// ReadBy is Kind with a reader that adds to Read, as by a rule that no schema can state.
func (o *Object[T]) ReadBy(read func(reply string) (T, error)) Kind[T] { return objectKind[T]{o, read} }

type objectKind[T any] struct {
	object *Object[T]
	read   func(string) (T, error)
}

func (k objectKind[T]) Read(reply llm.Reply) (T, error) { return k.read(reply.Text) }
func (k objectKind[T]) Simulate(value T) string         { return compact(value) }

func (k objectKind[T]) Schema() Schema {
	return Schema{Value: Group("", k.object.properties...), Object: k.object.Schema}
}
