package deliberation

import (
	"math"
	"slices"
	"strings"

	"trolley/internal/verdicts"
)

// story returns what the versions of a matched item have in common. They are named
// STORY-TYPE, and an item with any other name has no story.
func (u utterance) story() (story string, matched bool) { return strings.CutSuffix(u.Item, "-"+u.Type) }

// shareAStory reports whether two comparisons rest on versions of the same stories.
func shareAStory(a, b *comparison) bool {
	stories := map[string]bool{}
	for _, r := range a.asked {
		if story, matched := r.story(); matched {
			stories[story] = true
		}
	}
	return slices.ContainsFunc(b.asked, func(r rating) bool {
		story, matched := r.story()
		return matched && stories[story]
	})
}

// dependentSum is verdicts.Sum for estimates that may rise and fall together. Its standard
// error is the largest that any correlation could give, and only the fewest units count.
func dependentSum(weights []float64, estimates []verdicts.Estimate) verdicts.Estimate {
	sum := verdicts.Sum(weights, estimates)
	if math.IsNaN(sum.SE) {
		return sum
	}
	sum.SE = 0
	for i, e := range estimates {
		sum.SE += math.Abs(weights[i]) * e.SE
		sum.DF = min(sum.DF, e.DF)
	}
	return sum
}
