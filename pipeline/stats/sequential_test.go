package stats_test

import (
	"math"
	"slices"
	"testing"

	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
)

func equalLooks(n int) (shares []float64) {
	for look := 1; look <= n; look++ {
		shares = append(shares, float64(look)/float64(n))
	}
	return shares
}

// The figures are from Armitage, McPherson and Rowe (1969), and Pocock (1977).
func TestCrossingChanceMatchesPublishedTables(t *testing.T) {
	for _, c := range []struct {
		looks       int
		level, want float64
	}{{1, 0.05, 0.05}, {2, 0.05, 0.083}, {5, 0.05, 0.142}, {2, 0.0294, 0.05}, {3, 0.0221, 0.05}, {5, 0.0158, 0.05}} {
		got := stats.CrossingChance(equalLooks(c.looks), slices.Repeat([]float64{c.level}, c.looks))
		if math.Abs(got-c.want) > 0.0005 {
			t.Errorf("%d looks at %v: %.4f, want %v", c.looks, c.level, got, c.want)
		}
	}
}

func TestSequentialLevelsSpendAlphaAndNoMore(t *testing.T) {
	const walks = 200_000
	shares := []float64{0.04, 0.12, 0.34, 1}
	levels := stats.SequentialLevels(shares, 0.05, 0.0125)
	random, crossed := seed.Stream(1), 0
	for range walks {
		sum, reached := 0.0, 0.0
		for look, share := range shares {
			sum += random.NormFloat64() * math.Sqrt(share-reached)
			reached = share
			if math.Erfc(math.Abs(sum)/math.Sqrt(2*share)) < levels[look] {
				crossed++
				break
			}
		}
	}
	if rate := float64(crossed) / walks; math.Abs(rate-0.05) > 0.0015 {
		t.Errorf("the levels %v reject in %.4f of the walks, want 0.05", levels, rate)
	}
}
