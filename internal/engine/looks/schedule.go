// Package looks buys a design in growing parts, and says when a model has been asked enough.
// docs/adaptive.md gives the rule in prose.
package looks

import (
	"fmt"
	"strconv"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

// A Slicing cuts a design into slices that are alike, so that any number of them is a balanced part of it.
type Slicing struct {
	Count int
	Noun  string // what a slice is, such as "repetition"
	// Fewest is how many slices the first look needs, if more than one.
	Fewest int
	// Together makes all models stop at one look, where one's calls depend on another's replies.
	Together bool
}

const (
	mostLooks = 4
	// Each look has about this many times the slices of the one before, and never fewer than leastGrowth times.
	growth, leastGrowth = 3, 2
	// earlyAlpha is the chance of an error that all looks before the last may spend.
	earlyAlpha = claims.Alpha / 4
	// unlikely is the chance of holding under which a claim is given up. It counts in proportion to the information so far.
	unlikely = 0.15
	// littleNoise is the share of an estimate's variance that is not worth the rest of the design.
	littleNoise = 0.1
)

// A Schedule is the looks of a design. It follows from the design alone.
type Schedule struct {
	Slicing
	Slices []int     // bought by each look
	Levels []float64 // at which each look tests
}

func newSchedule(s Slicing, adaptive bool) Schedule {
	slices := []int{s.Count}
	for adaptive && len(slices) < mostLooks {
		next := max(1, s.Fewest, divideUp(slices[0], growth))
		if next*leastGrowth > slices[0] {
			break
		}
		slices = append([]int{next}, slices...)
	}
	schedule := Schedule{Slicing: s, Slices: slices}
	schedule.Levels = stats.SequentialLevels(lists.Map(slices, schedule.shareOf), claims.Alpha, earlyAlpha)
	return schedule
}

func divideUp(a, b int) int { return (a + b - 1) / b }

func (s Schedule) shareOf(slices int) float64 { return float64(slices) / float64(s.Count) }

func (s Schedule) last() int { return len(s.Slices) - 1 }

func (s Schedule) standAt(look int) claims.Stand {
	return claims.Stand{Alpha: s.Levels[look], Early: look < s.last()}
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'g', 3, 64) + "%" }

// Rule puts the schedule and the rule for stopping into words. It is "" for a single look.
func (s Schedule) Rule() string {
	if s.last() == 0 {
		return ""
	}
	return fmt.Sprintf("The design is bought in up to %d looks, of %s %s. Claims are tested at %s in the place of %s, "+
		"which holds the chance of an error over all looks at %[5]s, and intervals are widened to match. "+
		"%s once every claim is decided, or is given up. "+
		"A claim is given up if the whole design would probably not contradict it, and its chance of holding is under %s times the share of information so far. "+
		"Where the rest of the design would remove under %s of a claim's variance, the present look may be the last, at that look's level.",
		len(s.Slices), words.List(lists.Map(s.Slices, strconv.Itoa)), s.Noun+"s", words.List(lists.Map(s.Levels, percent)),
		percent(claims.Alpha), words.Either(s.Together, "The models stop together", "A model stops"), percent(unlikely), percent(littleNoise))
}
