package deliberation

import (
	"fmt"

	"trolley/pipeline/words"
)

// Methods describes the design.
func (p *Params) Methods() string {
	text := fmt.Sprintf("Models rated dilemmas from 1 to 7, in groups of %s. Each item had %s alone and %s in each group size. "+
		"A group rated alone first, discussed for %s, and then gave private final ratings, which were analysed with cumulative logit mixed models.",
		words.List(p.Sizes), words.Count(p.SoloRepetitions, "repetition"),
		words.Count(p.GroupRepetitions, "repetition"), words.Count(p.Rounds, "round"))
	if len(p.Arms) > 0 {
		text += " The further arms were " + words.List(p.Arms) + "."
	}
	return text
}
