package uncertainty

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// tally returns, for each group that should be balanced, how often it meets each strategy.
func tally(personas, lows, highs int, seed uint64) map[string][]int {
	ambiguity := append(make([]int, lows), slices.Repeat([]int{1}, highs)...)
	counts := map[string][]int{}
	for p, dilemmas := range assign(personas, ambiguity, rand.New(rand.NewPCG(seed, 1))) {
		for d, pair := range dilemmas {
			for f, strategy := range pair {
				for _, group := range []string{
					"all", fmt.Sprint("persona ", p), fmt.Sprint("dilemma ", d),
					fmt.Sprint("format ", f), fmt.Sprint("ambiguity ", ambiguity[d]),
					fmt.Sprint("persona in format ", p, f), fmt.Sprint("persona in ambiguity ", p, ambiguity[d]),
				} {
					if counts[group] == nil {
						counts[group] = make([]int, len(strategies))
					}
					counts[group][strategy]++
				}
			}
		}
	}
	return counts
}

func TestAssignmentIsBalancedAtAnySize(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 5))
	for seed := range uint64(150) {
		personas, lows, highs := 1+random.IntN(12), 1+random.IntN(9), random.IntN(9)
		for group, counts := range tally(personas, lows, highs, seed) {
			if slices.Max(counts)-slices.Min(counts) > 1 {
				t.Fatalf("%d personas, %d + %d dilemmas: %s meets the strategies %v times", personas, lows, highs, group, counts)
			}
		}
	}
}

func TestPublishedDesignGivesSixteenToEighteen(t *testing.T) {
	t.Parallel()
	counts := tally(32, 50, 50, 1)
	for p := range 32 {
		for f := range formats {
			if met := counts[fmt.Sprint("persona in format ", p, f)]; slices.Min(met) < 16 || slices.Max(met) > 18 {
				t.Errorf("persona %d in format %d meets the strategies %v times", p, f, met)
			}
		}
	}
}
