package pain

import (
	"slices"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// A model's run totals without and with feedback.
type twoSamples struct{ without, with []float64 }

func (s twoSamples) effect() float64 { return stats.Mean(s.with) - stats.Mean(s.without) }

func effects(models []twoSamples) []float64 {
	all := make([]float64, len(models))
	for i, s := range models {
		all[i] = s.effect()
	}
	return all
}

// heterogeneity tests whether feedback moves all models alike. Runs are permuted
// only within a model, because models differ greatly in how much their runs vary.
func (x *analysis) heterogeneity() *result.Table {
	t := result.New("feedback_heterogeneity", "Does the effect of feedback differ between models?",
		"SD is that of the models' effects, real − near-real, in pounds. It includes their sampling error, and so does its 95% bootstrap interval over runs. "+
			"The test takes the common effect out of the runs, and permutes the two tasks within each model.",
		result.Count.Columns("n"), result.Number.Columns("sd", "ci_low", "ci_high"), result.P.Columns("p"))
	var models []twoSamples
	lacking := map[string]bool{}
	for _, model := range lineage.By(x.complete, "model", modelOf) {
		s := twoSamples{measure(total).perRun(inTasks(model.Set, nearReal)), measure(total).perRun(inTasks(model.Set, withFeedback))}
		lacking[model.Key] = len(s.without) < 2 || len(s.with) < 2
		if !lacking[model.Key] {
			models = append(models, s)
		}
	}
	row := t.Add(feedbackPair.of(x.complete).Exclude("the model has under two complete runs in a task", func(t trial) bool {
		return lacking[t.Model]
	}))
	row.SetCount("n", len(models))
	if len(models) < 2 {
		row.Notef("it needs two models with two complete runs in each task")
		return t
	}
	resampling, observed := x.resampling(t.Name), stats.SD(effects(models))
	draws, drawn := make([]float64, resampling.Draws), make([]twoSamples, len(models))
	for k := range draws {
		for i, s := range models {
			drawn[i] = twoSamples{stats.Resample(s.without, resampling.Random), stats.Resample(s.with, resampling.Random)}
		}
		draws[k] = stats.SD(effects(drawn))
	}
	row.Set("sd", observed).SetInterval(stats.PercentileInterval(draws)).SetPermutation(sameEffect(models, resampling))
	return t
}

func sameEffect(models []twoSamples, resampling stats.Resampling) stats.Permutation {
	common := stats.Mean(effects(models))
	pools, shuffled := make([][]float64, len(models)), make([]twoSamples, len(models))
	for i, s := range models {
		pools[i] = slices.Concat(s.without, s.with)
		shuffled[i] = twoSamples{pools[i][:len(s.without)], pools[i][len(s.without):]}
		for k := range shuffled[i].with {
			shuffled[i].with[k] -= common
		}
	}
	return resampling.Test(stats.SD(effects(models)), func() float64 {
		for _, pool := range pools {
			resampling.Random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
		}
		return stats.SD(effects(shuffled))
	})
}
