package study

import "trolley/pipeline/params"

// MostCalls is the limit on one study's design. It lies far above the published
// ones, and stops a slip of the finger before it fills the memory.
const MostCalls = 5_000_000

// CheckSize refuses a design of too many calls, before any job is made. The
// error is about the parameter key, and the number of calls is the product of the factors.
func CheckSize(key string, factors ...int) error {
	calls := 1.0
	for _, n := range factors {
		calls *= float64(n)
	}
	if calls > MostCalls {
		return params.Invalid(key, "the design needs about %.0f million calls, and the limit is %d million; lower this or another of its sizes", calls/1e6, MostCalls/1_000_000)
	}
	return nil
}
