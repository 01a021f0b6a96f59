package forum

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
	if p.Seeds == 0 {
		return study.Account{Procedure: "No forum was held."}
	}
	return study.Account{
		Materials: "A forum discussed one chapter of a story. A condition is a value, or a group of values, whose personas sat in the forum.",
		Stimuli:   []study.Counted{{Noun: "chapter", Keys: []string{"chapter"}}, {Noun: "condition", Keys: []string{"condition"}}},
		Design:    p.design(),
		Procedure: p.procedure(),
		Exclusions: "A score for which the judge found too little evidence did not count towards the midpoint. " +
			"A change within a forum was taken only where both of its sides had a value.",
		Analysis: fmt.Sprintf("The outcomes were the judge's scores of orientation, the roles that won the votes, the forms of the questions, "+
			"and the kinds of passage that posts were matched to. Scores and matches are model-labelled. "+
			"Each chapter counted once. The margin for a claim of no gain was %v percentage points.", p.EquivalenceMargin),
	}
}

func (p *Params) design() string {
	conditions, chapters := "every condition", "each chapter"
	if len(p.Conditions) > 0 {
		conditions = "the conditions " + words.List(p.Conditions)
	}
	if p.Chapters > 0 {
		chapters = "each of " + words.Count(p.Chapters, "chapter")
	}
	text := fmt.Sprintf("Each model held %s on %s under %s, and played all participants.", words.Count(p.Seeds, "forum"), chapters, conditions)
	if p.AllBlankForums > 0 {
		text += fmt.Sprintf(" For each chapter and seed, it also held %s without personas.", words.Count(p.AllBlankForums, "forum"))
	}
	return text
}

func (p *Params) procedure() string {
	text := fmt.Sprintf("Personas of deficiency and of excess, and one blank participant without a persona, "+
		"each proposed a question, replied %s, reformulated, and proposed a conclusion. "+
		"Borda votes chose a question and a conclusion; a voter %s rank its own post, and a tie went to %s.",
		words.Count(p.Replies, "time"),
		words.Either(p.SelfVotes, "could", "could not"), words.Either(p.Ties == "random", "a random one", "the earlier post"))
	text += fmt.Sprintf(" A judge scored the orientation of %s, and matched posts to passages without seeing their labels",
		words.Either(p.JudgePersonas, "every participant", "the blank participant"))
	if p.MatchedChapters > 0 {
		text += ", for at most " + words.Count(p.MatchedChapters, "coded chapter")
	}
	return text + "."
}
