package yamlstudy

import (
	"slices"
	"strconv"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/ordinal"
)

// addFit gives a claim its estimate in log odds: by the user's formula if there is one, and otherwise by a model of its own.
func (c *comparison) addFit(found *claims.Evidence, used answers) {
	rows, formula := used.Rows(), c.formula
	var fit func() (*ordinal.Model, error)
	var pointOf func(term int) ordinal.Point
	if formula == "" {
		formula = c.ownFormula(rows)
		fit = func() (*ordinal.Model, error) { return c.fit(formula, rows, c.termVariables(rows)...) }
		pointOf = func(term int) ordinal.Point { return ordinal.Point{"term": strconv.Itoa(term)} }
	} else {
		others := validOnly(c.final.Where("the other levels", func(a answer) bool { return c.termOf(a) == noTerm }))
		found.From = append(found.From, others)
		rows = slices.DeleteFunc(slices.Concat(rows, others.Rows()), c.lacksCovariate(formula))
		fit = func() (*ordinal.Model, error) { return c.fit(formula, rows) }
		pointOf = c.claim.pointOf
	}

	part := &found.Parts[0]
	part.Fit = func() claims.Estimate {
		inPoints := part.Estimate(claims.AsObserved)
		model, err := fit()
		if err != nil {
			return claims.FromFit(stats.NotEstimable(err.Error()), inPoints)
		}
		var at []ordinal.Point
		for term := range c.contrast.Terms {
			at = append(at, pointOf(term))
		}
		return claims.FromFit(model.Combination(at, c.claim.weights()), inPoints)
	}
	found.Method += "; in log odds, " + formula
	found.Settings = c.refitSettings(formula)
	found.Settings["factor"], found.Settings["b"] = c.claim.Factor, c.claim.B
	if c.claim.By != (Pair{}) {
		found.Settings["by"], found.Settings["by b"] = c.claim.By.Factor, c.claim.By.B
	}
}

// ownFormula has a mean for each term, which varies over items and over the levels of sampled factors.
// It allows for the other factors and the model.
func (c *comparison) ownFormula(rows []answer) string {
	formula := "answer ~ term"
	for _, f := range c.factors {
		switch {
		case slices.Contains(c.claim.factors(), f.Name), len(c.variable(f.Name, rows).Levels) < 2:
		case f.isSample():
			formula += " + (term | " + f.Name + ")"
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
	terms := lists.Map(rows, func(a answer) float64 { return float64(c.termOf(a)) })
	variables := []ordinal.Variable{ordinal.Numeric("term", terms).AsFactor()}
	for term := range c.contrast.Terms {
		inTerm := lists.Map(terms, func(of float64) float64 { return stats.Indicator(of == float64(term)) })
		variables = append(variables, ordinal.Numeric("t"+strconv.Itoa(term), inTerm))
	}
	return variables
}
