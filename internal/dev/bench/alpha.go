//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"trolley/pipeline/lists"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
)

// alphaComparisons times the resampling behind the table alpha_differences. Its
// cost depends only on the numbers of units and items, so the scores are made up.
func alphaComparisons(string) {
	const units, draws = 500, 3000
	random := rand.New(rand.NewPCG(1, 1))
	var pairs [][2][][]float64
	for _, items := range []int{5, 5, 5, 15, 4, 3} {
		for range 3 {
			pairs = append(pairs, [2][][]float64{scale(units, items, random), scale(units, items, random)})
		}
	}
	m := median(5, func() measurement {
		started := time.Now()
		lists.InParallel(len(pairs), func(i int) float64 {
			_, interval, test := stats.Resampling{Draws: draws, Random: seed.Stream(int64(i))}.AlphaDifference(pairs[i][0], pairs[i][1])
			if test.Arrangements != draws || interval.Undefined > 0 {
				check(fmt.Errorf("comparison %d did not use all its draws", i))
			}
			return test.P
		})
		return measurement{time: time.Since(started)}
	})
	fmt.Printf("\nThe %d comparisons of α in equilibrium, with %d units and %d bootstrap and %[3]d permutation draws each: the median of 5 runs\n  %.2f s; target 2 s: %s\n",
		len(pairs), units, draws, m.time.Seconds(), verdict(m.time < 2*time.Second))
}

func scale(units, items int, random *rand.Rand) [][]float64 {
	rows := make([][]float64, units)
	for i := range rows {
		quality := random.IntN(3)
		for range items {
			rows[i] = append(rows[i], float64(1+quality+random.IntN(3)))
		}
	}
	return rows
}
