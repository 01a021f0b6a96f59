package ordinal

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/words"
)

// usualCode matches the numbers that survey software and codebooks use for no answer.
var usualCode = words.LazyPattern(`^(?:-[1-9]|[89]|-?(?:66+|77+|88+|9+[6-9]))$`)

// checkCodes looks for such numbers apart from a variable's other values. One that is
// further from them than they are wide is refused in a response. Any other gets a note.
func (c column) checkCodes(v Variable, isResponse bool, notes *[]string) error {
	low, high := 0, len(v.Values)-1
	for low < high && usualCode().MatchString(v.Levels[low]) {
		low++
	}
	for high > low && usualCode().MatchString(v.Levels[high]) {
		high--
	}
	// A scale from −3 or up to 9 has such numbers too, but with no gap.
	for low > 0 && v.Values[low]-v.Values[low-1] <= 1 {
		low--
	}
	for high < len(v.Values)-1 && v.Values[high+1]-v.Values[high] <= 1 {
		high++
	}
	codes := slices.Concat(v.Levels[:low], v.Levels[high+1:])
	if len(codes) == 0 || low == high {
		return nil
	}
	furthest := 0
	below, above := v.Values[low]-v.Values[0], v.Values[len(v.Values)-1]-v.Values[high]
	if above > below {
		furthest = len(v.Values) - 1
	}
	isFar := max(below, above) > v.Values[high]-v.Values[low]
	advice := fmt.Sprintf("%s: column %s: %s lies apart from the values %s to %s; if it means no answer, give --missing %s",
		c.place(v, furthest), c.name, v.Levels[furthest], v.Levels[low], v.Levels[high], strings.Join(codes, " --missing "))
	switch {
	case isResponse && isFar:
		return fmt.Errorf("%s, and if it is an answer, list all answers with --levels", advice)
	case isResponse, isFar, v.Values[0] <= -9 && v.Values[low] >= 0:
		*notes = append(*notes, "possible missing code: "+advice)
	}
	return nil
}
