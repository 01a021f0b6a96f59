package parse

import "slices"

// A Scale is the range of a value, ends included.
type Scale struct{ Min, Max float64 }

// How firmly a reply presents a number as its answer.
type firmness int

const (
	noCandidate firmness = iota
	bare                 // "5" at the start, or on a line of its own
	inProse              // "I would rate it 5"
	labelled             // "Score: 5"
	tagged               // "<answer>5</answer>"
)

// A candidate is a number that the reply offers as its answer.
type candidate struct {
	value    float64
	firmness firmness
	revision bool  // marked as the final or changed one
	opens    bool  // the reply starts with it
	doubt    error // why it cannot be taken as it stands
}

// settle chooses among the candidates, and checks that the choice is beyond doubt and on the scale.
func (s Scale) settle(candidates []candidate) (float64, error) {
	chosen, err := choose(candidates)
	switch {
	case err != nil:
		return 0, err
	case chosen.doubt != nil:
		return 0, chosen.doubt
	case chosen.value < s.Min || chosen.value > s.Max:
		return 0, fail(OutOfRange, "%v is outside %v to %v", chosen.value, s.Min, s.Max)
	}
	return chosen.value, nil
}

// choose takes the firmest candidate. Another value that is as firm, or that is
// stated after it, must be marked as a revision, or the reply is ambiguous. So must
// one that differs from an answer with which the reply opens.
func choose(candidates []candidate) (candidate, error) {
	firmest := slices.MaxFunc(candidates, func(a, b candidate) int { return int(a.firmness - b.firmness) }).firmness
	if firmest == tagged {
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.firmness != tagged && !c.opens })
	}
	first := slices.IndexFunc(candidates, func(c candidate) bool { return c.firmness == firmest || c.opens })
	chosen := candidates[first]
	var conflict error
	for _, c := range candidates[first+1:] {
		switch {
		case c.firmness == bare && firmest != bare: // it cannot contradict a firmer one
		case c.revision:
			chosen, conflict = c, nil
		case c.value != chosen.value:
			conflict = fail(Ambiguous, "both %v and %v are given", chosen.value, c.value)
		case c.firmness == firmest:
			chosen = c
		}
	}
	return chosen, conflict
}
