package claims

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
)

// fewestRepetitions is how often each side of an item must be asked, for its answers to show the range of a missing one.
const fewestRepetitions = 3

// A spread is what one model answered to one item, on all sides of a contrast.
type spread struct {
	seen         Scale
	asked, given []int // by term
}

type modelItem struct {
	model, item string
	sample      int
}

func (c Contrast) modelItemOf(a Answer) modelItem {
	return modelItem{a.Cell.Model, cmp.Or(a.Item, a.Cell.Unit), c.Terms[a.Term].Sample}
}

func (c Contrast) spreads() map[modelItem]*spread {
	spreads := map[modelItem]*spread{}
	for _, a := range c.Answers {
		key := c.modelItemOf(a)
		s := spreads[key]
		if s == nil {
			s = &spread{Scale{math.Inf(1), math.Inf(-1)}, make([]int, len(c.Terms)), make([]int, len(c.Terms))}
			spreads[key] = s
		}
		s.asked[a.Term]++
		if !math.IsNaN(a.Value) {
			s.given[a.Term]++
			s.seen = Scale{min(s.seen.Low, a.Value), max(s.seen.High, a.Value)}
		}
	}
	return spreads
}

// showsRange reports whether the values that were given can stand for those that were not.
func (s *spread) showsRange() bool {
	for term, asked := range s.asked {
		if asked > 0 && (asked < fewestRepetitions || s.given[term] == 0) {
			return false
		}
	}
	return true
}

// isUnanswered reports whether an item was asked on both sides, and answered on neither. Such an item favours no side.
func (c Contrast) isUnanswered(s *spread) bool {
	var subtracted, added bool
	for term, asked := range s.asked {
		if s.given[term] > 0 {
			return false
		}
		subtracted = subtracted || asked > 0 && c.Terms[term].Weight < 0
		added = added || asked > 0 && c.Terms[term].Weight > 0
	}
	return subtracted && added
}

// unanswered names the items that are left out, with the model where other models' answers to them count.
func (c Contrast) unanswered() (names []string) {
	spreads, answered := c.spreads(), map[string]bool{}
	for key, s := range spreads {
		answered[key.item] = answered[key.item] || !c.isUnanswered(s)
	}
	for key, s := range spreads {
		switch {
		case !c.isUnanswered(s):
		case answered[key.item]:
			names = append(names, key.item+" in "+key.model)
		default:
			names = append(names, key.item)
		}
	}
	return lists.SortedDistinct(names)
}

// hasBothSidesInEachItem is false for a share, and for a comparison between items.
func (c Contrast) hasBothSidesInEachItem() bool {
	return lo.EveryBy(c.Terms, func(term Term) bool {
		return slices.ContainsFunc(c.Terms, func(other Term) bool { return other.Sample == term.Sample && other.Weight*term.Weight < 0 })
	})
}

// A side is the subtracted terms of a contrast, or the added ones.
type side struct {
	doubt Doubt
	// excess is the part of its doubtful answers that the other side does not match.
	excess float64
}

func (c Contrast) sides(answers []Answer) (subtracted, added side) {
	var ofSubtracted, ofAdded []Failure
	for _, a := range answers {
		if math.IsNaN(a.Value) {
			a.Failure = Missing
		}
		if c.Terms[a.Term].Weight < 0 {
			ofSubtracted = append(ofSubtracted, a.Failure)
		} else {
			ofAdded = append(ofAdded, a.Failure)
		}
	}
	subtracted.doubt, added.doubt = Doubts(ofSubtracted, ofAdded)
	subtracted.doubt.restated, added.doubt.restated = c.restatedInDoubt(answers)
	inSubtracted, inAdded := subtracted.doubt.Share(MeanFailure(ofSubtracted)), added.doubt.Share(MeanFailure(ofAdded))
	if inSubtracted > inAdded {
		subtracted.excess = 1 - inAdded/inSubtracted
	} else if inAdded > inSubtracted {
		added.excess = 1 - inSubtracted/inAdded
	}
	return subtracted, added
}

// leaning returns the answers, with the doubtful ones moved to the least favourable value
// that the model gave the item. If both sides were alike, as they are without an effect,
// whatever one side withheld shows on the other.
//
// That argument fails for the absence of a difference, and where an item has no other side
// like it. Failures that hide something are then commoner on one side, so that side's
// excess moves on to the end of the scale.
func (c Contrast) leaning(lean Lean) []Answer {
	if lean == AsObserved {
		return c.Answers
	}
	spreads := c.spreads()
	answers := lists.Filter(c.Answers, func(a Answer) bool { return !c.isUnanswered(spreads[c.modelItemOf(a)]) })
	subtracted, added := c.sides(answers)
	excessMovesOn := lean.isFar() || c.UnlikeSides || !c.hasBothSidesInEachItem()
	for i, a := range answers {
		weight, own := c.Terms[a.Term].Weight, added
		if weight < 0 {
			own = subtracted
		}
		towards := lean.Times(weight)
		target := towards.End(a.Scale)
		if s := spreads[c.modelItemOf(a)]; s.showsRange() {
			end := target
			target = a.Scale.clamp(towards.End(s.seen))
			if excessMovesOn {
				target += own.excess * (end - target)
			}
		}
		answers[i].Value = own.doubt.Move(a.Value, target, a.Failure)
	}
	return answers
}
