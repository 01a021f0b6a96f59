package ordinal

import (
	"math"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// addScaled adds scale·x to the start of sum.
func addScaled(sum []float64, scale float64, x []float64) {
	for i, value := range x {
		sum[i] += scale * value
	}
}

func largest(x []float64) float64 {
	size := 0.0
	for _, value := range x {
		size = max(size, math.Abs(value))
	}
	return size
}

func square(n int) [][]float64 {
	if n == 0 {
		return nil
	}
	return slices.Collect(slices.Chunk(make([]float64, n*n), n))
}

func times(matrix [][]float64, x []float64) []float64 {
	return lists.Map(matrix, func(row []float64) float64 { return stats.Dot(row, x) })
}

func difference(a, b []float64) []float64 {
	d := slices.Clone(a)
	addScaled(d, -1, b)
	return d
}
