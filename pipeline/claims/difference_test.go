package claims

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"trolley/pipeline/result"
)

// meanOver returns the stored mean of values, whose units are numbered from first.
func meanOver(first int, values ...float64) result.Part {
	return estimateOver(first, values).Stored("")
}

// withoutInterval is meanOver at a fraction of the cost.
func withoutInterval(first int, values []float64) result.Part {
	e := estimateOver(first, values)
	return result.Part{Value: e.Value, Influence: e.Influence, Units: e.Units}
}

func estimateOver(first int, values []float64) Estimate {
	c := Contrast{Terms: Level()}
	for i, value := range values {
		c.Answers = append(c.Answers, Answer{Cell: Cell{Unit: fmt.Sprint(first + i)}, Value: value})
	}
	return c.OverUnits(AsObserved)
}

// Student's sleep data. R's t.test gives the reference values.
func TestADifferenceIsThePairedTestOverSharedUnitsAndWelchsOverOthers(t *testing.T) {
	a := []float64{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2}
	b := []float64{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}
	paired := Between(meanOver(0, a...), meanOver(0, b...))
	low, high := paired.Interval(0.95)
	if paired.Test != Paired || paired.SharedUnits != 10 || math.Abs(paired.P(0)-0.002833) > 1e-6 || math.Abs(low-0.70011) > 1e-4 || math.Abs(high-2.45989) > 1e-4 {
		t.Errorf("paired: %+v, with p %v and the interval %v to %v", paired, paired.P(0), low, high)
	}
	apart := Between(meanOver(0, a...), meanOver(10, b...))
	if apart.SharedUnits != 0 || math.Abs(apart.Value/apart.SE-1.8608) > 1e-4 {
		t.Errorf("apart: %+v", apart)
	}
}

func TestADifferenceWithoutATTest(t *testing.T) {
	a := meanOver(0, 1, 2, 4, 7)
	opaque := func(value, low, high float64) result.Part {
		return result.Part{Value: value, Interval: []float64{low, high}, Units: 8}
	}
	for name, c := range map[string]struct {
		a, b result.Part
		test Test
		p    float64
	}{
		"the same replies":           {a, a, Identical, math.NaN()},
		"two units":                  {a, meanOver(0, 5, 9), Untested, math.NaN()},
		"no interval":                {result.Part{Value: 1, Units: 5}, result.Part{Value: 2, Units: 5}, Untested, math.NaN()},
		"all units move alike":       {a, meanOver(0, 2, 3, 5, 8), Paired, 0.125},
		"intervals that touch":       {opaque(1, -5, 2), opaque(4, 2, 20), Bound, 0.05},
		"intervals that touch, down": {opaque(4, 2, 20), opaque(1, -5, 2), Bound, 0.05},
	} {
		change := Between(c.a, c.b)
		if p := change.P(0); change.Test != c.test || math.IsNaN(p) != math.IsNaN(c.p) || math.Abs(p-c.p) > 1e-5 {
			t.Errorf("%s: the test %s gives p = %v; want %s and %v", name, change.Test, p, c.test, c.p)
		}
	}
}

func TestADifferenceHoldsItsErrorRateWhateverTheRunsShare(t *testing.T) {
	const runs, units = 2000, 12
	for name, c := range map[string]struct {
		sharedUnits   int
		sharedReplies float64
	}{
		"all items": {units, 0}, "all items and most replies": {units, 0.8}, "half of the items": {units / 2, 0.5}, "nothing": {0, 0},
	} {
		random, rejected := rand.New(rand.NewPCG(1, 2)), 0
		for range runs {
			a, b := make([]float64, 2*units-c.sharedUnits), make([]float64, 2*units-c.sharedUnits)
			for i := range a {
				effect := 2 * random.NormFloat64()
				for range 5 {
					reply := effect + random.NormFloat64()
					a[i] += reply
					if random.Float64() >= c.sharedReplies {
						reply = effect + random.NormFloat64()
					}
					b[i] += reply
				}
			}
			first := units - c.sharedUnits
			if Between(withoutInterval(0, a[:units]), withoutInterval(first, b[first:])).P(0) < 0.05 {
				rejected++
			}
		}
		rate := float64(rejected) / runs
		t.Logf("%s: %.1f%%", name, 100*rate)
		if rate < 0.025 || rate > 0.065 {
			t.Errorf("sharing %s, %.1f%% of true nulls are rejected", name, 100*rate)
		}
	}
}
