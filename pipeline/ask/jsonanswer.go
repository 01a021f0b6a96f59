package ask

import (
	"errors"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
)

// A JSONForm is an object with some fields of text, and then the answer. Its exported
// fields enter the script of a simulated model.
type JSONForm struct {
	Key    string
	Fields []string
	object *parse.Object[map[string]any]
}

// InJSON returns the form that has an answer under a key.
func InJSON(key string, answer parse.Schema, fields ...string) *JSONForm {
	properties := append(lists.Map(fields, parse.Text), answer.Value.Named(key))
	return &JSONForm{key, fields, parse.NewObject[map[string]any](properties...)}
}

// inForm returns the reader of an answer in a form. Any reply that does not fit may be restated.
func inForm[T any](f *JSONForm, kind parse.Kind[T]) func(llm.Reply) (T, error) {
	return func(reply llm.Reply) (value T, err error) {
		object, err := f.object.Read(reply.Text)
		if failure, failed := errors.AsType[*parse.Failure](err); failed {
			failure.Unstated = failure.Cause == parse.Invalid
			return value, failure
		}
		reply.Text = parse.AsStated(kind.Schema(), object[f.Key])
		return kind.Read(reply)
	}
}

// Words returns the first field of a reply, or the whole reply if that does not fit the form.
func (f *JSONForm) Words(reply string) string {
	if object, err := f.object.Read(reply); err == nil && len(f.Fields) > 0 {
		return object[f.Fields[0]].(string)
	}
	return reply
}

// Say writes the reply of a simulated model, with the same words in each field of text.
func (f *JSONForm) Say(words string, value any) string {
	object := map[string]any{f.Key: value}
	for _, name := range f.Fields {
		object[name] = words
	}
	return sim.JSON(object)
}

// JSONTemplate is the name of the prompt that asks for the form, in a study whose other prompts ask for text.
const JSONTemplate = "json-answer"

// JSONRequest adds that prompt to a task. A nil form adds nothing.
func JSONRequest[T any](f *JSONForm, prompts *prompt.Set[T], view T, task string) (string, error) {
	if f == nil {
		return task, nil
	}
	request, err := prompts.Render(JSONTemplate, view)
	return task + "\n\n" + request, err
}
