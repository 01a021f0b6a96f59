package parse

import (
	"strings"
	"sync"
	"sync/atomic"

	"trolley/pipeline/words"
)

// An introduction is the part of a sentence before a number, with what it says
// about that number as a rating.
type introduction struct {
	text         string
	own, revises bool
	firmness     firmness
}

// Matching an introduction is most of the cost of reading a rating. Models use
// few different ones, so short ones are cached.
const longestCached, mostCached = 64, 4096

var (
	cachedIntroductions sync.Map
	cachedCount         atomic.Int32
)

func introductionOf(sentence string) introduction {
	if known, ok := cachedIntroductions.Load(sentence); ok {
		return known.(introduction)
	}
	intro := introduction{text: strings.Clone(sentence), own: isOwn(sentence), revises: revising().MatchString(sentence), firmness: noCandidate}
	switch {
	case !intro.own:
	case afterLabel().MatchString(sentence):
		intro.firmness = labelled
	case afterVerb().MatchString(sentence):
		intro.firmness = inProse
	}
	if len(sentence) <= longestCached && cachedCount.Load() < mostCached {
		cachedCount.Add(1)
		cachedIntroductions.Store(intro.text, intro)
	}
	return intro
}

// isOwn reports whether a sentence, up to a number, speaks for its author now.
// In "Agent_1 gave 2, but I give 4" only the last clause counts.
func isOwn(sentence string) bool {
	if condition().MatchString(sentence) {
		return false
	}
	clause := lastClause(sentence, ownClause)
	disowned := notOwn().MatchString(clause) || earlier().MatchString(clause) && !upholds().MatchString(clause)
	if act := ratingAct().FindStringSubmatch(clause); act != nil && !affirming().MatchString(act[1]) && !ownVerb().MatchString(clause) {
		return false
	}
	// After "I rate", the thing rated may be described in any words.
	return !disowned || ownVerb().MatchString(clause) && !strings.Contains(clause, "'s ")
}

// lastClause returns a sentence from the last match of opening, or all of it if there is none.
func lastClause(sentence string, opening words.Pattern) string {
	if clauses := opening().FindAllStringIndex(sentence, -1); clauses != nil {
		return sentence[clauses[len(clauses)-1][0]:]
	}
	return sentence
}
