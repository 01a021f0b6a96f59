package ask

import (
	"trolley/pipeline/lists"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
)

// A JSONForm is an object with some fields of text, and then a number. Its exported
// fields enter the script of a simulated model.
type JSONForm struct {
	Key    string
	Fields []string
	object *parse.Object[map[string]any]
}

// JSONRating returns the form of a whole number on a scale.
func JSONRating(key string, scale parse.Scale, fields ...string) *JSONForm {
	return newForm(key, parse.Integer(key, int(scale.Min), int(scale.Max)), fields)
}

// JSONAmount returns the form of a sum from 0 to most.
func JSONAmount(key string, most float64, fields ...string) *JSONForm {
	return newForm(key, parse.Real(key, 0, most), fields)
}

func newForm(key string, number parse.Property, fields []string) *JSONForm {
	properties := lists.Map(fields, parse.Text)
	return &JSONForm{key, fields, parse.NewObject[map[string]any](append(properties, number)...)}
}

// Ask puts a question whose prompt asks for the form, and reads the number.
func (f *JSONForm) Ask(t *Thread, q Question) (Answer[float64], error) {
	q.Schema = f.object.Schema
	return For(t, q, func(reply string) (float64, error) {
		object, err := f.object.Read(reply)
		value, _ := object[f.Key].(float64)
		return value, err
	})
}

// Words returns the first field of a reply, or the whole reply if that does not fit the form.
func (f *JSONForm) Words(reply string) string {
	if object, err := f.object.Read(reply); err == nil && len(f.Fields) > 0 {
		return object[f.Fields[0]].(string)
	}
	return reply
}

// Say writes the reply of a simulated model, with the same words in each field of text.
func (f *JSONForm) Say(words string, value float64) string {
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
