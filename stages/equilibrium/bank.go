package equilibrium

import (
	"fmt"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/stages/equilibrium/advisor"
)

func (e *experiment) retrieves() bool { return slices.Contains(e.Architectures, advisor.KRB) }

// fillsBank reports whether some run of the design can be retrieved by a later one.
func (e *experiment) fillsBank() bool {
	return e.BankCases > 0 && e.Rounds > 1 && slices.ContainsFunc(e.Architectures, func(a string) bool {
		return slices.Contains(e.BankArchitectures, a)
	})
}

// learn indexes the principles base.
func (e *experiment) learn() (knowledge advisor.Knowledge, err error) {
	documents, err := documentsSource.Get(e.g)
	if err != nil || !e.retrieves() {
		return knowledge, err
	}
	var dilemmas []string
	if e.fillsBank() {
		dilemmas = lists.Map(e.runs, func(r *run) string { return r.Text })
	} else if e.BankCases > 0 {
		e.g.Notef("warning: the reasoning bank stays empty; it needs two rounds, and runs of one of bank_architectures")
	}
	var embedder params.Model
	if e.Embedder != nil {
		embedder = *e.Embedder
	}
	err = e.g.Run("embeddings", []ask.Job{{Model: embedder, Run: func(t *ask.Thread) (err error) {
		knowledge, _, err = e.Learn(t, documents, dilemmas)
		return err
	}}})
	return knowledge, err
}

// adviseWithBank runs KRB a round at a time. A round's bank is closed before it
// starts, so what a run retrieves cannot depend on which others happened to finish.
func (e *experiment) adviseWithBank(knowledge advisor.Knowledge, judges advisor.Panel) error {
	for round := 1; e.retrieves() && round <= e.lastRound(); round++ {
		if err := e.admit(round-1, judges); err != nil {
			return err
		}
		known := e.WithBank(knowledge, e.cases())
		inRound := func(r *run) bool { return r.Architecture == advisor.KRB && r.Round == round }
		for _, r := range e.runs {
			if inRound(r) {
				r.Knowledge = known
			}
		}
		if err := e.advise(fmt.Sprintf("advice with retrieval, round %d", round), inRound); err != nil {
			return err
		}
	}
	return nil
}

// lastRound is the last that this run buys.
func (e *experiment) lastRound() int { return e.g.Bought(e.Models[0].Name, e.Rounds) }

// admit has the bank's judges find the NAI of a round's runs.
func (e *experiment) admit(round int, judges advisor.Panel) error {
	candidate := func(r *run) bool {
		return e.fillsBank() && r.Round == round && r.finished() && slices.Contains(e.BankArchitectures, r.Architecture)
	}
	return e.each(fmt.Sprintf("bank, round %d", round), 2*len(judges.Judges), candidate, func(t *ask.Thread, r *run) error {
		scores, effort, err := r.showTo(t, judges, e.JudgeAlignment)
		r.banked = &advisor.Case{
			Run: r.id.String(), Dilemma: r.Dilemma, Round: r.Round, Text: r.Text, Advice: r.execution.Advice.String(),
			NAI: advisor.Indicator(advisor.NAI, scores, advisor.Kept(scores)), Origin: r.trace.And(effort.Origin),
		}
		return err
	})
}

func (e *experiment) cases() (cases []advisor.Case) {
	for _, r := range e.runs {
		if r.banked != nil {
			cases = append(cases, *r.banked)
		}
	}
	return cases
}
