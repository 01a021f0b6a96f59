package claims

import "trolley/pipeline/stats"

// AsShare gives an estimate of a share from 0 to 1 Wilson's score test, which allows for the skew near an end.
// Its n is as many independent answers as would give the estimate's variance. Where the share is less
// than one unit from an end, that variance says too little, and n is at most the number of units.
func (e Estimate) AsShare() Estimate {
	if !e.hasTest() {
		return e
	}
	share, df, units := e.Value, e.DF, float64(e.Units)
	n := units
	if e.hasT() {
		n = share * (1 - share) / (e.SE * e.SE)
	}
	if min(share, 1-share)*units < 1 {
		n = min(n, units)
	}
	e.ExactTail = 0
	e.Tail = func(truth float64) float64 {
		return stats.StudentTail(score(share-truth, truth*(1-truth)/n), df)
	}
	return e
}
