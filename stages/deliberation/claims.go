package deliberation

import (
	"fmt"
	"math"
	"slices"

	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/design"
)

const claimsMethod = "Estimates are in log odds, from cumulative logit mixed models in which the effect varies over items, " +
	"with t intervals over items. A verdict must also hold with a variance for each group's conversation. " +
	"Published values are those of Keshmirian et al."

// evidence is what the claims are stated from: all final ratings, valid or not, of one model or of all.
type evidence struct {
	final    ratings
	attempts verdicts.Attempts
	paper    claims.Published
	margin   float64

	personal, impersonal, control *comparison
}

func newEvidence(final ratings, attempts verdicts.Attempts, paper claims.Published, margin float64) *evidence {
	e := &evidence{final: final, attempts: attempts, paper: paper, margin: margin}
	e.personal = e.boostOn(personal)
	e.impersonal = e.boostOn(impersonal)
	e.control = e.boostOn(nonMoral)
	return e
}

func (e *evidence) boostOn(types ...string) *comparison {
	return compare(ofTypes(e.final, types...), alone, groups, e.attempts)
}

// statedClaims returns the claims about all models together, and those about each model.
func statedClaims(all *evidence) (pooled, byModel []verdicts.Claim) {
	var models []*evidence
	var names []string
	for _, model := range lineage.By(all.final, "model", modelOf) {
		own := newEvidence(model.Set, all.attempts, all.paper, all.margin)
		models = append(models, own)
		names = append(names, model.Key)
		for _, c := range slices.Concat(own.sacrificialClaims(), own.mechanismClaims()) {
			c.Model = model.Key
			byModel = append(byModel, c)
		}
	}
	return slices.Concat(all.sacrificialClaims(), []verdicts.Claim{all.everyModel(names, models)}, all.mechanismClaims()), byModel
}

func (e *evidence) sacrificialClaims() []verdicts.Claim {
	return slices.Concat([]verdicts.Claim{e.moralBoost(), e.personalBoost(), e.personalOverImpersonal()}, e.sizeClaims())
}

// claim returns one that a comparison, or a weighted sum of two, is above 0.
func claim(id, statement string, published verdicts.Published, family *verdicts.Family, weights []float64, of ...*comparison) verdicts.Claim {
	sum := func(model func(*comparison) verdicts.Estimator) verdicts.Estimator {
		if len(of) == 1 {
			return model(of[0])
		}
		// Shared stories widen the error of a sum. They narrow that of a difference, which takes no credit for it.
		add := verdicts.Sum
		if weights[0]*weights[1] > 0 && shareAStory(of[0], of[1]) {
			add = dependentSum
		}
		return func(lean verdicts.Lean) verdicts.Estimate {
			var estimates []verdicts.Estimate
			for i, c := range of {
				estimates = append(estimates, model(c)(lean.Times(weights[i])))
			}
			return add(weights, estimates)
		}
	}
	c := verdicts.Claim{
		ID: id, Statement: statement, Hypothesis: verdicts.Above(0), Published: published, Unit: "item",
		Method: "rating ~ side + model + " + itemSlopes + ", and again with " + withConversations,
		Parts:  verdicts.Only(sum(func(c *comparison) verdicts.Estimator { return c.bySlopes }), family),
		Checks: conversationCheck(verdicts.Only(sum(func(c *comparison) verdicts.Estimator { return c.byConversations }), family)),
	}
	for _, comparison := range of {
		c.From = append(c.From, comparison.used)
	}
	return c
}

func conversationCheck(parts []verdicts.Part) []verdicts.Check {
	return []verdicts.Check{{Name: "with a variance for the conversations", Parts: parts, Reason: verdicts.ModelDependent}}
}

// boostClaim returns one that groups rate higher, which the non-moral control may qualify.
func (e *evidence) boostClaim(id, statement string, published verdicts.Published, family *verdicts.Family, of *comparison) verdicts.Claim {
	return e.controlled(claim(id, statement, published, family, nil, of))
}

func (e *evidence) controlled(c verdicts.Claim) verdicts.Claim {
	if e.control.used.Len() == 0 {
		c.Note = "no non-moral item was rated as a control"
		return c
	}
	c.Qualify = func(boost verdicts.Estimate) *verdicts.Caveat {
		control := e.control.bySlopes(verdicts.AsObserved)
		if math.IsNaN(control.Value) || control.Value < boost.Value/2 {
			return nil
		}
		return &verdicts.Caveat{Reason: verdicts.ControlRises, Sentence: fmt.Sprintf(
			"Groups rate these items higher, but non-moral items rise too (by %.2f against %.2f), so the boost need not be a moral one.",
			control.Value, boost.Value)}
	}
	return c
}

// figure returns a published estimate with its standard error, which follows from z where it is not printed.
func figure(paper claims.Published, table, row string) verdicts.Published {
	estimate, se := paper.Value(table, row, "estimate"), paper.Value(table, row, "se")
	if math.IsNaN(se) {
		se = estimate / paper.Value(table, row, "z")
	}
	return verdicts.Figure(estimate, se)
}

// byPaper returns a claim's estimate and p-value under the paper's formula.
func byPaper(data ratings, formula string, estimate func(fit) stats.Estimate) func() (float64, float64) {
	return func() (float64, float64) {
		e := estimate(fitModel(validOnly(data), formula))
		return e.Value, e.P()
	}
}

func overallBoost(f fit) stats.Estimate { return f.boost(nil) }

func (e *evidence) moral() ratings { return ofTypes(e.final, personal, impersonal) }

// moralBoost estimates each type apart, since they differ in their boost, and weighs them by their items.
func (e *evidence) moralBoost() verdicts.Claim {
	const id, statement = "moral-boost", "Groups rate moral items higher than a model alone"
	personalItems := float64(len(variable(e.personal.used, "item").Levels))
	impersonalItems := float64(len(variable(e.impersonal.used, "item").Levels))
	oneTypeOnly := verdicts.Withheld("it is of personal and impersonal items together, and one type is absent")
	var c verdicts.Claim
	switch {
	case len(e.impersonal.asked) == 0:
		c = claim(id, statement, oneTypeOnly, nil, nil, e.personal)
	case len(e.personal.asked) == 0:
		c = claim(id, statement, oneTypeOnly, nil, nil, e.impersonal)
	default:
		share := personalItems / (personalItems + impersonalItems)
		c = claim(id, statement, figure(e.paper, "Text 4.2", "Group - Solo overall"), nil, []float64{share, 1 - share}, e.personal, e.impersonal)
	}
	c.PaperMethod = byPaper(e.moral(), slopeFormula, overallBoost)
	return e.controlled(c)
}

func (e *evidence) personalBoost() verdicts.Claim {
	c := e.boostClaim("personal-boost", "Groups rate personal items higher", figure(e.paper, "Text 4.2", "Group - Solo personal"),
		verdicts.Holm("the two types", e.impersonal.bySlopes), e.personal)
	c.PaperMethod = byPaper(e.moral(), typeFormula, func(f fit) stats.Estimate { return f.boost(design.Point{"type": personal}) })
	return c
}

func (e *evidence) personalOverImpersonal() verdicts.Claim {
	c := claim("personal-over-impersonal", "The boost is larger on personal than on impersonal items", verdicts.NoFigure(), nil,
		[]float64{1, -1}, e.personal, e.impersonal)
	c.PaperMethod = byPaper(e.moral(), typeFormula, typeDifference)
	return c
}

func typeDifference(f fit) stats.Estimate {
	if f.err != nil {
		return stats.NotEstimable(f.err.Error())
	}
	at := func(kind, condition string) design.Point { return design.Point{"type": kind, "condition": condition} }
	return f.Combination([]design.Point{at(personal, group), at(personal, solo), at(impersonal, group), at(impersonal, solo)},
		[]float64{1, -1, -1, 1})
}

func (e *evidence) sizeClaims() []verdicts.Claim {
	const family = "the three pairs of sizes"
	data := ofTypes(e.final, personal)
	ofPairs := compare(data, alone, pairs, e.attempts)
	ofTriads := compare(data, alone, triads, e.attempts)
	between := compare(data, triads, pairs, e.attempts)
	sizeContrast := func(a, b int) func() (float64, float64) {
		return byPaper(data, sizeFormula, func(f fit) stats.Estimate { return f.contrast(nil, "size", a, b) })
	}

	pairsBoost := e.boostClaim("pairs-boost", "Pairs exceed solo on personal items", figure(e.paper, "Text 4.2", "Pairs - Solo"),
		verdicts.Holm(family, ofTriads.bySlopes, between.bySlopes), ofPairs)
	pairsBoost.PaperMethod = sizeContrast(1, 2)

	triadsBoost := e.boostClaim("triads-boost", "Triads exceed solo on personal items", figure(e.paper, "Text 4.2", "Triads - Solo"),
		verdicts.Holm(family, ofPairs.bySlopes, between.bySlopes), ofTriads)
	triadsBoost.PaperMethod = sizeContrast(1, 3)

	equivalent := claim("sizes-equivalent", "Pairs and triads are equivalent", figure(e.paper, "Text 4.2", "Pairs - Triads"), nil, nil, between)
	equivalent.Hypothesis = verdicts.Within(e.margin)
	equivalent.PaperMethod = sizeContrast(3, 2)
	equivalent.Note = "pairs − triads"
	return []verdicts.Claim{pairsBoost, triadsBoost, equivalent}
}

// everyModel is held against the smallest boost in the paper's Table 1.
func (e *evidence) everyModel(names []string, models []*evidence) verdicts.Claim {
	c := e.boostClaim("every-model", "Every model's personal boost is positive", figure(e.paper, "Table 1", "GPT4.1"), nil, e.personal)
	var bySlopes, byConversations []verdicts.Part
	for i, model := range models {
		bySlopes = append(bySlopes, verdicts.Part{Name: names[i], Estimate: model.personal.bySlopes})
		byConversations = append(byConversations, verdicts.Part{Name: names[i], Estimate: model.personal.byConversations})
	}
	c.Parts = bySlopes
	c.Checks = conversationCheck(byConversations)
	c.PaperMethod = func() (least, p float64) {
		least, p = math.NaN(), math.NaN()
		_, fits := eachModel(validOnly(ofTypes(e.final, personal)), boostFormula)
		for _, f := range fits {
			if boost := f.boost(nil); math.IsNaN(least) || boost.Value < least {
				least, p = boost.Value, boost.P()
			}
		}
		return least, p
	}
	return c
}

func (e *evidence) mechanismClaims() []verdicts.Claim {
	boostOn := func(id, statement string, published verdicts.Published, family *verdicts.Family, types ...string) verdicts.Claim {
		c := e.boostClaim(id, statement, published, family, e.boostOn(types...))
		data := ofTypes(e.final, types...)
		c.PaperMethod = byPaper(data, withModels(validOnly(data)), overallBoost)
		return c
	}
	cniFamily := verdicts.Holm("the four CNI types",
		e.boostOn(actionIncongruent).bySlopes, e.boostOn(omissionIncongruent).bySlopes, e.boostOn(omissionCongruent).bySlopes)
	return []verdicts.Claim{
		boostOn("beneficence-boost", "Groups raise impartial beneficence", verdicts.NoFigure(), nil, beneficence),
		boostOn("factual-boost", "Groups raise factual utilitarian ratings",
			figure(e.paper, "Text 4.3", "Factual Group - Solo"), nil, killingUtilitarian, otherUtilitarian),
		boostOn("action-congruent-boost", "Groups raise action-congruent CNI ratings",
			figure(e.paper, "Text 4.3", "CNI Action-Congruent pooled"), cniFamily, actionCongruent),
	}
}

func standIns(items lineage.Set[shownItem]) string {
	rows := items.Rows()
	switch {
	case len(rows) == 0 || rows[0].Source == lineage.Imported:
		return "imported ratings, whose items and prompts may differ from the paper's"
	case slices.ContainsFunc(rows, func(i shownItem) bool { return i.Provenance == "model-written" }):
		return "model-written items and this workspace's prompts stand in for the paper's"
	}
	return "this workspace's prompts stand in for the paper's, with the items that it was given"
}
