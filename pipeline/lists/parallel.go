package lists

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InParallel returns do(0), …, do(n−1), computed on all cores. As long as each call
// has its own random stream, the core count cannot change the result.
func InParallel[T any](n int, do func(i int) T) []T {
	results := make([]T, n)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		workers.Go(func() error {
			results[i] = do(i)
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
	return results
}
