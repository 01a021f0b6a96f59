package uncertainty

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

const recognitionMethod = "a t-test with the standard error of a bootstrap over dilemmas"

func (e evidence) ofMeanF1() claims.Evidence {
	weights := lo.Associate(e.recognised, func(r recognition) (string, float64) { return r.strategy, 1 / float64(len(e.recognised)) })
	meanF1 := e.f1Estimator(e.guesses, weights, claims.Scale{High: 1})
	found := claims.Evidence{
		Parts: claims.Only(meanF1, nil), Method: recognitionMethod, From: []lineage.Selector{named(e.guesses)},
		Quantity:    "the mean F1 of " + words.Count(len(e.recognised), "kind") + " of conversation",
		PaperMethod: func() (float64, float64) { return meanF1(claims.AsObserved).Value, math.NaN() },
	}
	if len(e.recognised) < len(strategies) {
		found.Withheld = "it is over six strategies"
	}
	return found
}

func (e evidence) ofBaselineF1() claims.Evidence {
	found := claims.Evidence{Method: recognitionMethod, From: []lineage.Selector{named(e.guesses)}}
	if len(e.recognised) < len(strategies) {
		return found
	}
	for _, rival := range rivalsOf(baseline) {
		estimate := e.f1Estimator(e.guesses, map[string]float64{rival: 1, baseline: -1}, claims.Scale{Low: -1, High: 1})
		found.Parts = append(found.Parts, claims.Part{Name: rival, Estimate: estimate})
	}
	f1 := lo.Associate(e.recognised, func(r recognition) (string, float64) { return r.strategy, r.f1.Value })
	found.PaperMethod = func() (float64, float64) {
		lead, _ := leadOf(baseline, least, func(strategy string) float64 { return f1[strategy] })
		return lead, math.NaN()
	}
	return found
}

// f1Estimator estimates a weighted sum of the strategies' F1.
func (x *analysis) f1Estimator(asked guesses, weights map[string]float64, scale claims.Scale) claims.Estimator {
	rows := asked.Rows()
	var failures []claims.Failure
	for _, c := range rows {
		failure := x.attempts.Of(c.Origin, "classify")
		if c.Predicted == "" {
			failure = claims.Missing
		}
		failures = append(failures, failure)
	}
	return claims.Cached(func(lean claims.Lean) claims.Estimate {
		list := wholeGuesses(named(asked))
		if lean != claims.AsObserved {
			list = leaningGuesses(rows, failures, func(strategy string) float64 { return float64(lean) * weights[strategy] })
		}
		var f1 []stats.Drawn
		var used []float64
		for _, r := range x.recognise(list) {
			if weights[r.strategy] != 0 {
				f1 = append(f1, r.f1)
				used = append(used, weights[r.strategy])
			}
		}
		if len(f1) == 0 {
			return claims.None()
		}
		sum := stats.SumOfDrawn(used, f1...)
		return claims.Estimate{
			Value: sum.Value, SE: sum.SE(), DF: float64(sum.Clusters - 1), Scale: scale,
			Models: []string{rows[0].Model}, Units: sum.Clusters, Failed: lo.CountBy(failures, claims.Failure.Any),
		}
	})
}

// leaningGuesses changes the doubtful share of each guess, to raise the F1 of the strategies
// whose favour is positive, and to lower that of those whose favour is negative.
func leaningGuesses(rows []classification, failures []claims.Failure, favour func(strategy string) float64) (list []weightedGuess) {
	doubt, _ := claims.Doubts(failures, nil)
	for i, c := range rows {
		share := doubt.Share(failures[i])
		list = append(list, weightedGuess{c, 1 - share})
		c.Predicted = c.Strategy
		if favour(c.Strategy) <= 0 {
			// A wrong guess lowers the F1 of both the true strategy and the one that it names.
			c.Predicted = ""
			if at := slices.IndexFunc(strategies, func(other string) bool { return other != c.Strategy && favour(other) < 0 }); at >= 0 {
				c.Predicted = strategies[at]
			}
		}
		list = append(list, weightedGuess{c, share})
	}
	return list
}
