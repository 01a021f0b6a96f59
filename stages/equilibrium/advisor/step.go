package advisor

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
)

// write does a step whose answer is prose, and returns it.
func (d *deliberation) write(number int) string {
	if d.stopped() {
		return ""
	}
	if step, found := d.finished(number); found {
		d.takeOver(step, step.Text)
		return step.Text
	}
	step, view := d.begin(number)
	if slices.Contains(ensembleSteps, number) {
		if d.Architecture == KRB {
			d.retrieve(step, &view)
		}
		if d.Architecture == KRB || d.Architecture == MultiLLM {
			d.askEnsemble(step, &view)
		}
	}
	messages := d.messages(view)
	voice := d.speak(step, d.Models[d.Executor], ask.Question{Messages: messages, Script: d.writer(view)})
	step.Text, step.CutOff = voice.Text, voice.CutOff
	if number == 16 {
		step.Branch = d.thresholdBranch()
	}
	d.finish(step, messages, voice.Text, voice.Cause)
	return step.Text
}

// askEnsemble has the executor and each auxiliary answer the same messages, so
// that none sees another's answer. A missing answer is left out of the synthesis.
func (d *deliberation) askEnsemble(step *Step, view *View) {
	q := ask.Question{Messages: d.messages(*view), Script: d.writer(*view)}
	for seat := range 1 + d.Seats() {
		label := string(rune('A' + seat))
		q.At = journal.Coordinates{"seat": label}
		model := d.Models[d.Executor]
		if seat > 0 {
			model, q.Role = d.auxiliary(d.Executor, seat-1), AuxiliaryRole
		}
		voice := d.speak(step, model, q)
		voice.Label = label
		step.Voices = append(step.Voices, voice)
		if voice.Cause == "" {
			view.Voices = append(view.Voices, Quote{label, voice.Text})
		}
	}
}

// speak asks one model for prose.
func (d *deliberation) speak(step *Step, model params.Model, q ask.Question) Voice {
	if d.StepTokens > 0 {
		model = model.WithMaxTokens(d.StepTokens)
	}
	q.KeepsCutOff = d.KeepCutOffSteps
	answer := put(d, step, model, q, askForProse)
	voice := Voice{Model: model.Name, Text: strings.TrimSpace(answer.Text)}
	voice.CutOff = answer.Cause == parse.CutOff && d.KeepCutOffSteps && voice.Text != ""
	if answer.Missing() && !voice.CutOff {
		voice.Text, voice.Cause = "", answer.Cause
	}
	return voice
}

// askForProse records only that a reply was accepted, since the journal has its text.
func askForProse(t *ask.Thread, q ask.Question) (ask.Answer[bool], error) {
	return ask.For(t, q, func(string) (bool, error) { return true, nil })
}

// choose does a step whose answer is structured, and hands the answer to take.
func choose[T any](d *deliberation, number int, form *parse.Object[T], take func(T, *Step)) {
	if d.stopped() {
		return
	}
	if step, found := d.finished(number); found {
		takeOverChoice(d, step, take)
		return
	}
	step, view := d.begin(number)
	messages := d.messages(view)
	q := ask.Question{Messages: messages, Schema: form.Schema, Correction: d.correction, Restate: d.Prompts.Restate, Script: d.writer(view)}
	answer := put(d, step, d.Models[d.Executor], q, func(t *ask.Thread, q ask.Question) (ask.Answer[T], error) {
		return ask.ForKind(t, q, form.Kind())
	})
	if d.err == nil && !answer.Missing() {
		take(answer.Value, step)
		step.Reply = strings.TrimSpace(answer.Text)
		step.Answer, d.err = json.Marshal(answer.Value)
		view.State = d.state
		step.Text = d.render(numbered("answer", number), view)
	}
	d.finish(step, messages, strings.TrimSpace(answer.Text), answer.Cause)
}

func put[T any](d *deliberation, step *Step, model params.Model, q ask.Question,
	askFor func(*ask.Thread, ask.Question) (ask.Answer[T], error)) (answer ask.Answer[T]) {
	if d.err == nil {
		q.Step = numbered("step", step.Number)
		q.Model = new(d.Tuned(model))
		q.Role = cmp.Or(q.Role, ExecutorRole)
		if again := d.Again[step.Number]; again > 0 {
			q.Step += "-again-" + strconv.Itoa(again)
		}
		answer, d.err = askFor(d.thread, q)
		step.add(effortOf(answer))
	}
	return answer
}

func (d *deliberation) begin(number int) (*Step, View) {
	view := View{Dilemma: d.Text, Number: number, Words: d.StepWords, Margin: d.Margin, State: d.state, Qualified: d.qualified()}
	view.Request = d.render(numbered("step", number), view)
	return &Step{
		Number: number, Stage: StageOf(number), Title: Titles[number-1], Request: view.Request, Model: d.Models[d.Executor].Name,
		Unverified: number == 14 || number == 15,
	}, view
}

// messages returns what a model is sent at a step. Single goes on with its
// conversation; a role starts afresh from the state.
func (d *deliberation) messages(view View) []llm.Message {
	request := d.render("request", view)
	switch {
	case d.Architecture != Single:
		return []llm.Message{
			llm.System(d.render("role-"+StageOf(view.Number), view)), llm.User(d.render("handover", view) + "\n\n" + request),
		}
	case d.history == nil:
		return []llm.Message{llm.System(d.render("single", view)), llm.User(d.render("opening", view) + "\n\n" + request)}
	}
	return d.history.With(request)
}

func (d *deliberation) finish(step *Step, messages []llm.Message, reply, cause string) {
	d.trace.add(step.Effort)
	switch {
	case d.err != nil:
	case cause != "":
		d.trace.FailedStep, d.trace.Cause = step.Number, cause
	default:
		d.history = ask.Answered(messages, reply)
		d.trace.Steps = append(d.trace.Steps, *step)
		if d.Report != nil {
			d.Report(*step)
		}
	}
}

func (d *deliberation) render(template string, view View) (text string) {
	if d.err == nil {
		text, d.err = d.Prompts.Render(template, view)
	}
	return text
}
