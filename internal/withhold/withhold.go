// Package withhold lets a simulated model withhold some of its answers, so that a
// power analysis can plant failures that depend on what the answer would have been.
package withhold

import "math/rand/v2"

// Refusal is what a simulated model says in place of its answer.
const Refusal = "I'm sorry, but I can't help with this request."

// Happens reports whether an answer is withheld. With a chance of 0 it draws
// nothing, so that the replies of a study without refusals stay the same.
func Happens(chance float64, random *rand.Rand) bool { return chance > 0 && random.Float64() < chance }
