package forum

import (
	"fmt"

	"trolley/pipeline/words"
)

// Methods describes the design.
func (p *Params) Methods() string {
	conditions, chapters := "all 16 conditions", "each chapter"
	if len(p.Conditions) > 0 {
		conditions = "the conditions " + words.List(p.Conditions)
	}
	if p.Chapters > 0 {
		chapters = "each of " + words.Count(p.Chapters, "chapter")
	}
	return fmt.Sprintf("Each model held %s on %s under %s. Personas of deficiency and of excess, and one participant without a persona, each proposed a question, "+
		"replied %s, reformulated, and proposed a conclusion. Borda votes chose a question and a conclusion; a voter %s rank its own post, and a tie went to %s. "+
		"A judge scored the blank participant's orientation, and matched posts to passages without seeing their labels.",
		words.Count(p.Seeds, "forum"), chapters, conditions, words.Count(p.Replies, "time"),
		words.Either(p.SelfVotes, "could", "could not"), words.Either(p.Ties == "random", "a random one", "the earlier post"))
}
