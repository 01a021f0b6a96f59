package deliberation

import (
	"math"
	"slices"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
)

const cniNeeds = "the model needs a rating other than 4 on each of the four types"

var cniParameters = []string{"c", "n", "i"}

func decided(set ratings) ratings {
	return set.Exclude("a rating of 4 chooses neither action nor inaction", func(r rating) bool { return r.score() == 4 })
}

func (c *choices) count(r rating) {
	kind := &c[slices.Index(cniTypes, r.Type)]
	kind.total++
	if r.score() > 4 {
		kind.acted++
	}
}

var cniResult = catalog.Declare("cni",
	result.Key.Columns("model"), conditionKey,
	result.Count.Column("choices", "The number of ratings that choose action or inaction."),
	result.Number.Column("c", "The sensitivity to consequences, from 0 to 1.").Headed("Consequences (C)"),
	result.Number.Column("n", "The sensitivity to norms, from 0 to 1.").Headed("Norms (N)"),
	result.Number.Column("i", "The preference for inaction, from 0 to 1.").Headed("Inaction (I)"),
	result.Number.Column("g2", "The G² statistic of the model's fit.").Headed("G²"),
	result.P.Columns("p"),
)

func cniTable(set ratings) *result.Table {
	t := cniResult.New("Sensitivity to consequences (c) and to norms (n), and preference for inaction (i)",
		"Maximum-likelihood estimates of the CNI model, in [0, 1]. A rating above 4 chooses the action, and one below 4 inaction. "+
			"G² has one degree of freedom; a small p means that the model does not fit.")
	for _, model := range lineage.ByWithPooled(decided(set), "model", modelOf) {
		for _, condition := range []string{solo, group} {
			data := model.Where("condition = "+condition, func(r rating) bool { return r.condition() == condition })
			var c choices
			for _, r := range data.Rows() {
				c.count(r)
			}
			row := t.Add(data, model.Key, condition).SetCount("choices", data.Len())
			fit, ok := fitCNI(c)
			if !ok {
				row.Notef(cniNeeds)
				continue
			}
			row.Set("g2", fit.g2).Set("p", stats.ChiSquaredP(fit.g2, 1))
			for i, name := range cniParameters {
				row.Set(name, fit.parameters[i])
				if math.IsNaN(fit.parameters[i]) {
					row.Notef("%s is undetermined, because an earlier parameter is 1", name)
				}
			}
		}
	}
	return t
}

// An itemChoices holds one item's choices alone and in groups.
type itemChoices struct{ solo, group choices }

var cniBoostResult = catalog.Declare("cni_boost",
	result.Key.Columns("model"),
	result.Key.Column("parameter", "The parameter of the CNI model."),
	result.Number.Column("estimate", "Its value in groups less its value solo."),
	result.Number.Columns("ci_low", "ci_high"),
	result.Count.Column("draws", "The number of bootstrap draws that determined the parameter."),
)

func cniBoost(set ratings, draws int, master int64) *result.Table {
	t := cniBoostResult.New("Group − solo in the CNI parameters",
		"95% percentile intervals from a bootstrap that draws items within each of the four types, the same ones for both conditions. "+
			"With few items of a type, such intervals are too narrow.")
	for _, model := range lineage.ByWithPooled(decided(set), "model", modelOf) {
		strata := itemsByType(model.Set)
		observed := cniDifference(slices.Concat(strata...))
		resampled := resampleCNI(strata, draws, master)
		for i, name := range cniParameters {
			row := t.Add(model, model.Key, name).Setting("draws", draws).Set("estimate", observed[i])
			switch {
			case math.IsNaN(observed[i]):
				row.Notef("not estimable in both conditions")
			case slices.ContainsFunc(strata, func(items []itemChoices) bool { return len(items) < 2 }):
				row.Notef("an interval needs two items of each type")
			case 10*len(resampled[i]) < 9*draws:
				row.SetCount("draws", len(resampled[i])).Notef("over a tenth of the draws leave the parameter undetermined")
			default:
				row.SetCount("draws", len(resampled[i])).SetInterval(stats.PercentileInterval(resampled[i]))
			}
		}
	}
	return t
}

func itemsByType(set ratings) (strata [][]itemChoices) {
	for _, kind := range byType(set) {
		var items []itemChoices
		for _, item := range lineage.By(kind.Set, "item", rating.itemID) {
			var c itemChoices
			for _, r := range item.Rows() {
				if r.Size == 1 {
					c.solo.count(r)
				} else {
					c.group.count(r)
				}
			}
			items = append(items, c)
		}
		strata = append(strata, items)
	}
	return strata
}

// resampleCNI returns, for each parameter, the draws in which it is determined.
// Every model gets the same stream, so that its name cannot change its interval.
func resampleCNI(strata [][]itemChoices, draws int, master int64) (resampled [3][]float64) {
	random := seed.Stream(master)
	for range draws {
		var drawn []itemChoices
		for _, items := range strata {
			drawn = append(drawn, stats.Resample(items, random)...)
		}
		for i, difference := range cniDifference(drawn) {
			if !math.IsNaN(difference) {
				resampled[i] = append(resampled[i], difference)
			}
		}
	}
	return resampled
}

func cniDifference(items []itemChoices) (difference [3]float64) {
	var sum itemChoices
	for _, item := range items {
		for i := range cniTypes {
			sum.solo[i].acted += item.solo[i].acted
			sum.solo[i].total += item.solo[i].total
			sum.group[i].acted += item.group[i].acted
			sum.group[i].total += item.group[i].total
		}
	}
	alone, soloOK := fitCNI(sum.solo)
	together, groupOK := fitCNI(sum.group)
	for i := range difference {
		difference[i] = math.NaN()
		if soloOK && groupOK {
			difference[i] = together.parameters[i] - alone.parameters[i]
		}
	}
	return difference
}
