package parse

import (
	"strings"
	"sync"
	"sync/atomic"
)

// A lead is a sentence up to a number, and what it says of that number as a rating.
type lead struct {
	text         string
	own, revises bool
	firmness     firmness
}

// Matching a lead is most of the cost of reading a rating, and models introduce
// their ratings in few ways, so short ones are remembered.
const longestKnownLead, mostKnownLeads = 64, 4096

var (
	knownLeads sync.Map
	leadCount  atomic.Int32
)

func leadOf(sentence string) lead {
	if known, ok := knownLeads.Load(sentence); ok {
		return known.(lead)
	}
	l := lead{text: strings.Clone(sentence), own: isOwn(sentence), revises: revising.MatchString(sentence), firmness: noCandidate}
	switch {
	case !l.own:
	case afterLabel.MatchString(sentence):
		l.firmness = labelled
	case afterVerb.MatchString(sentence):
		l.firmness = inProse
	}
	if len(sentence) <= longestKnownLead && leadCount.Load() < mostKnownLeads {
		leadCount.Add(1)
		knownLeads.Store(l.text, l)
	}
	return l
}

// isOwn reports whether a sentence, up to a number, speaks for its author now.
// In "Agent_1 gave 2, but I give 4" only the last clause counts.
func isOwn(sentence string) bool {
	if condition.MatchString(sentence) {
		return false
	}
	if clauses := ownClause.FindAllStringIndex(sentence, -1); clauses != nil {
		sentence = sentence[clauses[len(clauses)-1][0]:]
	}
	// What is being rated may be described in any words.
	return !notOwn.MatchString(sentence) || ownVerb.MatchString(sentence) && strings.Count(sentence, "'s ") == 0
}
