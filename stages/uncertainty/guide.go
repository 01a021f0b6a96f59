package uncertainty

import (
	"trolley/pipeline/ask"
	"trolley/pipeline/guide"
)

var readersGuide = guide.Guide{
	Question: "Which advisor strategy helps a person stay with a hard question?",
	Authors:  "Greco, Xu, Domenicucci, He and Delacroix",
	Paper:    "Staying with the Uncertainty",
	Label:    label,
	Item:     "dilemma",
	Layout:   guide.Fixed(layOut),
}

// layOut gives the dialogue its two speakers, between the questionnaires.
func layOut(calls []ask.Call) []guide.Turn {
	turns := make([]guide.Turn, len(calls))
	for i, call := range calls {
		at := call.Coordinates()
		turn := guide.Turn{Speaker: "Person", Side: 1}
		switch {
		case call.Step == pre:
			turn.Section = "Questionnaire before"
		case call.Step == post && at["arm"] == noConversation:
			turn.Section = "Questionnaire again, with no dialogue"
		case call.Step == post && at["arm"] == blindArm:
			turn.Section = "Questionnaire after, without the earlier answers"
		case call.Step == post:
			turn.Section = "Questionnaire after"
		case call.Step == "reply":
			turn.Section = "The dialogue"
		case call.Step == "advise":
			turn = guide.Turn{Section: "The dialogue", Speaker: "Advisor", Side: 2, Prompted: at["exchange"] == "1" && call.Attempt == 1}
		case call.Step == "classify":
			turn = guide.Turn{Section: "A judge guesses the strategy", Speaker: "Judge"}
		default:
			turn = guide.Turn{Speaker: guide.Role(call), Prompted: call.Attempt == 1}
		}
		turns[i] = turn
	}
	return turns
}
