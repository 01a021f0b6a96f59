package ordinal

import (
	"math"

	"trolley/pipeline/stats"
)

// aliasTolerance is the share of a column's square that must remain once the
// earlier columns are projected out, for it to count as a column of its own.
const aliasTolerance = 1e-11

// A whitening turns columns into uncorrelated ones of unit size. The optimiser
// works on those, so that its steps and tolerances do not depend on the data's
// units, and a year is as easy a predictor as an indicator.
type whitening struct {
	kept    []int             // the columns that are not aliased
	basis   [][]float64       // for each kept column, the new one as weights on all the old
	aliases map[int][]float64 // for each other column, weights on the old ones that sum to nothing
}

// whiten runs Gram–Schmidt on a full symmetric matrix of second moments.
func whiten(moments [][]float64) whitening {
	w := whitening{aliases: map[int][]float64{}}
	for j, column := range moments {
		weights, remaining := make([]float64, len(moments)), column[j]
		weights[j] = 1
		for _, earlier := range w.basis {
			overlap := stats.Dot(earlier, column)
			addScaled(weights, -overlap, earlier)
			remaining -= overlap * overlap
		}
		if !(remaining > aliasTolerance*column[j]) {
			w.aliases[j] = weights
			continue
		}
		for k := range weights {
			weights[k] /= math.Sqrt(remaining)
		}
		w.kept, w.basis = append(w.kept, j), append(w.basis, weights)
	}
	return w
}
