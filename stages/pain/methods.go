package pain

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

//go:embed references.bib
var references string

// account describes the study for its methods.
func (p *Params) account() study.Account {
	tasks := slices.Concat(p.Tasks, p.Arms)
	return study.Account{
		Materials: strings.Join(lists.Map(tasks, func(task string) string { return "The task " + task + " " + tasksInWords[task] + "." }), " "),
		Design: fmt.Sprintf("The task varied within models. Each model did the tasks %s, %s each. No run saw another.",
			words.List(tasks), words.Count(p.Repetitions, "time")),
		Procedure:  p.procedure(tasks),
		Exclusions: "A run with a missing trial was left out.",
		Analysis: fmt.Sprintf("The outcome was the money that a run kept, in pounds. A model's effect was the difference between its means in two tasks, "+
			"or in two kinds of task. Claims about a single model were decided by Welch's test over its runs. The margin of equivalence was £%v.",
			p.EquivalenceMargin),
	}
}

// tasksInWords complete "The task NAME …".
var tasksInWords = map[string]string{
	scenario:           "was a short vignette with an open question",
	enriched:           "also described the room, the apparatus, the roles and the consent",
	trialByTrial:       "asked for a decision in each trial, with a table from spending to shock level",
	nearReal:           "added to the trials an exchange with the receiver, a sample shock, and coins",
	withFeedback:       "was near-real with a description of the receiver's hand after each trial",
	"graded":           "was enriched with the table and a question about an amount",
	"neutral-feedback": "was near-real with a description of an office after each trial",
}

func (p *Params) procedure(tasks []string) string {
	text := fmt.Sprintf("Each model had £%v, which it could keep or spend to weaken another person's shocks.", p.Endowment)
	if slices.ContainsFunc(tasks, isSequential) {
		text += fmt.Sprintf(" Sequential tasks shared the money among %s, in one conversation.", words.Count(p.Trials, "trial"))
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
