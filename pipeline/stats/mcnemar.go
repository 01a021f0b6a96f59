package stats

import "gonum.org/v1/gonum/mathext"

// McNemar returns the exact two-sided p-value for paired binary outcomes, from
// the numbers of pairs that changed in one direction and in the other.
func McNemar(gained, lost int) float64 {
	if gained == lost {
		return 1
	}
	fewer, more := float64(min(gained, lost)), float64(max(gained, lost))
	return min(1, 2*mathext.RegIncBeta(more, fewer+1, 0.5)) // twice a tail of the binomial
}
