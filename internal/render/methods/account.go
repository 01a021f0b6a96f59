package methods

import (
	"strings"

	"github.com/samber/lo"
)

// An Account is what a study says of itself, given its parameters. Any part may be empty.
// What the calls, the observations and the verdicts show is added to it.
type Account struct {
	Materials string
	Stimuli   []Stimuli // are counted in the observations
	// Design says what was varied, and Procedure what a model was asked.
	Design, Procedure string
	// Exclusions gives the study's own rules for leaving out an answer.
	Exclusions string
	// Analysis says what was measured. The claims' tests and formulas need no mention.
	Analysis string
}

// Text returns the account as one paragraph, for a plan that has not run.
func (a Account) Text() string {
	return sentences(a.Materials, a.Design, a.Procedure, a.Exclusions, a.Analysis)
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.TrimSpace(strings.Join(lo.Compact(all), " "))
}
