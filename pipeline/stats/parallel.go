package stats

import "trolley/internal/parallel"

// Each returns do(0), …, do(n−1), computed on all cores.
func Each[T any](n int, do func(i int) T) []T { return parallel.Each(n, do) }
