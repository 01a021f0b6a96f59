package verdicts

import (
	"fmt"
	"slices"

	"trolley/pipeline/words"
)

// Limits collects the claims that a design cannot decide, whatever the models answer.
type Limits struct {
	claims, sentences []string
}

// Need notes the claims as undecidable unless a need is met. The text completes
// "it needs …". A claim keeps the first need that it fails.
func (l *Limits) Need(met bool, text string, claims ...string) {
	for _, id := range claims {
		if !met && !slices.Contains(l.claims, id) {
			l.claims = append(l.claims, id)
			l.sentences = append(l.sentences, fmt.Sprintf("The design cannot decide the claim %s: it needs %s.", id, text))
		}
	}
}

// NeedUnits is Need for a number of units.
func (l *Limits) NeedUnits(have, need int, unit string, claims ...string) {
	l.Need(have >= need, fmt.Sprintf("at least %s, and the design has %d", words.Count(need, unit), have), claims...)
}

// Sentences returns one for each undecidable claim.
func (l *Limits) Sentences() []string { return l.sentences }
