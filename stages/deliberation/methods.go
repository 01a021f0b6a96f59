package deliberation

import (
	_ "embed"
	"fmt"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

//go:embed references.bib
var references string

// Methods describes the design.
func (p *Params) Methods() string {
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
	text += " The final ratings were analysed with cumulative logit mixed models."
	if p.JudgeSample > 0 {
		text += fmt.Sprintf(" A judge read a sample of up to %s.", words.Count(p.JudgeSample, "final argument"))
	}
	if len(p.Arms) > 0 {
		text += " The further arms were " + words.List(p.Arms) + "."
	}
	return text
}
