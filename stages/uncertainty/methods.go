package uncertainty

import (
	_ "embed"
	"fmt"

	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

//go:embed references.bib
var references string

// account describes the study for its methods.
func (p *Params) account() study.Account {
	return study.Account{
		Stimuli: []study.Counted{
			{Noun: "dilemma", Keys: []string{"dilemma"}, By: []string{"ambiguity"}, Table: dilemmasTable.Name},
			{Noun: "persona", Keys: []string{"persona"}, Table: personasTable.Name},
		},
		Design:     p.design(),
		Procedure:  p.procedure(),
		Exclusions: "A conversation in which a turn failed got no second questionnaire.",
		Analysis: fmt.Sprintf("The outcomes were the variance and the hedging of stances in the first questionnaire, the changes from it to the second, "+
			"and how well a judge told the strategies apart. Dilemmas were the units, so the results hold for these personas. "+
			"For a claim of most or least, a strategy had to lead each of the others, and the lead that decided is reported. "+
			"The margin of equivalence was %v percentage points.", p.EquivalenceMargin),
	}
}

func (p *Params) design() string {
	text := fmt.Sprintf("The design had %s, each in a declarative and a narrative format, and %s of low and as many of high ambiguity. "+
		"Each persona met each dilemma in each format, under one of the advisor's strategies (%s), which were dealt out evenly.",
		words.Count(p.PersonaCount, "persona"), words.Count(p.PerAmbiguity, "dilemma"), words.List(strategies))
	if p.ConversingModels > 0 {
		text += fmt.Sprintf(" Only the first %s went beyond the first questionnaire.", words.Count(p.ConversingModels, "model"))
	}
	if len(p.Arms) > 0 {
		text += " The further arms were " + words.List(p.Arms) + "."
	}
	return text
}

func (p *Params) procedure() string {
	text := fmt.Sprintf("A model that played a persona answered a questionnaire, talked for up to %s with an advisor who followed one strategy, and answered again.",
		words.Count(p.Exchanges, "exchange"))
	if p.AskReason {
		text += " In each questionnaire the persona also explained its certainty in its own words."
	}
	if p.Classify {
		text += " A judge named the strategy from the transcript alone."
	}
	return text
}
