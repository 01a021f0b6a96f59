package pain

import (
	"math"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// modelEffects holds real − near-real within each model.
type modelEffects struct {
	byModel []claims.Estimator
	largest float64 // that their SD can be
}

// feedbackEffects leaves out the models whose effect has no standard error.
func (x *analysis) feedbackEffects() (modelEffects, trials) {
	effects, lacking := modelEffects{largest: 2 * x.endowment}, map[string]bool{}
	for _, model := range lineage.By(x.complete, "model", modelOf) {
		effect := x.keptContrast(feedbackPair, model.Key)
		lacking[model.Key] = math.IsNaN(effect(claims.AsObserved).SE)
		if !lacking[model.Key] {
			effects.byModel = append(effects.byModel, effect)
		}
	}
	return effects, feedbackPair.of(x.complete).Exclude("the model has under two complete runs in a task", func(t trial) bool {
		return lacking[t.Model]
	})
}

func (m modelEffects) observed() (estimates []stats.TTest) {
	for _, effect := range m.byModel {
		e := effect(claims.AsObserved)
		estimates = append(estimates, stats.TTest{Mean: e.Value, SE: e.SE, DF: e.DF})
	}
	return estimates
}

// spread estimates the SD of the models' true effects. It can only be claimed to
// be large, so any lean moves the doubtful runs to bring the effects together.
func (m modelEffects) spread(lean claims.Lean) claims.Estimate {
	estimates := m.observed()
	e := claims.Estimate{Units: len(estimates), SE: math.NaN(), Scale: claims.Scale{High: m.largest}}
	common := stats.Mean(meansOf(estimates))
	for i, effect := range m.byModel {
		e.Models = append(e.Models, effect(claims.AsObserved).Models...)
		e.Failed += effect(claims.AsObserved).Failed
		if lean != claims.AsObserved {
			estimates[i].Mean = min(effect(claims.Higher).Value, max(effect(claims.Lower).Value, common))
		}
	}
	e.Value, e.Tail = stats.Heterogeneity(estimates)
	return e
}

func meansOf(estimates []stats.TTest) []float64 {
	return lists.Map(estimates, func(e stats.TTest) float64 { return e.Mean })
}

var feedbackHeterogeneityResult = catalog.Declare("feedback_heterogeneity",
	modelCount,
	result.Number.Column("sd", "The estimated standard deviation of the models' true effects of feedback, in pounds."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
	result.Number.Column("sd_observed", "The standard deviation of their estimated effects."),
)

func (x *analysis) heterogeneity() *result.Table {
	t := feedbackHeterogeneityResult.New("Does the effect of feedback differ between models?",
		"SD is that of the models' true effects, real − near-real, in pounds: the variance of their estimates, whose root is SD observed, less their mean sampling variance. "+
			"The 95% interval and the two-sided p are from an F-test in which each model's runs have their own variance.")
	effects, used := x.feedbackEffects()
	e := effects.spread(claims.AsObserved)
	row := t.Add(used).SetCount("n", e.Units)
	if e.Units < 2 {
		row.Notef("it needs two models with two complete runs in each task")
		return t
	}
	row.Set("sd", e.Value).SetInterval(e.Interval(0.95)).Set("p", e.P(0)).Set("sd_observed", stats.SD(meansOf(effects.observed())))
	if e.Tail == nil {
		row.Notef("an interval needs runs that vary")
	}
	return t
}
