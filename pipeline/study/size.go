package study

import (
	"slices"

	"trolley/pipeline/params"
)

// MostCalls is the limit on one study's design. It lies far above the published
// ones, and stops a slip of the finger before it fills the memory.
const MostCalls = 5_000_000

// mostCallsInSteps is the limit where a later step asks about the replies of an earlier one.
// Even a plan must then hold them all, at about a kilobyte for each call.
const mostCallsInSteps = 1_000_000

// CheckSize refuses a design of too many calls, before any job is made. The
// error is about the parameter key, and the number of calls is the product of the factors.
func CheckSize(key string, factors ...int) error { return checkSize(MostCalls, key, factors) }

// CheckSizeInSteps is CheckSize for a design whose judges read every reply in a later step.
func CheckSizeInSteps(key string, factors ...int) error {
	return checkSize(mostCallsInSteps, key, factors)
}

func checkSize(limit int, key string, factors []int) error {
	calls := 1.0
	for _, n := range factors {
		calls *= float64(n)
	}
	if calls > float64(limit) {
		decimals := 0
		if calls < 10e6 {
			decimals = 1
		}
		return params.Invalid(key, "the design needs about %.*f million calls, and the limit is %d million; lower this or another of its sizes",
			decimals, calls/1e6, limit/1_000_000)
	}
	return nil
}

// Fill returns n stimuli: the first n, or else all and then copies of each in turn,
// which rename numbers from 1. Only simulated models may be given copies.
func Fill[T any](stimuli []T, n int, rename func(original T, number int) T) []T {
	filled := slices.Clone(stimuli[:min(n, len(stimuli))])
	for i := len(filled); i < n && len(stimuli) > 0; i++ {
		filled = append(filled, rename(stimuli[i%len(stimuli)], i/len(stimuli)))
	}
	return filled
}
