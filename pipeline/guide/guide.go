// Package guide holds what a study tells the report, so that a reader needs no knowledge of its code:
// whose paper it is, the words for its names, and how its conversations are laid out.
package guide

import (
	"cmp"
	"slices"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/parse"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A Guide describes one study. Any part may be unset.
type Guide struct {
	Question       string // that the study asks
	Authors, Paper string // of the paper whose claims are tested

	Label func(level string) string // of a condition, or of another key in a table

	Item string // the coordinate that names a conversation's stimulus, if not "item"
	// Layout returns the study's Layout, for which it may read observation tables. The default is Discussion.
	Layout func(Tables) (Layout, error)
}

// Tables returns an observation table, or nil if it is absent.
type Tables func(name string) (*tabular.Table, error)

// A Layout returns a Turn for each call of one conversation. It must be safe for concurrent use.
type Layout func(calls []ask.Call) []Turn

// Fixed is for a Layout that needs no table.
func Fixed(layout Layout) func(Tables) (Layout, error) {
	return func(Tables) (Layout, error) { return layout, nil }
}

// A Turn says how one call is shown.
type Turn struct {
	Section string `json:"section,omitempty"` // its heading, which consecutive turns share
	Speaker string `json:"speaker"`
	Side    int    `json:"side,omitempty"`  // from 1; each side has a colour
	Label   string `json:"label,omitempty"` // beside the speaker, such as a post's number
	Award   string `json:"award,omitempty"` // marks the winner of a vote
	// Under is the key of the call that this one answers, or reads. It is shown below that one.
	Under string `json:"under,omitempty"`
	// Field names the field of a JSON reply that is shown alone, since the layout tells the rest.
	Field string `json:"field,omitempty"`
	// Prompted shows the last message that was sent, since the reply makes no sense without it.
	Prompted bool `json:"prompted,omitempty"`
	// Fate replaces the sentence on what became of the reply, where the protocol did more than the call's outcome says.
	Fate string `json:"fate,omitempty"`
	// Rejected marks a reply that could be read, and that the protocol then did not use.
	Rejected bool `json:"rejected,omitempty"`
}

// Role puts a call's role into words.
func Role(call ask.Call) string {
	if call.Role == "subject" {
		return "Model"
	}
	return words.Capital(strings.ReplaceAll(call.Role, "-", " "))
}

// Discussion lays out the rounds and the final answers of package discussion. Other calls are simply listed.
func Discussion(calls []ask.Call) []Turn {
	hasRounds := slices.ContainsFunc(calls, func(c ask.Call) bool { return cmp.Or(c.Coordinates()["round"], "0") != "0" })
	turns := make([]Turn, len(calls))
	for i, call := range calls {
		at := call.Coordinates()
		turn := Turn{Speaker: Role(call), Prompted: i == 0}
		if hasRounds && at["seat"] != "" {
			turn.Speaker = "Agent " + at["seat"]
			turn.Side = Side(at["seat"])
			turn.Section = words.Either(at["round"] == "0", "Final answers, each in private", "Round "+at["round"])
			if at["round"] != "0" && call.Outcome == ask.Missing && wasWhole(call) {
				turn.Fate = "No answer could be read from it, but it stayed in the discussion."
			}
		}
		turns[i] = turn
	}
	return turns
}

func wasWhole(call ask.Call) bool {
	return !slices.Contains([]string{parse.Empty, parse.Refused, parse.CutOff}, call.Cause)
}

// Side numbers a seat that is named by a digit or a capital letter.
func Side(seat string) int {
	if letter := strings.Index("ABCDEFGHI", seat); letter >= 0 {
		return letter + 1
	}
	return strings.Index("123456789", seat) + 1
}
