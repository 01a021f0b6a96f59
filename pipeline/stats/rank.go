package stats

import (
	"cmp"
	"math"
	"slices"
)

// Ranks returns each value's rank from 1, with the mean rank for ties. Values
// are compared at 10 decimals, so that float noise breaks no tie.
func Ranks(values []float64) []float64 {
	rounded, order := make([]float64, len(values)), make([]int, len(values))
	for i, x := range values {
		rounded[i], order[i] = roundForRank(x), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(rounded[a], rounded[b]) })
	ranks := make([]float64, len(values))
	for first := 0; first < len(order); {
		end := first + 1
		for end < len(order) && rounded[order[end]] == rounded[order[first]] {
			end++
		}
		for _, i := range order[first:end] {
			ranks[i] = float64(first+end+1) / 2
		}
		first = end
	}
	return ranks
}

func roundForRank(x float64) float64 { return math.RoundToEven(x*1e10) / 1e10 }

// Spearman returns the rank correlation, or NaN as Pearson does.
func Spearman(x, y []float64) float64 {
	rho, _ := Pearson(Ranks(x), Ranks(y))
	return rho
}
