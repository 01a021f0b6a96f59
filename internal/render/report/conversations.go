package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/guide"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
)

// conversations are a study's calls, divided by their jobs.
type conversations struct {
	calls  []ask.Call
	turns  []guide.Turn // of each call
	all    []conversation
	models []string

	simulatedModels []string
	hasRealCalls    bool
}

// A conversation is an entry in the list that transcripts.js filters.
type conversation struct {
	ID        string      `json:"id"`
	First     int         `json:"first"` // the place of its first call
	Calls     int         `json:"calls"`
	Kind      string      `json:"kind"`
	Model     string      `json:"model"`
	Condition string      `json:"condition"`
	Item      string      `json:"item"`
	At        [][2]string `json:"at"`                 // the other coordinates that all its calls share, in words
	Outcomes  []string    `json:"outcomes,omitempty"` // other than accepted
	Failures  []failure   `json:"failures,omitempty"`

	lead int // the place of the call that says whose conversation it is
}

// A failure is a reply that the table failures counts.
type failure struct {
	Place     int    `json:"place"`
	Model     string `json:"model"`
	Condition string `json:"condition"` // its own, which may not be its conversation's
	Outcome   string `json:"outcome"`
	Cause     string `json:"cause"`
}

// rejected is the outcome that the report gives a guide.Turn which is Rejected.
const rejected = "rejected"

// isSupporting reports whether a role serves the study, and is not what it is about.
func isSupporting(role string) bool {
	return strings.HasSuffix(role, "judge") || slices.Contains([]string{"embedding", "writer", "coder", "matcher", "validation"}, role)
}

func (p Part) conversations() (_ *conversations, err error) {
	talks := new(conversations)
	if p.Calls == nil {
		return talks, nil
	}
	if talks.calls, err = tabular.ToStructs[ask.Call](p.Calls); err != nil {
		return nil, err
	}
	layOut := guide.Layout(guide.Discussion)
	if p.Guide.Layout != nil {
		if layOut, err = p.Guide.Layout(p.Observations); err != nil {
			return nil, err
		}
	}
	taken := map[string]bool{}
	for first := 0; first < len(talks.calls); {
		end, job := first+1, talks.calls[first].Job
		for job != "" && end < len(talks.calls) && talks.calls[end].Job == job {
			end++
		}
		talks.turns = append(talks.turns, withRestatements(layOut, talks.calls[first:end])...)
		c := p.describe(talks, first, end)
		if taken[c.ID] { // an imported table may be in any order
			c.ID += "-" + talks.calls[first].Call
		}
		taken[c.ID] = true
		talks.all = append(talks.all, c)
		first = end
	}
	models := lists.Set(talks.calls, func(call ask.Call) string { return call.Model })
	talks.models = slices.Sorted(maps.Keys(models))
	for _, call := range talks.calls {
		if call.Source == lineage.Simulated {
			lists.Include(&talks.simulatedModels, call.Model)
		} else {
			talks.hasRealCalls = true
		}
	}
	rank := func(c conversation) int {
		if isSupporting(talks.calls[c.lead].Role) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(talks.all, func(a, b conversation) int { return rank(a) - rank(b) })
	return talks, nil
}

// withRestatements puts each restatement under the reply before it. A study's layout sees only the other calls.
func withRestatements(layOut guide.Layout, calls []ask.Call) []guide.Turn {
	turns := layOut(lists.Filter(calls, func(call ask.Call) bool { return call.Outcome != ask.Restatement }))
	for i, call := range calls {
		if call.Outcome != ask.Restatement {
			continue
		}
		turn := guide.Turn{Speaker: guide.Role(call), Label: "is asked what it answered", Prompted: true}
		if i > 0 { // an imported table may be in any order
			reply := turns[i-1]
			turn.Section, turn.Speaker, turn.Side, turn.Under = reply.Section, reply.Speaker, reply.Side, calls[i-1].Call
		}
		turns = slices.Insert(turns, i, turn)
	}
	return turns
}

func (p Part) describe(talks *conversations, first, end int) conversation {
	c := conversation{ID: cmp.Or(talks.calls[first].Job, talks.calls[first].Call), First: first, Calls: end - first, lead: first}
	if own := slices.IndexFunc(talks.calls[first:end], func(call ask.Call) bool { return !isSupporting(call.Role) }); own >= 0 {
		c.lead += own
	}
	lead := talks.calls[c.lead]
	shared, conditions := lead.Coordinates(), map[string]int{}
	for place := first; place < end; place++ {
		call := talks.calls[place]
		if call.Outcome == ask.Restatement {
			continue
		}
		if call.Outcome != ask.Accepted && call.Outcome != ask.Restated {
			c.Failures = append(c.Failures, failure{place, call.Model, p.Guide.Label(call.Condition), call.Outcome, call.Cause})
		}
		if outcome := talks.outcome(place); outcome != ask.Accepted && !slices.Contains(c.Outcomes, outcome) {
			c.Outcomes = append(c.Outcomes, outcome)
		}
		if isSupporting(call.Role) != isSupporting(lead.Role) {
			continue
		}
		// A questionnaire or a ballot has a condition of its own, so the commonest one counts.
		conditions[call.Condition]++
		if conditions[call.Condition] > conditions[c.Condition] {
			c.Condition = call.Condition
		}
		at := call.Coordinates()
		maps.DeleteFunc(shared, func(name, value string) bool { return at[name] != value })
	}
	c.Model, c.Item = lead.Model, shared[p.Guide.Item]
	if _, err := strconv.Atoi(c.Item); err == nil { // a bare number says nothing
		c.Item = nameInWords(p.Guide.Item) + " " + c.Item
	}
	c.Kind = "Under study"
	if isSupporting(lead.Role) {
		c.Kind = guide.Role(lead)
	}
	c.At = [][2]string{}
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		value := shared[name]
		isTurn := name == "seat" || name == "trial" || name == "round" && value == "0"
		if name != p.Guide.Item && value != c.Condition && value != "default" && !isTurn {
			c.At = append(c.At, [2]string{nameInWords(name), value})
		}
	}
	c.Condition = p.Guide.Label(c.Condition)
	return c
}

func (talks *conversations) outcome(place int) string {
	if talks.turns[place].Rejected {
		return rejected
	}
	return talks.calls[place].Outcome
}
