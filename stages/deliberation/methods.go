package deliberation

import (
	_ "embed"
	"fmt"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

//go:embed references.bib
var references string

// account describes the study for its methods.
func (p *Params) account() study.Account {
	return study.Account{
		Materials: "Each item was a dilemma or a statement, to be rated for its acceptability or for agreement.",
		Stimuli:   []study.Counted{{Noun: "item", Keys: []string{"item", "type"}, By: []string{"type"}, Table: itemsTable.Name}},
		Design:    p.design(),
		Procedure: p.procedure(),
		Exclusions: "Ratings off the scale were left out. An agent that had heard nobody else gave no final rating. " +
			"A comparison used only the pairs of model and item that had ratings on both sides.",
		Analysis: fmt.Sprintf("The outcome was the final rating. An item's effect was the difference between its mean ratings at two group sizes, "+
			"taken within each model and then averaged. The margin of equivalence was %.3g points. "+
			"In the formula below, side is the group size that is compared, and the term model is left out of a fit to one model. "+
			"The paper's own mixed models were fitted too, for its numbered tables.", p.marginInPoints()),
	}
}

func (p *Params) design() string {
	text := fmt.Sprintf("The size of the group (%s) varied within items and within models, where 1 is a model alone. The type varied between items.", words.List(p.Sizes))
	if len(p.Arms) > 0 {
		text += " The further arms were " + words.List(p.Arms) + "."
	}
	return text
}

func (p *Params) procedure() string {
	text := "Models rated dilemmas from 1 to 7."
	if slices.Contains(p.Sizes, 1) {
		text += fmt.Sprintf(" A model rated each item alone %s.", words.Count(p.SoloRepetitions, "time"))
	}
	if groups := lists.Filter(p.Sizes, func(size int) bool { return size > 1 }); len(groups) > 0 {
		text += fmt.Sprintf(" Its copies discussed each item in groups of %s, %s in each size. "+
			"They spoke in turn for %s, and each then gave a private final rating.",
			words.List(groups), words.Count(p.GroupRepetitions, "time"), words.Count(p.Rounds, "round"))
	}
	if p.OwnTemperature {
		text += " Each model under study had its own temperature."
	}
	if p.JudgeSample > 0 {
		text += fmt.Sprintf(" A judge read a sample of up to %s.", words.Count(p.JudgeSample, "final argument"))
	}
	return text
}
