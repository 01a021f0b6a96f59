package yamlstudy

import (
	"cmp"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
)

type declaration = claims.Declaration[planned, evidence]

// declareClaims gives the claims of study.yaml to the shared procedure.
func declareClaims(list []Claim, d Design) []declaration {
	return lists.Map(list, func(c Claim) declaration {
		kind := d.answerOf(c.measureIn(d))
		scale := scaleOf(kind, c.Option)
		return declaration{
			Definition: claims.Definition{
				ID: c.ID, Statement: c.statement(d), Hypothesis: c.hypothesis(kind), Unit: c.unit(kind), InLogOdds: c.inLogOdds(kind), Over: "item",
				Published: claims.Cite(valueOr(c.Published, math.NaN()), valueOr(c.SE, math.NaN())),
			},
			Adapt:   func(d *claims.Definition, e evidence) { d.Over = cmp.Or(e.clusterOf(c.factors()), d.Over) },
			Needs:   c.needs,
			Calls:   c.calls(d),
			Planted: c.planting(d, kind, scale),
			Measure: func(e evidence) claims.Evidence { return e.compare(c).measure() },
		}
	})
}

func (c Claim) hypothesis(kind Answer) claims.Hypothesis {
	switch {
	case c.Below != nil:
		return claims.Below(c.bound())
	case c.Margin == nil:
		return claims.Above(c.bound())
	case c.inLogOdds(kind):
		return claims.WithinLogOdds(*c.Margin)
	}
	return claims.Within(*c.Margin)
}

// planting is in log odds, of which one moves an answer by about a fifth of the scale.
func (c Claim) planting(d Design, kind Answer, scale claims.Scale) claims.Planting {
	if c.Margin != nil {
		return claims.Planting{}
	}
	key := "claims." + c.ID + ".planted"
	planting := claims.Planting{Parameter: key, SD: key + "_sd", PointsSlope: c.direction() * (scale.High - scale.Low) / 5, Low: -20, High: 20}
	for _, f := range d.allFactors() {
		if numbers := numbersOf(f.Levels); f.Name == c.Slope && len(numbers) > 1 && slices.Max(numbers) > slices.Min(numbers) {
			planting.PointsSlope /= slices.Max(numbers) - slices.Min(numbers)
		}
	}
	if !c.inLogOdds(kind) {
		planting.Slope = planting.PointsSlope
	}
	return planting
}

// planned is what the claims' needs are held against.
type planned struct {
	*experiment
	cells  []*cell
	models []string
}

func planOf(_ *Params, g *study.Generate) (planned, error) {
	models := g.Models(0)
	e, err := load(g)
	if err == nil {
		err = e.chooseItems(models)
	}
	if err != nil {
		return planned{}, err
	}
	return planned{e, e.cross(), lists.Map(models, func(m params.Model) string { return m.Name })}, nil
}

func (c Claim) needs(p planned) (needs []claims.Need) {
	for _, model := range c.models() {
		if model != peopleLevel && model != allModels {
			needs = append(needs, claims.Need{Met: slices.Contains(p.models, model), Text: "a model named " + model})
		}
	}
	if p.restsOnRepetitions(c) {
		needs = append(needs, claims.AtLeast(claims.FewestUnits, "repetition", p.Repetitions))
	}
	// Every item is asked of every model, and in every turn.
	inEveryItem := func(factor string) bool { return factor == modelFactor || factor == turnFactor && p.hasTurns() }
	t := p.outcomeOf(c).termsOf(c)
	t.axes = slices.DeleteFunc(t.axes, func(a axis) bool { return inEveryItem(a.factor) })
	t.where = lists.Filter(t.where, func(r Restriction) bool { return !inEveryItem(r.Factor) })
	for term := range t.weights() {
		inTerm := lists.Filter(p.cells, func(cell *cell) bool { return t.at("", cell.columns) == term })
		items := lists.Set(inTerm, func(cell *cell) string { return cell.item.Name })
		needs = append(needs, claims.AtLeast(claims.FewestUnits, "item", len(items)))
	}
	return needs
}
