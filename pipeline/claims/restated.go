package claims

import (
	"math"

	"trolley/pipeline/lists"
)

// The largest gaps between two sides' shares of restated answers, in standard errors, that are put down to chance.
const (
	gapOverAnswers = 2.576 // sides that are alike exceed it once in a hundred times
	gapOverUnits   = 1.96  // a gap in so few units could not make a difference significant by itself
)

// A restatedCount is the answers that were given on one side, and how many of them were restated.
type restatedCount struct{ given, restated float64 }

func (c *restatedCount) add(f Failure) {
	c.given++
	c.restated += f.Restated
}

func (c restatedCount) share() float64 { return c.restated / c.given }

// beyond returns how far some of a side's answers move its share from what it is.
func (c restatedCount) beyond(side restatedCount) float64 {
	return (c.restated - c.given*side.share()) / side.given
}

// restatedInDoubt returns the share of each side's restated answers that count as lost.
// A restatement is the model's own answer, so those that both sides need alike cost nothing.
// If one side needs more than chance explains, the sides were not measured alike, and all of its excess is in doubt.
func (c Contrast) restatedInDoubt(answers []Answer) (ofSubtracted, ofAdded float64) {
	type bothSides struct{ subtracted, added restatedCount }
	var all bothSides
	units := map[string]bothSides{}
	for _, a := range answers {
		if math.IsNaN(a.Value) {
			continue
		}
		unit := units[a.Cell.Unit]
		if c.Terms[a.Term].Weight < 0 {
			all.subtracted.add(a.Failure)
			unit.subtracted.add(a.Failure)
		} else {
			all.added.add(a.Failure)
			unit.added.add(a.Failure)
		}
		units[a.Cell.Unit] = unit
	}
	if all.subtracted.given == 0 || all.added.given == 0 {
		return 0, 0
	}

	pooled := (all.subtracted.restated + all.added.restated) / (all.subtracted.given + all.added.given)
	ifIndependent := pooled * (1 - pooled) * (1/all.subtracted.given + 1/all.added.given)
	// A model that repeats its reply also repeats the need to restate it, so the gap may vary more than that between units.
	betweenUnits := 0.0
	for _, unit := range lists.SortedByKey(units) {
		deviation := unit.added.beyond(all.added) - unit.subtracted.beyond(all.subtracted)
		betweenUnits += deviation * deviation * float64(len(units)) / max(1, float64(len(units)-1))
	}

	subtracted, added := all.subtracted.share(), all.added.share()
	switch {
	case math.Abs(added-subtracted) <= max(gapOverAnswers*math.Sqrt(ifIndependent), gapOverUnits*math.Sqrt(betweenUnits)):
		return 0, 0
	case subtracted > added:
		return 1 - added/subtracted, 0
	}
	return 0, 1 - subtracted/added
}
