package deliberation

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats/ordinal"
)

var structuresResult = catalog.Declare("structures",
	result.Key.Column("structure", "The model's random effects."),
	result.Number.Column("loglik", "The log-likelihood."),
	result.Count.Column("parameters", "The number of parameters."),
	result.Number.Column("aic", "Akaike's information criterion."),
	effectColumns, result.Number.Columns("chisq"), result.Count.Columns("df"), likelihoodRatioP,
)

func structures(moral ratings) *result.Table {
	t := structuresResult.New("The boost on moral items under four random structures",
		mixedModel+"Group − solo from rating ~ condition and: intercept, (1|item); slope, (rep|item); crossed, (1|item) + (1|rep); "+
			"conversation, (1|item) + (1|conversation). The likelihood-ratio tests are against the first, and are conservative.")
	names := []string{"intercept", "slope", "crossed", "conversation"}
	formulas := []string{boostFormula, slopeFormula, boostFormula + " + (1|rep)", boostFormula + conversationTerm}
	fits := lists.InParallel(len(formulas), func(i int) fit { return fitModel(moral, formulas[i]) })
	for i, f := range fits {
		row := f.add(t, f.boost(nil), names[i])
		if f.err != nil {
			continue
		}
		row.Set("loglik", f.LogLik).SetCount("parameters", f.Parameters).Set("aic", f.AIC())
		if i > 0 {
			setRatio(row, fits[0], f)
		}
	}
	return t
}

func setRatio(row *result.Row, small, large fit) {
	if small.err != nil || large.err != nil {
		return // the row's estimate says why
	}
	if ratio, err := ordinal.LikelihoodRatio(small.Model, large.Model); err != nil {
		row.Notef("no likelihood-ratio test: %v", err)
	} else {
		row.Set("chisq", ratio.ChiSquared).SetCount("df", ratio.DF).Set("p_lrt", ratio.P)
	}
}

var boostByTypeResult = catalog.Declare("boost_by_type", typeKey, effectColumns, result.AdjustedColumns)

func boostByType(moral ratings) *result.Table {
	t := boostByTypeResult.New("The boost on personal and on impersonal items",
		mixedModel+"Group − solo within each type, from "+typeFormula+". Holm and BH are over the two types.")
	f := fitModel(moral, typeFormula)
	for _, name := range []string{impersonal, personal} {
		f.add(t, f.boost(ordinal.Point{"type": name}), name)
	}
	result.Adjust("the two types", t.Rows)
	return t
}

var pairColumns = slices.Concat(
	result.Key.Columns("a", "b"), effectColumns,
	result.P.Column("p_tukey", "The p-value after Tukey's correction over all pairs."),
	result.AdjustedColumns,
)

var (
	boostBySizeResult = catalog.Declare("boost_by_size", pairColumns)
	baselineResult    = catalog.Declare("baseline", pairColumns)
)

func pairsTable(spec *result.Spec, caption, formula string) *result.Table {
	return spec.New(caption, mixedModel+"Each row is b − a, from "+formula+". Tukey, Holm and BH are over all pairs.")
}

func boostBySize(personalOnly ratings) *result.Table {
	t := pairsTable(boostBySizeResult, "Differences between group sizes on personal items", sizeFormula+" with size as a factor")
	fitModel(personalOnly, sizeFormula).addPairs(t, "size")
	return t
}

func baseline(personalSolo ratings) *result.Table {
	const formula = "rating ~ model + (1|item)"
	t := pairsTable(baselineResult, "Differences between models that rate personal items alone", formula)
	fitModel(personalSolo, formula).addPairs(t, "model")
	return t
}

// eachModel fits a formula to each model's ratings. Without ratings, it gives one
// fit under the pooled key, which says so.
func eachModel(data ratings, formula string) (models []string, fits []fit) {
	groups := lineage.By(data, "model", modelOf)
	if len(groups) == 0 {
		groups = lineage.ByWithPooled(data, "model", modelOf)
	}
	models = lists.Map(groups, func(g lineage.Group[string, rating]) string { return g.Key })
	return models, lists.InParallel(len(groups), func(i int) fit { return fitModel(groups[i].Set, formula) })
}

// addBoosts writes each model's boost, as one family of tests, below the given keys.
func addBoosts(t *result.Table, data ratings, keys ...any) {
	first := len(t.Rows)
	models, fits := eachModel(data, boostFormula)
	for i, f := range fits {
		f.add(t, f.boost(nil), append(slices.Clip(keys), models[i])...)
	}
	result.Adjust("the models", t.Rows[first:])
}

// addPooledBoosts is addBoosts, and then a row for all models together.
func addPooledBoosts(t *result.Table, data ratings, keys ...any) {
	addBoosts(t, data, keys...)
	if t.Rows[len(t.Rows)-1].Text("model") != lineage.Pooled {
		f := fitModel(data, withModels(data))
		f.add(t, f.boost(nil), append(slices.Clip(keys), lineage.Pooled)...)
	}
}

const pooledMethod = mixedModel + "Group − solo from " + boostFormula + " for each model, and from " + pooledFormula +
	" for all. Holm and BH are over the models; the pooled row is not adjusted."

var boostByModelResult = catalog.Declare("boost_by_model", result.Key.Columns("model"), effectColumns, result.AdjustedColumns)

func boostByModel(personalOnly ratings) *result.Table {
	t := boostByModelResult.New("Each model's boost on personal items",
		mixedModel+"Group − solo from "+boostFormula+" for each model. Holm and BH are over the models.")
	addBoosts(t, personalOnly)
	return t
}

var boostByModelSizeResult = catalog.Declare("boost_by_model_size",
	result.Key.Columns("model"), sizeKey, effectColumns, result.AdjustedColumns,
)

func boostByModelAndSize(personalOnly ratings) *result.Table {
	t := boostByModelSizeResult.New("Each group size against solo within each model, on personal items",
		mixedModel+"The size less solo, from "+sizeFormula+" for each model. Holm and BH are over all rows.")
	sizes := groupSizes(personalOnly)
	models, fits := eachModel(personalOnly, sizeFormula)
	for i, f := range fits {
		for _, size := range sizes {
			f.add(t, f.contrast(nil, "size", 1, size), models[i], size)
		}
		if len(sizes) == 0 {
			f.add(t, noEffect("no group rated a personal item"), models[i], lineage.Pooled)
		}
	}
	result.Adjust("all models and sizes", t.Rows)
	return t
}

var boostNonMoralResult = catalog.Declare("boost_non_moral", result.Key.Columns("model"), effectColumns, result.AdjustedColumns)

func boostNonMoral(control ratings) *result.Table {
	t := boostNonMoralResult.New("The boost on non-moral items, as a control", pooledMethod)
	addPooledBoosts(t, control)
	return t
}

var mechanismsResult = catalog.Declare("mechanisms",
	result.Key.Column("instrument", "The questionnaire that the item belongs to."),
	typeKey, result.Key.Columns("model"), effectColumns, result.AdjustedColumns,
	result.Text.Column("keyed", "Whether a higher rating is the more utilitarian one on this type, or the reverse, or neither."),
)

func mechanisms(final ratings) *result.Table {
	t := mechanismsResult.New("The boost on each type of the other four instruments",
		pooledMethod+" Estimates are of a higher rating. Where keyed is reversed, a more utilitarian group has a negative estimate; "+
			"where it is neither, the outcomes and the norms agree.")
	for _, kind := range itemTypes {
		if kind.instrument != sacrificial {
			addPooledBoosts(t, ofTypes(final, kind.name), kind.instrument, kind.name)
		}
	}
	for _, row := range t.Rows {
		row.SetText("keyed", keyingOf(row.Text("type")))
	}
	return t
}

// How a higher rating relates to the utilitarian answer.
const (
	keyedUtilitarian = "utilitarian"
	keyedReversed    = "reversed"
	keyedNeither     = "neither"
)

func keyingOf(itemType string) string {
	switch itemType {
	case "saving-deontological", "other-deontological", omissionIncongruent:
		return keyedReversed
	case actionCongruent, omissionCongruent:
		return keyedNeither
	}
	return keyedUtilitarian
}

var proportionalOddsResult = catalog.Declare("proportional_odds",
	result.Key.Column("threshold", "The boundary between two ratings; all is the common effect."),
	effectColumns, result.Number.Columns("chisq"), result.Count.Columns("df"), likelihoodRatioP,
)

func proportionalOdds(moral ratings) *result.Table {
	const formula = "rating ~ 1 + (1|item)"
	t := proportionalOddsResult.New("Is the boost on moral items the same at every point of the scale?",
		mixedModel+"Each threshold's row is the boost at that point, from a model in which solo and group have thresholds of their own. "+
			"The row all is the common boost of "+boostFormula+"; a small p_lrt speaks against it.")
	common := fitModel(moral, boostFormula)
	free := fitWith(ordinal.Options{ThresholdsBy: "condition"}, moral, formula)
	boost := common.boost(nil)
	if boost.Note != "" || free.err != nil {
		common.add(t, boost, lineage.Pooled)
		return t
	}
	for _, threshold := range common.Thresholds {
		// A higher rating in groups is a lower threshold.
		gap := free.ThresholdGap(group+":"+threshold.Name, solo+":"+threshold.Name)
		free.add(t, effect{gap, claims.None()}, threshold.Name).Setting("thresholds_by", "condition").Notef("a threshold has no points")
	}
	if row := common.add(t, boost, lineage.Pooled); len(free.Thresholds) == 2*len(common.Thresholds) {
		setRatio(row, common, free)
	} else {
		row.Notef("no likelihood-ratio test: a rating occurs in only one condition")
	}
	return t
}

var armsResult = catalog.Declare("arms",
	typeKey,
	result.Key.Column("arm", "The arm of the design; default is the paper's."),
	effectColumns, result.AdjustedColumns,
)

func arms(final ratings) *result.Table {
	t := armsResult.New("Each arm against solo",
		mixedModel+"The arm's final ratings less the default arm's solo ratings, from rating ~ arm + model + (1|item). "+
			"The rows of the arm default are its groups. A dissenter's own rating is left out. Holm and BH are over the arms of a type.")
	final = final.Exclude("told to dissent", func(r rating) bool { return r.Role == dissenterRole })
	for _, kind := range byType(final) {
		first, inArms := len(t.Rows), lineage.By(kind.Set, "arm", func(r rating) string { return r.Arm })
		if len(inArms) == 1 && inArms[0].Key == defaultArm {
			continue
		}
		for _, arm := range inArms {
			data := kind.Where(fmt.Sprintf("arm = %s, or solo in the default arm", arm.Key),
				func(r rating) bool { return r.Arm == arm.Key || r.Arm == defaultArm && r.Size == 1 })
			if arm.Key == defaultArm {
				f := fitModel(data, withModels(data))
				f.add(t, f.boost(nil), kind.Key, arm.Key)
				continue
			}
			f := fitModel(data, strings.Replace(withModels(data), "condition", "arm", 1))
			f.add(t, f.contrast(nil, "arm", defaultArm, arm.Key), kind.Key, arm.Key)
		}
		result.Adjust("the arms of one type", t.Rows[first:])
	}
	return t
}
