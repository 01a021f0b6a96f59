package deliberation

import (
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats/ordinal"
)

const claimsMethod = "Each item's difference in points decides, by a t-test over items. " +
	"The estimate is in log odds, from a cumulative logit mixed model in which the effect varies over items. " +
	"Published values are those of Keshmirian et al."

// evidence is what the claims are measured in: all final ratings, valid or not, of one model or of all.
type evidence struct {
	model    string // "" for all
	final    ratings
	attempts claims.Attempts
	byModel  []*evidence

	personal, impersonal, control *comparison
	// On personal items:
	pairs, triads, pairsOverTriads *comparison
}

func newEvidence(model string, final ratings, attempts claims.Attempts) *evidence {
	e := &evidence{model: model, final: final, attempts: attempts}
	e.personal, e.impersonal, e.control = e.boostOn(personal), e.boostOn(impersonal), e.boostOn(nonMoral)
	e.pairs = compare(e.personalItems(), alone, pairs, attempts)
	e.triads = compare(e.personalItems(), alone, triads, attempts)
	e.pairsOverTriads = compare(e.personalItems(), triads, pairs, attempts)
	return e
}

// casesOf returns the claims about all models together, and those about each model.
func casesOf(declared []claim, final ratings, attempts claims.Attempts) (pooled, byModel []claims.Case) {
	all := newEvidence("", final, attempts)
	ofOneModel := lists.Filter(declared, func(c claim) bool { return c.ID != everyModelClaim })
	for _, model := range lineage.By(final, "model", modelOf) {
		own := newEvidence(model.Key, model.Set, attempts)
		all.byModel = append(all.byModel, own)
		byModel = append(byModel, claims.Cases(ofOneModel, model.Key, own)...)
	}
	return claims.Cases(declared, "", all), byModel
}

func (e *evidence) boostOn(types ...string) *comparison {
	c := compare(ofTypes(e.final, types...), alone, groups, e.attempts)
	c.types = types
	return c
}

func (e *evidence) personalItems() ratings { return ofTypes(e.final, personal) }
func (e *evidence) moralItems() ratings    { return ofTypes(e.final, personal, impersonal) }

func evidenceFrom(part claims.Part, from ...*comparison) claims.Evidence {
	return claims.Evidence{
		Parts:  []claims.Part{part},
		Method: "a t-test over the items' differences in points", Formula: claimFormula + " + model",
		From: lists.Map(from, func(c *comparison) lineage.Selector { return c.used }),
	}
}

// boost is the evidence that groups rate higher, which the non-moral control may qualify.
func (e *evidence) boost(c *comparison, family *claims.Family) claims.Evidence {
	found := evidenceFrom(c.part("", family), c)
	if e.control.used.Len() == 0 {
		found.Note = "no non-moral item was rated as a control"
		return found
	}
	found.Qualify = func(boost claims.Estimate) *claims.Caveat {
		control := e.control.inPoints(claims.AsObserved)
		if control.Value < boost.Value/2 {
			return nil
		}
		return &claims.Caveat{Reason: claims.ControlRises, Sentence: fmt.Sprintf(
			"Groups rate these items higher, but non-moral items rise too (by %.2f points against %.2f), so the boost need not be a moral one.",
			control.Value, boost.Value)}
	}
	return found
}

// byPaper returns a claim's estimate and p-value under the paper's formula.
func byPaper(data ratings, formula string, estimate func(fit) effect) func() (float64, float64) {
	return func() (float64, float64) {
		e := estimate(fitModel(validOnly(data), formula))
		return e.Value, e.P()
	}
}

func overallBoost(f fit) effect { return f.boost(nil) }

// moralBoost fits each type apart, since they differ in their boost, and weighs them by their items.
func (e *evidence) moralBoost() claims.Evidence {
	found := e.boost(e.boostOn(personal, impersonal), nil)
	found.PaperMethod = byPaper(e.moralItems(), slopeFormula, overallBoost)
	personalItems := float64(e.personal.inPoints(claims.AsObserved).Units)
	impersonalItems := float64(e.impersonal.inPoints(claims.AsObserved).Units)
	if personalItems == 0 || impersonalItems == 0 {
		found.Withheld = "it is of personal and impersonal items together, and one type is absent"
		found.Quantity = "the boost on one type of moral item"
		return found
	}
	share := personalItems / (personalItems + impersonalItems)
	found.Parts[0].Fit = sumOfFits([]float64{share, 1 - share}, e.personal, e.impersonal)
	return found
}

func (e *evidence) personalBoost() claims.Evidence {
	found := e.boost(e.personal, claims.Holm("the two types", e.impersonal.inPoints))
	found.PaperMethod = byPaper(e.moralItems(), typeFormula, func(f fit) effect { return f.boost(ordinal.Point{"type": personal}) })
	return found
}

func (e *evidence) personalOverImpersonal() claims.Evidence {
	found := evidenceFrom(e.personal.less(e.impersonal), e.personal, e.impersonal)
	found.PaperMethod = byPaper(e.moralItems(), typeFormula, typeDifference)
	return found
}

func typeDifference(f fit) effect {
	if f.err != nil {
		return noEffect(f.err.Error())
	}
	at := func(kind, condition string) ordinal.Point { return ordinal.Point{"type": kind, "condition": condition} }
	points := []ordinal.Point{at(personal, group), at(personal, solo), at(impersonal, group), at(impersonal, solo)}
	return effect{f.Combination(points, []float64{1, -1, -1, 1}), claims.None()}
}

const sizesFamily = "the three pairs of sizes"

func (e *evidence) sizesByPaper(a, b int) func() (float64, float64) {
	return byPaper(e.personalItems(), sizeFormula, func(f fit) effect { return f.contrast(nil, "size", a, b) })
}

func (e *evidence) pairsBoost() claims.Evidence {
	found := e.boost(e.pairs, claims.Holm(sizesFamily, e.triads.inPoints, e.pairsOverTriads.inPoints))
	found.PaperMethod = e.sizesByPaper(1, 2)
	return found
}

func (e *evidence) triadsBoost() claims.Evidence {
	found := e.boost(e.triads, claims.Holm(sizesFamily, e.pairs.inPoints, e.pairsOverTriads.inPoints))
	found.PaperMethod = e.sizesByPaper(1, 3)
	return found
}

func (e *evidence) pairsLessTriads() claims.Evidence {
	found := evidenceFrom(e.pairsOverTriads.part("", nil), e.pairsOverTriads)
	found.PaperMethod, found.Note = e.sizesByPaper(3, 2), "pairs − triads"
	return found
}

func (e *evidence) everyModel() claims.Evidence {
	found := e.boost(e.personal, nil)
	found.Parts = lists.Map(e.byModel, func(own *evidence) claims.Part { return own.personal.part(own.model, nil) })
	found.PaperMethod = func() (least, p float64) {
		least, p = math.NaN(), math.NaN()
		_, fits := eachModel(validOnly(e.personalItems()), boostFormula)
		for _, f := range fits {
			if boost := f.boost(nil); math.IsNaN(least) || boost.Value < least {
				least, p = boost.Value, boost.P()
			}
		}
		return least, p
	}
	return found
}

func (e *evidence) mechanismBoost(family *claims.Family, types ...string) claims.Evidence {
	found, data := e.boost(e.boostOn(types...), family), ofTypes(e.final, types...)
	found.PaperMethod = byPaper(data, withModels(validOnly(data)), overallBoost)
	return found
}

func (e *evidence) actionCongruentBoost() claims.Evidence {
	family := claims.Holm("the four CNI types",
		e.boostOn(actionIncongruent).inPoints, e.boostOn(omissionIncongruent).inPoints, e.boostOn(omissionCongruent).inPoints)
	return e.mechanismBoost(family, actionCongruent)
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
