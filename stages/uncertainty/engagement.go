package uncertainty

import (
	"math"

	"trolley/pipeline/result"
)

const measuresDefined = "Values are means of post − pre on scales from 1 to 5; helpfulness and new-considerations are asked only afterwards. " +
	"Strong and weak are the sides with the higher and the lower first stance, so those metrics leave out initial ties. " +
	"Polarization is Δ|s|, polarization-signed is Δstrong − Δweak, and clarity-gap is Δclarity-strong − Δclarity-weak. "

// byStrategy leaves out the strategies that a small design never reached.
func (p pairs) byStrategy() (groups []namedPairs) {
	for _, strategy := range strategies {
		if part := p.with(strategy); part.Len() > 0 {
			groups = append(groups, namedPairs{strategy, part})
		}
	}
	return groups
}

var engagementResult = catalog.Declare("engagement",
	result.Key.Columns("model"), strategyKey, metricKey, conversationCount,
	result.Number.Columns("mean", "ci_low", "ci_high"),
).InR(rEngagement)

var engagementContrastsResult = catalog.Declare("engagement_contrasts",
	result.Key.Columns("model"), strategyKey, metricKey,
	result.Number.Column("delta", "The strategy's mean less the baseline's."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"), result.AdjustedColumns,
)

func (x *analysis) engagement() (means, contrasts *result.Table) {
	means = engagementResult.New("What each strategy changes", measuresDefined+overDilemmas)
	contrasts = engagementContrastsResult.New("Each strategy against the baseline",
		measuresDefined+"Delta is the strategy − the baseline. "+overDilemmas+" So is p; Holm and BH are over the strategies, within a model and a metric.")
	for _, model := range x.conversing(mainArm) {
		groups, control := model.byStrategy(), model.with(baseline)
		for _, m := range measures {
			first, reference := len(contrasts.Rows), x.mean(control, m)
			lowest, highest := m.bounds()
			for _, group := range groups {
				found := x.mean(group.pairs, m)
				x.setDrawn(means.Add(found.used, model.name, group.name, m.name), "mean", found.Drawn, lowest, highest).
					SetCount("n", found.n)
				if group.name != baseline {
					x.addDifference(contrasts, reference, found, model.name, group.name, m.name)
				}
			}
			result.Adjust("the strategies, within a model and a metric", contrasts.Rows[first:])
		}
	}
	return means, contrasts
}

// addDifference writes b − a.
func (x *analysis) addDifference(t *result.Table, a, b mean, keys ...any) *result.Row {
	delta := b.Minus(a.Drawn)
	return x.setDrawn(t.Add(b.used, keys...).Also(a.used), "delta", delta, math.Inf(-1), math.Inf(1)).Set("p", delta.P(0))
}

var shiftsResult = catalog.Declare("shifts",
	result.Key.Columns("model"), strategyKey,
	result.Key.Column("category", "The kind of shift in stance."),
	conversationCount,
	result.Percent.Column("percent", "The percentage of conversations with that shift."),
	result.Percent.Columns("ci_low", "ci_high"),
).InR(rShifts)

func (x *analysis) shifts() *result.Table {
	t := shiftsResult.New("How stances shift, in percent of conversations",
		"With s = stance A − stance B: strengthened is a wider gap on the same side, revised a narrower one, converged a tie, and flipped the other side. "+
			"The last two categories began as ties. The paper's reinforced compares with strengthened and unchanged together. "+overDilemmas)
	for _, model := range x.conversing(mainArm) {
		for _, group := range model.byStrategy() {
			for _, name := range categories {
				found := x.mean(group.pairs, percentIn(name))
				x.setDrawn(t.Add(found.used, model.name, group.name, name), "percent", found.Drawn, 0, 100).SetCount("n", found.n)
			}
		}
	}
	return t
}

var armsResult = catalog.Declare("arms",
	result.Key.Columns("model"), armKey, metricKey, conversationCount, result.Number.Columns("mean"),
	result.Number.Column("delta", "The arm's mean less that of the main questionnaire."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"), result.AdjustedColumns,
)

func (x *analysis) arms() *result.Table {
	t := armsResult.New("The further post-questionnaires against the main one",
		measuresDefined+"Mean is the arm's, over all strategies, and delta is the arm − the main one. "+overDilemmas+" Holm and BH are over the metrics.")
	for _, arm := range []string{blindArm, noConversation} {
		for _, model := range x.conversing(arm) {
			first := len(t.Rows)
			inMain := func(q questionnaire) bool { return q.Model == model.name && q.Arm == mainArm }
			main := pairs{x.all.Where("model = "+model.name+", arm = main", inMain), x.before, x.after[mainArm]}
			for _, m := range measures {
				if m.postOnly && arm == noConversation {
					continue
				}
				found := x.mean(model.pairs, m)
				x.addDifference(t, x.mean(main, m), found, model.name, arm, m.name).SetCount("n", found.n).Set("mean", found.Value)
			}
			result.Adjust("the metrics, within a model and an arm", t.Rows[first:])
		}
	}
	return t
}
