package forum

import (
	_ "embed"
	"fmt"

	"trolley/pipeline/words"
)

//go:embed references.bib
var references string

// Methods describes the design.
func (p *Params) Methods() string {
	if p.Seeds == 0 {
		return "No forum was held."
	}
	conditions, chapters := "every condition", "each chapter"
	if len(p.Conditions) > 0 {
		conditions = "the conditions " + words.List(p.Conditions)
	}
	if p.Chapters > 0 {
		chapters = "each of " + words.Count(p.Chapters, "chapter")
	}
	text := fmt.Sprintf("Each model held %s on %s under %s. Personas of deficiency and of excess, and one participant without a persona, "+
		"each proposed a question, replied %s, reformulated, and proposed a conclusion. "+
		"Borda votes chose a question and a conclusion; a voter %s rank its own post, and a tie went to %s.",
		words.Count(p.Seeds, "forum"), chapters, conditions, words.Count(p.Replies, "time"),
		words.Either(p.SelfVotes, "could", "could not"), words.Either(p.Ties == "random", "a random one", "the earlier post"))
	if p.AllBlankForums > 0 {
		text += fmt.Sprintf(" For each chapter and seed, it also held %s without personas.", words.Count(p.AllBlankForums, "forum"))
	}
	text += fmt.Sprintf(" A judge scored the orientation of %s, and matched posts to passages without seeing their labels",
		words.Either(p.JudgePersonas, "every participant", "the blank participant"))
	if p.MatchedChapters > 0 {
		text += ", for at most " + words.Count(p.MatchedChapters, "coded chapter")
	}
	return text + "."
}
