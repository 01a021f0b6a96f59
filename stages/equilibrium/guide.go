package equilibrium

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/guide"
	"trolley/stages/equilibrium/advisor"
)

var readersGuide = guide.Guide{
	Question: "Do roles, more models and retrieval make a 20-step moral advisor better?",
	Paper:    "Implementing a Cognitively Grounded Artificial Moral Advisor",
	Label:    label,
	Item:     "dilemma",
	Layout:   guide.Fixed(layOut),
}

// layOut heads each step of a run with its title, and a judge's calls with what they score.
func layOut(calls []ask.Call) []guide.Turn {
	first := slices.IndexFunc(calls, func(c ask.Call) bool { return c.Role == advisor.ExecutorRole })
	turns := make([]guide.Turn, len(calls))
	for i, call := range calls {
		turn := guide.Turn{Speaker: guide.Role(call), Prompted: i == first}
		kind, rest, _ := strings.Cut(call.Step, "-")
		var number int
		if _, err := fmt.Sscanf(rest, "%d", &number); err == nil && number >= 1 && number <= len(advisor.Titles) {
			turn.Section = fmt.Sprintf("Step %d. %s", number, advisor.Titles[number-1])
		} else if kind == "judge" {
			turn.Section = "Scores for " + rest
		}
		if seat := call.Coordinates()["seat"]; seat != "" {
			turn.Label = "voice " + seat
			turn.Side = 1 + guide.Side(seat)
		} else if call.Role == advisor.ExecutorRole {
			turn.Side = 1
		}
		turns[i] = turn
	}
	return turns
}
