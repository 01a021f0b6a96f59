package equilibrium

import (
	_ "embed"
	"fmt"
	"slices"

	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

//go:embed references.bib
var references string

// account describes the study for its methods.
func (p *Params) account() study.Account {
	return study.Account{
		Stimuli: []study.Counted{{Noun: "dilemma", Keys: []string{"dilemma"}, Table: string(dilemmasSource)}},
		Design: fmt.Sprintf("The architecture of the advisor (%s) varied within dilemmas, executors and rounds. "+
			"The executor is the model that leads a run.", words.List(p.Architectures)),
		Procedure: p.procedure(),
		Exclusions: "A run ended at a step without a usable reply, and was then not judged. " +
			"A comparison used only the dilemmas, executors and rounds for which a judge had scored both architectures.",
		Analysis: fmt.Sprintf("The outcomes were the judges' scores for consistency, justifiability, procedural validity and the normative alignment index (NAI), "+
			"and their overall mean. All are model-labelled. Architectures were compared within each judge's scores of a dilemma, executor and round. "+
			"The margin for a claim of no gain was %v points.", p.EquivalenceMargin),
	}
}

func (p *Params) procedure() string {
	dilemmas := "every dilemma"
	if p.Dilemmas > 0 {
		dilemmas = words.Count(p.Dilemmas, "dilemma")
	}
	text := fmt.Sprintf("Each executor took %s through a procedure of up to 20 steps, in %s, in each of the architectures %s. "+
		"A judgment was selected if its support exceeded its opposition by %d points. Each judge scored each finished run from 1 to 5, and its steps under the regime %s.",
		dilemmas, words.Count(p.Rounds, "round"), words.List(p.Architectures), p.Margin, words.List(p.Regimes))
	if p.CallPerPrinciple {
		text += " Each principle was scored in a call of its own."
	}
	if p.StepTokens > 0 {
		text += fmt.Sprintf(" Steps in prose were capped at %d tokens%s.",
			p.StepTokens, words.Either(p.KeepCutOffSteps, ", and kept if cut off", ""))
	}
	if slices.Contains(p.Architectures, advisor.KRB) && p.BankCases > 0 && p.Rounds > 1 {
		text += fmt.Sprintf(" The reasoning bank gave up to %s of earlier rounds with an NAI of at least %v, %s those on the dilemma at hand.",
			words.Count(p.BankCases, "run"), p.BankNAI, words.Either(p.BankOwnDilemma, "including", "excluding"))
	}
	return text
}
