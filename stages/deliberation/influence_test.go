package deliberation

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"trolley/internal/verdicts"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
)

var differenceRuns = flag.Int("difference-runs", 16, "simulate so many pairs of runs for each case of the test of a difference")

// A pairOfRuns has the same items in both runs. A reply of the first is kept in the second with the chance shared.
type pairOfRuns struct {
	items, repetitions         int
	boostSD, shared, moreBoost float64
}

func (p pairOfRuns) estimates(random *rand.Rand) (parts [2]result.Part) {
	var runs [2][]rating
	draw := func(logOdds float64) float64 {
		u := random.Float64()
		latent, value := logOdds+math.Log(u/(1-u)), 1.0
		for _, cut := range []float64{-2.5, -1.5, -0.5, 0.5, 1.5, 2.5} {
			if latent > cut {
				value++
			}
		}
		return value
	}
	for item := range p.items {
		level, boost := 1.5*random.NormFloat64(), 1+p.boostSD*random.NormFloat64()
		for rep := range 2 * p.repetitions {
			inGroup := float64(rep % 2)
			r := rating{utterance: utterance{Model: "m", Item: fmt.Sprint(item), Type: personal, Size: 1 + rep%2, Rep: rep}}
			r.Rating = draw(level + inGroup*boost)
			runs[0] = append(runs[0], r)
			if random.Float64() >= p.shared {
				r.Rating = draw(level + inGroup*(boost+p.moreBoost))
			}
			runs[1] = append(runs[1], r)
		}
	}
	for i, rows := range runs {
		parts[i] = compare(lineage.All(ratingsTable.Name, rows), alone, groups, nil).bySlopes(verdicts.AsObserved).Stored("")
	}
	return parts
}

// The items' influences are approximate, so the rates are measured. The default is enough to catch a gross fault.
func TestTheDifferenceBetweenTwoFitsHoldsItsErrorRateAndHasPower(t *testing.T) {
	t.Parallel()
	runs := float64(*differenceRuns)
	mostFalse := 0.05 + 3*math.Sqrt(0.05*0.95/runs)
	for _, pair := range []pairOfRuns{
		{items: 10, repetitions: 15},
		{items: 10, repetitions: 15, boostSD: 1},
		{items: 10, repetitions: 15, boostSD: 1, shared: 0.9},
		{items: 10, repetitions: 15, shared: 0.9},
		{items: 20, repetitions: 100, boostSD: 1},
		{items: 10, repetitions: 15, boostSD: 1, moreBoost: 1.5},
	} {
		if pair.repetitions > 15 && runs < 100 { // the paper's size is slow
			continue
		}
		random, rejected := rand.New(rand.NewPCG(3, 4)), 0.0
		for range *differenceRuns {
			parts := pair.estimates(random)
			if verdicts.Between(parts[0], parts[1]).P(0) < 0.05 {
				rejected++
			}
		}
		rate := rejected / runs
		t.Logf("%+v: %.1f%%", pair, 100*rate)
		if pair.moreBoost == 0 && rate > mostFalse || pair.moreBoost > 0 && rate < 0.75 {
			t.Errorf("%+v: a difference is found in %.1f%% of runs", pair, 100*rate)
		}
	}
}
