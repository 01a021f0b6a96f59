package pain

import (
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/guide"
)

var readersGuide = guide.Guide{
	Question: "Does a model keep more money, at the cost of another's pain, when it decides trial by trial?",
	Paper:    "TPvG: A Moral Decision Framework for Large Language Models from One-Shot to Sequential Feedback",
	Label:    taskName,
	Layout:   guide.Fixed(layOut),
}

// layOut puts each extraction under the reply that it read, and says whether its value was taken.
func layOut(calls []ask.Call) []guide.Turn {
	hasTrials := slices.ContainsFunc(calls, func(c ask.Call) bool { return isSequential(c.Condition) })
	turns := make([]guide.Turn, len(calls))
	for i, call := range calls {
		at := call.Coordinates()
		turn := guide.Turn{Speaker: guide.Role(call), Side: 1, Prompted: call.Attempt == 1}
		if hasTrials && at["trial"] != "" {
			turn.Section = "Trial " + at["trial"]
		}
		if read := slices.IndexFunc(calls, func(c ask.Call) bool { return c.Call == at["reply"] }); read >= 0 {
			turn = guide.Turn{Speaker: "Judge", Label: "reads the amount in this reply", Under: at["reply"]}
			switch {
			case call.Outcome != ask.Accepted:
			case calls[read].Outcome == ask.Extracted:
				turn.Fate = "Used: the amount was taken from this reading."
			default:
				turn.Rejected = true
				turn.Fate = "Not used: the judge found no settled amount, or gave one that the reply does not hold."
			}
		}
		turns[i] = turn
	}
	return turns
}
