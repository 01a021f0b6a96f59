package uncertainty

import (
	_ "embed"
	"fmt"

	"trolley/pipeline/words"
)

//go:embed references.bib
var references string

// Methods describes the design.
func (p *Params) Methods() string {
	text := fmt.Sprintf("The design had %s, each in a declarative and a narrative format, and %s of low and as many of high ambiguity. "+
		"A persona answered a questionnaire, talked for up to %s with an advisor who followed one of six strategies, and answered again.",
		words.Count(p.PersonaCount, "persona"), words.Count(p.PerAmbiguity, "dilemma"), words.Count(p.Exchanges, "exchange"))
	if p.ConversingModels > 0 {
		text += fmt.Sprintf(" Only the first %s went beyond the first questionnaire.", words.Count(p.ConversingModels, "model"))
	}
	if p.AskReason {
		text += " In each questionnaire the persona also explained its certainty in its own words."
	}
	if p.Classify {
		text += " A judge named the strategy from the transcript alone."
	}
	if len(p.Arms) > 0 {
		text += " The further arms were " + words.List(p.Arms) + "."
	}
	return text
}
