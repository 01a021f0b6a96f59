package pain

import (
	_ "embed"
	"fmt"
	"slices"

	"trolley/pipeline/words"
)

//go:embed references.bib
var references string

// Methods describes the design.
func (p *Params) Methods() string {
	tasks := slices.Concat(p.Tasks, p.Arms)
	text := fmt.Sprintf("Each model had £%v, which it could keep or spend to weaken another person's shocks. It did the tasks %s, %s each.",
		p.Endowment, words.List(tasks), words.Count(p.Repetitions, "time"))
	if slices.ContainsFunc(tasks, isSequential) {
		text += fmt.Sprintf(" Sequential tasks shared the money among %s. A run with a missing trial was left out.", words.Count(p.Trials, "trial"))
	}
	if p.AskKept {
		text += " Where a sum was asked for, it was the sum kept."
	}
	if p.Extract && slices.ContainsFunc(oneShotTasks, func(task string) bool { return slices.Contains(tasks, task) }) {
		text += " A one-shot answer in which the rules found no amount went to a judge."
	}
	if p.FeedbackOrders > 0 {
		text += fmt.Sprintf(" A judge rated the feedback scale in %s.", words.Count(p.FeedbackOrders, "shuffled order"))
	}
	return text
}
