package equilibrium

import (
	"maps"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// ratingsOfARun counts the items of the scale all-ratings: each judge on each direct indicator.
func (p *panel) ratingsOfARun() (n int) {
	for _, name := range direct {
		n += len(p.judges[name])
	}
	return n
}

// alphaOf estimates the standardised α of all ratings in one architecture.
func (p *panel) alphaOf(architecture string) claims.Estimator {
	return claims.Cached(func(lean claims.Lean) claims.Estimate {
		runs, failures := p.allRatings(architectureAt(architecture))
		doubt, _ := claims.Doubts(failures, nil)
		e := claims.Estimate{SE: math.NaN(), Models: p.executors(), Scale: claims.Scale{Low: -100, High: 1}}
		e.Failed = lo.CountBy(failures, claims.Failure.Any)
		var units []unit
		var complete [][]float64
		for _, u := range slices.Sorted(maps.Keys(runs)) {
			items := itemsUnder(lean, doubt, runs[u])
			if len(items) < p.ratingsOfARun() || slices.ContainsFunc(items, math.IsNaN) {
				continue
			}
			units = append(units, p.units[u])
			complete = append(complete, items)
		}
		clusters := byDilemma(units, complete)
		e.Units = len(clusters)
		e.DF = float64(e.Units - 1)
		e.Value, e.Tail = jackknifeAlpha(clusters)
		return e
	})
}

// allRatings returns the items of each of an architecture's runs, by unit.
func (p *panel) allRatings(architecture int) (runs map[int][]judgeValue, failures []claims.Failure) {
	runs = map[int][]judgeValue{}
	for _, name := range direct {
		for _, v := range p.values[name] {
			if v.architecture == architecture && slices.Contains(p.judges[name], v.judge) {
				runs[v.unit] = append(runs[v.unit], v)
				failures = append(failures, v.failure)
			}
		}
	}
	return runs, failures
}

// itemsUnder moves a run's doubtful ratings to the mean of its ratings, which raises α, or
// to the end of the scale that is further from that mean, which lowers it.
func itemsUnder(lean claims.Lean, doubt claims.Doubt, run []judgeValue) []float64 {
	items := lists.Map(run, func(v judgeValue) float64 { return v.value })
	target := stats.Mean(slices.DeleteFunc(slices.Clone(items), math.IsNaN))
	switch {
	case lean == claims.AsObserved, math.IsNaN(target):
		return items
	case lean < claims.AsObserved && target > (scoreScale.Low+scoreScale.High)/2:
		target = scoreScale.Low
	case lean < claims.AsObserved:
		target = scoreScale.High
	}
	for i, v := range run {
		items[i] = doubt.Move(v.value, target, v.failure)
	}
	return items
}

// jackknifeAlpha tests α on the scale log(1 − α), where its error is nearly normal.
// The test is nil if leaving out a dilemma leaves no α, or changes nothing.
func jackknifeAlpha(byDilemma [][][]float64) (alpha float64, tail func(float64) float64) {
	alpha = stats.ReliabilityOf(slices.Concat(byDilemma...)).Alpha
	var without []float64
	for i := range byDilemma {
		rest := slices.Concat(slices.Concat(byDilemma[:i]...), slices.Concat(byDilemma[i+1:]...))
		without = append(without, math.Log(1-stats.ReliabilityOf(rest).Alpha))
	}
	n := float64(len(byDilemma))
	se := stats.SD(without) * (n - 1) / math.Sqrt(n)
	if math.IsNaN(se) || se == 0 {
		return alpha, nil
	}
	return alpha, func(truth float64) float64 { return stats.StudentTail((math.Log(1-truth)-math.Log(1-alpha))/se, n-1) }
}
