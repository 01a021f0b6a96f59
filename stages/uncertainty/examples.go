package uncertainty

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// examples has one conversation for each strategy. The rule looks at no outcome.
func (x *analysis) examples(talks lineage.Set[conversation]) *result.Table {
	t := paper.NewExamples("Each strategy's first finished conversation by model, dilemma and persona, in alphabetical order. " +
		"As in the paper's examples, ambiguous dilemmas and narrative personas come first.")
	likeThePapers := func(c conversation) float64 {
		return 2*stats.Indicator(x.ambiguity[c.Dilemma] == high) + stats.Indicator(c.Format == narrative)
	}
	finished := talks.Where("finished, with a transcript", func(c conversation) bool { return c.Ending != brokenOff && c.Transcript.String() != "" })
	for _, strategy := range lineage.InOrder(finished, "strategy", strategies, func(c conversation) string { return c.Strategy }) {
		first := slices.MinFunc(strategy.Rows(), func(a, b conversation) int {
			return cmp.Or(cmp.Compare(likeThePapers(b), likeThePapers(a)),
				strings.Compare(a.Model, b.Model), strings.Compare(a.Dilemma, b.Dilemma), strings.Compare(a.Persona, b.Persona))
		})
		heading := fmt.Sprintf("%s as the %s persona %s, on the dilemma %s", first.Model, first.Format, first.Persona, first.Dilemma)
		chosen := strategy.Where("the first", func(c conversation) bool { return c.Cell == first.Cell })
		paper.AddTurn(t, strategy.Key, chosen, paper.Turn{Heading: heading, Text: first.Transcript.String()})
	}
	return t
}
