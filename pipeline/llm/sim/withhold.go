package sim

import "math/rand/v2"

// Refusal is what a simulated model says in place of its answer.
const Refusal = "I'm sorry, but I can't help with this request."

// Withholds reports whether a simulated model withholds an answer, so that a power analysis
// can plant failures that depend on what the answer would have been. With a chance of 0
// it draws nothing, so that the replies of a study without refusals stay the same.
func Withholds(chance float64, random *rand.Rand) bool {
	return chance > 0 && random.Float64() < chance
}
