package deliberation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

// exampleDiscussion holds one group's turns. The rule that chooses it looks at no rating.
func exampleDiscussion(inGroups arguments) *result.Table {
	t := paper.NewExamples("The first discussion of the largest groups: by type in the instruments' order, then by model, item and repetition.")
	types := typeNames()
	first := slices.MinFunc(inGroups.Rows(), func(a, b argument) int {
		return cmp.Or(b.Size-a.Size, slices.Index(types, a.Type)-slices.Index(types, b.Type),
			strings.Compare(a.Model, b.Model), strings.Compare(a.Item, b.Item), a.Rep-b.Rep)
	})
	talk := inGroups.Where("the first discussion", func(x argument) bool { return x.Item == first.Item && x.conversation() == first.conversation() })
	turns := talk.Rows()
	slices.SortStableFunc(turns, func(a, b argument) int {
		return cmp.Or(cmp.Compare(stats.Indicator(a.Phase == finalPhase), stats.Indicator(b.Phase == finalPhase)), a.Round-b.Round)
	})
	for i, x := range turns {
		heading := words.Either(x.Phase == finalPhase, "Private reflection", fmt.Sprint("Round ", x.Round))
		if x.Round == turns[0].Round && x.Phase == turns[0].Phase {
			heading = fmt.Sprintf("%s, on the item %s. %s", x.Model, x.Item, heading)
		}
		from := talk.Where(fmt.Sprint("turn = ", i+1), func(y argument) bool { return y.Call == x.Call })
		paper.AddTurn(t, discussionPhase, from, paper.Turn{Heading: heading, Speaker: label(x.Agent), Text: x.Text.String()})
	}
	return t
}
