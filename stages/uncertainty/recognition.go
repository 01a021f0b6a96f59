package uncertainty

import (
	"math"
	"slices"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
)

const recognitionMethod = "a t-test with the standard error of a bootstrap over dilemmas"

// recognitionClaims takes one model's classifications, with those in which the judge named no strategy.
func (x *analysis) recognitionClaims(asked guesses) []verdicts.Claim {
	valid := named(asked)
	present := x.recognise(wholeGuesses(valid))
	f1, weights := map[string]float64{}, map[string]float64{}
	for _, r := range present {
		f1[r.strategy] = r.f1.Value
		weights[r.strategy] = 1 / float64(len(present))
	}
	meanF1 := x.f1Estimator(asked, weights, verdicts.Scale{High: 1})
	toldApart := verdicts.Claim{
		ID: "strategies-told-apart", Statement: "a judge can tell the strategies apart (mean F1)",
		// A judge who guesses, in whatever proportions, has a mean F1 of 1/k at most.
		Hypothesis: verdicts.Above(1 / float64(max(1, len(present)))),
		Published:  verdicts.Figure(x.paper.Value("Table 3", "Overall", "F1"), math.NaN()),
		Parts:      verdicts.Only(meanF1, nil), Method: recognitionMethod, From: []lineage.Selector{valid},
		PaperMethod: func() (float64, float64) { return meanF1(verdicts.AsObserved).Value, math.NaN() },
	}
	if len(present) < len(strategies) {
		toldApart.Published = verdicts.Withheld("it is over six strategies")
	}

	lead, _ := leadOf(baseline, least, func(strategy string) float64 { return x.paper.Value("Table 3", paperLabel(strategy), "F1") })
	hardest := verdicts.Claim{
		ID: "baseline-hardest", Statement: "the baseline is the hardest to recognise (F1)", Hypothesis: verdicts.Above(0),
		Published: verdicts.Figure(lead, math.NaN()), Method: recognitionMethod, From: []lineage.Selector{valid},
	}
	if len(present) == len(strategies) {
		for _, rival := range rivalsOf(baseline) {
			estimate := x.f1Estimator(asked, map[string]float64{rival: 1, baseline: -1}, verdicts.Scale{Low: -1, High: 1})
			hardest.Parts = append(hardest.Parts, verdicts.Part{Name: rival, Estimate: estimate})
		}
		hardest.PaperMethod = func() (float64, float64) {
			lead, _ := leadOf(baseline, least, func(strategy string) float64 { return f1[strategy] })
			return lead, math.NaN()
		}
	}
	return []verdicts.Claim{toldApart, hardest}
}

// f1Estimator estimates a weighted sum of the strategies' F1.
func (x *analysis) f1Estimator(asked guesses, weights map[string]float64, scale verdicts.Scale) verdicts.Estimator {
	rows := asked.Rows()
	var failures []verdicts.Failure
	for _, c := range rows {
		failure := x.attempts.Of(c.Origin, "classify")
		if c.Predicted == "" {
			failure = verdicts.Missing
		}
		failures = append(failures, failure)
	}
	return verdicts.Cached(func(lean verdicts.Lean) verdicts.Estimate {
		list := wholeGuesses(named(asked))
		if lean != verdicts.AsObserved {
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
			return verdicts.None()
		}
		sum := stats.SumOfDrawn(used, f1...)
		return verdicts.Estimate{
			Value: sum.Value, SE: sum.SE(), DF: float64(sum.Clusters - 1), Scale: scale,
			Models: []string{rows[0].Model}, Units: sum.Clusters, Failed: lists.Count(failures, verdicts.Failure.Any),
		}
	})
}

// leaningGuesses changes the doubtful share of each guess, to raise the F1 of the strategies
// whose favour is positive, and to lower that of those whose favour is negative.
func leaningGuesses(rows []classification, failures []verdicts.Failure, favour func(strategy string) float64) (list []weightedGuess) {
	doubt, _ := verdicts.Doubts(failures, nil)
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
