package ask

import (
	"slices"
	"strconv"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
)

// restate asks the model, in the same conversation, what a reply answered. The answer's Text
// stays that reply, so nobody is ever shown the restatement. One that is of no use changes nothing.
func (a *asking[T]) restate(of backend.Result) error {
	schema := a.kind.Schema()
	view := viewOf(schema, of.Model)
	request, err := a.q.Restate(view)
	if err != nil {
		return err
	}
	q := a.q
	q.Step += backend.RestateSuffix
	q.Messages = append(slices.Clip(of.Messages), llm.Assistant(of.Reply.Text), llm.User(request))
	q.Script = sim.Restater{Reply: of.Reply.Text}
	q.Schema = nil
	if view.JSON {
		q.Schema = schema.Restatement()
	}
	call := a.newCall(q, of.Attempt)
	call.Restates = of.Key()
	call.Reader = a.reader(func(reply llm.Reply) (T, error) { return parse.Restated(a.kind, reply.Text) })

	a.bar.Expect(1)
	result, err := a.replyTo(call)
	if err != nil {
		return err
	}
	a.note(result)
	switch result.Read.Cause {
	case "":
		a.answer.Restated = true
		return a.take(result)
	case parse.Refused:
		a.answer.Cause = parse.Refused
	}
	return nil
}

// viewOf asks for an object where the provider holds the model to its schema, or where no line can hold the answer.
func viewOf(schema parse.Schema, m params.Model) prompt.Restatement {
	isEnforced := provider.EnforcesSchemas(m.Provider) && !slices.Contains(m.Omit, "schema")
	view := prompt.Restatement{JSON: isEnforced || schema.Label == "", Label: schema.Label, Options: schema.Options, Whole: schema.Whole}
	if r := schema.Range; r != nil {
		view.Lowest, view.Highest = strconv.FormatFloat(r.Min, 'f', -1, 64), strconv.FormatFloat(r.Max, 'f', -1, 64)
	}
	return view
}
