package yamlstudy

import (
	"maps"
	"slices"
	"strconv"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/ordinal"
)

// addFit gives a claim its estimate in log odds: by the user's formula if there is one, and otherwise by a model of its own.
func (c *comparison) addFit(found *claims.Evidence, used answers) {
	rows, formula := used.Rows(), c.usersFormula
	var fit func() (*ordinal.Model, error)
	var pointsOf func(term int) []ordinal.Point
	if formula == "" {
		formula = c.ownFormula(rows)
		fit = func() (*ordinal.Model, error) { return c.fit(formula, rows, c.termVariables(rows)...) }
		pointsOf = func(term int) []ordinal.Point { return []ordinal.Point{{"term": strconv.Itoa(term)}} }
	} else {
		others := validOnly(c.final.Where("the other levels", func(a answer) bool { return !c.concerns(a) }))
		found.From = append(found.From, others)
		rows = slices.DeleteFunc(slices.Concat(rows, others.Rows()), c.lacksCovariate(formula))
		fit = func() (*ordinal.Model, error) { return c.fit(formula, rows) }
		pointsOf = c.terms.pointsOf
	}

	part := &found.Parts[0]
	part.Fit = func() claims.Estimate {
		inPoints := part.Estimate(claims.AsObserved)
		model, err := fit()
		if err != nil {
			return claims.FromFit(stats.NotEstimable(err.Error()), inPoints)
		}
		var at []ordinal.Point
		var weights []float64
		for term, weight := range c.terms.weights() {
			points := pointsOf(term)
			at = append(at, points...)
			weights = append(weights, slices.Repeat([]float64{weight / float64(len(points))}, len(points))...)
		}
		return claims.FromFit(model.Combination(at, weights), inPoints)
	}
	found.Formula = formula
	if areWhole(rows) {
		found.Settings[formulaSetting] = formula
	}
}

// pointsOf returns the combinations of levels whose marginal means make up a term.
func (t terms) pointsOf(term int) []ordinal.Point {
	onAxes := ordinal.Point{}
	for i, position := range t.positions(term) {
		onAxes[t.axes[i].factor] = t.axes[i].levels[position]
	}
	return lists.Map(lists.Product(lists.Map(t.where, Restriction.levels)), func(levels []string) ordinal.Point {
		point := maps.Clone(onAxes)
		for i, r := range t.where {
			point[r.Factor] = levels[i]
		}
		return point
	})
}

// ownFormula has a mean for each term, which varies over items and over the levels of sampled factors.
// It allows for the other factors and the model.
func (c *comparison) ownFormula(rows []answer) string {
	formula := "answer ~ term"
	for _, f := range c.factors {
		switch {
		case slices.Contains(c.claim.compared(), f.Name), len(c.variable(f.Name, rows).Levels) < 2:
		case f.isSample() && !slices.Contains(c.claim.factors(), f.Name):
			formula += " + (term | " + f.Name + ")"
		case f.crossed() && c.hasTooManyLevels(f.Name, rows):
			formula += " + (1 | " + f.Name + ")"
		case f.crossed():
			formula += " + " + f.Name
		}
	}
	formula += modelTerms(rows)
	bySample := make([]string, len(c.contrast.Terms))
	for i, term := range c.contrast.Terms {
		bySample[term.Sample] += " + t" + strconv.Itoa(i)
	}
	if bySample[1] == "" {
		return formula + " + (term | item)"
	}
	for _, terms := range bySample {
		if terms != "" {
			formula += " + (0" + terms + " | item)"
		}
	}
	return formula
}

// termVariables are term, a factor, and for each term its indicator: t0, t1 and so on.
func (c *comparison) termVariables(rows []answer) []ordinal.Variable {
	terms := lists.Map(rows, func(a answer) float64 { return float64(c.terms.of(a)) })
	variables := []ordinal.Variable{ordinal.Numeric("term", terms).AsFactor()}
	for term := range c.contrast.Terms {
		inTerm := lists.Map(terms, func(of float64) float64 { return stats.Indicator(of == float64(term)) })
		variables = append(variables, ordinal.Numeric("t"+strconv.Itoa(term), inTerm))
	}
	return variables
}
