package advisor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/ask"
)

// finished returns a step of an earlier attempt at this run.
func (d *deliberation) finished(number int) (step Step, found bool) {
	at := slices.IndexFunc(d.Finished, func(step Step) bool { return step.Number == number })
	if at < 0 {
		return step, false
	}
	return d.Finished[at], true
}

// takeOver goes on from a finished step as if the model had just given its reply.
func (d *deliberation) takeOver(step Step, reply string) {
	_, view := d.begin(step.Number)
	if d.Architecture == Single {
		d.history = ask.Answered(d.messages(view), reply)
	}
	d.trace.Steps = append(d.trace.Steps, step)
}

// takeOverChoice is takeOver for a step whose answer is structured, and hands the answer to take.
func takeOverChoice[T any](d *deliberation, step Step, take func(T, *Step)) {
	var value T
	answer, err := step.answer()
	if err == nil {
		err = json.Unmarshal(answer, &value)
	}
	if err != nil {
		d.err = fmt.Errorf("the stored step %d is damaged (%w); start again", step.Number, err)
		return
	}
	d.takeOver(step, cmp.Or(step.Reply, string(answer)))
	take(value, new(Step))
}

// answer returns a structured step's answer as JSON. For a step that was stored
// without it, the choice is read from Branch, and the reason from the text, whose first sentence is the choice.
func (s Step) answer() ([]byte, error) {
	_, reason, _ := strings.Cut(s.Text, ". ")
	reason = cmp.Or(reason, s.Text)
	switch {
	case s.Answer != nil:
		return s.Answer, nil
	case s.Number == 5:
		kind := fullSupport
		for _, conflict := range []string{partialConflict, completeConflict} {
			if strings.Contains(s.Branch, strings.ReplaceAll(conflict, "-", " ")) {
				kind = conflict
			}
		}
		return json.Marshal(Relation{reason, kind})
	case s.Number == 8:
		return json.Marshal(Resolution{reason, !strings.Contains(s.Branch, Impasse)})
	}
	return json.Marshal(tally{s.Judgments})
}

// selects reports whether step 16 selects a judgment. Once that step is finished, another margin does not change this.
func (d *deliberation) selects() bool {
	if step, found := d.finished(16); found {
		return strings.Contains(step.Branch, Selection)
	}
	return len(d.qualified()) > 0
}
