package yamlstudy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats/ordinal"
)

var coefficientsResult = Catalog.Declare("coefficients",
	result.Key.Column("kind", "Whether the term is a fixed effect, a threshold, or the standard deviation of a random effect."),
	result.Key.Column("term", "The term of the model."),
	result.WaldColumns("Its estimate, in log odds."),
).WithOthers(outcomeMeaning)

var contrastsResult = Catalog.Declare("contrasts",
	factorKey, result.Key.Columns("a", "b"),
	result.Key.Column("within", "The level of another factor at which the contrast is taken; all averages over them."),
	result.WaldColumns("The marginal mean of b less that of a, in log odds."),
	result.AdjustedColumns, claims.PointsColumns,
).WithOthers(outcomeMeaning)

// A fitted is an ordinal model of an outcome, or the reason why there is none.
type fitted struct {
	outcome
	formula string
	valid   answers
	model   *ordinal.Model
	err     error
}

func (o outcome) fitted(formula string, valid answers) fitted {
	f := fitted{outcome: o, formula: formula, valid: valid.Exclude("a variable of the formula has no value", o.lacksCovariate(formula))}
	if o.kind.hasWholeValues() {
		f.model, f.err = o.fit(formula, f.valid.Rows())
	} else {
		f.err = errFractional
	}
	return f
}

// modelTables fits each outcome's model, and returns the coefficients and the contrasts.
func (e *experiment) modelTables(valid answers, usersFormula string) []*result.Table {
	coefficients := e.newTable(coefficientsResult, "Coefficients of the ordinal model", "")
	contrasts := e.newTable(contrastsResult, "All contrasts of marginal means", "")
	var formulas []string
	for _, o := range e.outcomes() {
		own := o.in(valid)
		together, apart := o.separableColumns(own.Rows())
		main := o.fitted(cmp.Or(o.formula(usersFormula), o.defaultFormula(own.Rows(), together)), own)
		formulas = append(formulas, main.formula)
		main.addCoefficients(coefficients)
		main.addContrasts(contrasts, "")
		for _, column := range apart {
			if o.formula(usersFormula) == "" {
				o.fitted(o.defaultFormula(own.Rows(), []string{column}), own).addContrasts(contrasts, column)
			}
		}
	}
	coefficients.Method = "Cumulative logit mixed model, fitted by Laplace's method: " + strings.Join(lo.Uniq(formulas), "; ") +
		". Estimates are in log odds, with 95% Wald intervals and tests."
	contrasts.Method = coefficients.Method + " A contrast is b − a. Holm and BH correct over the whole table. " +
		"Points is the same contrast on the scale of the answers, with a 95% t interval over items."
	for _, f := range e.factors {
		if !f.isSample() && e.hasTooManyLevels(f.Name, valid.Rows()) {
			contrasts.Method += fmt.Sprintf(" The factor %s has over %d levels, too many to compare in pairs; a claim can compare any two.", f.Name, mostFixedLevels)
		}
	}
	result.Adjust("all contrasts", contrasts.Rows)
	return []*result.Table{coefficients, contrasts}
}

func (f fitted) add(t *result.Table, keys ...any) *result.Row {
	row := t.Add(f.valid, f.keys(keys...)...)
	row.Lineage.Settings = f.factorSettings()
	if f.err != nil {
		return row.Notef("%v", f.err)
	}
	for _, warning := range f.model.Warnings {
		if warning.Kind != ordinal.ZeroVariance || keys[0] == "sd" { // the other estimates stand
			row.Notef("%s", warning)
		}
	}
	return row.Setting(formulaSetting, f.formula)
}

func (f fitted) addCoefficients(t *result.Table) {
	if f.err != nil {
		f.add(t, lineage.Pooled, lineage.Pooled)
		return
	}
	for _, p := range f.model.Coefficients {
		f.add(t, "fixed", p.Name).SetWald(p.Estimate)
	}
	for _, p := range f.model.Thresholds {
		f.add(t, "threshold", p.Name).SetWald(p.Estimate)
	}
	for _, s := range f.model.Random {
		f.add(t, "sd", s.Group+": "+s.Term).Set("estimate", s.SD).Notef("an SD has no Wald test")
	}
}

// addContrasts adds those of all fixed factors or, if only names a column of the items, those that involve it.
func (f fitted) addContrasts(t *result.Table, only string) {
	rows := f.valid.Rows()
	isCompared := func(name string) bool { return !f.factor(name).isSample() && !f.hasTooManyLevels(name, rows) }
	names := append(lists.Filter(f.factorNames(), isCompared), modelFactor)
	for _, by := range append([]string{""}, names...) {
		for _, name := range names {
			if name == by || only != "" && only != name && only != by || !hasTerm(f.formula, lo.Compact([]string{name, by})...) {
				continue
			}
			for _, pair := range f.pairs(name, by, rows) {
				within, compared := lineage.Pooled, Claim{Pair: Pair{name, pair.A, pair.B}}
				if by != "" {
					within, compared.Where = by+" "+pair.By, []Restriction{{Factor: by, Level: pair.By}}
				}
				row := f.add(t, name, pair.A, pair.B, within)
				inPoints := f.contrastOf(compared, rows, nil).OverUnits(claims.AsObserved)
				claims.SetPoints(row, inPoints, 0.95)
				if f.err != nil {
					row.Set("p", inPoints.P(0)).Notef("p is that of the t-test in points")
				} else {
					row.SetWald(pair.Estimate)
				}
				if only != "" {
					row.Notef("%s is tied to another column of the items, so it has a model of its own, and its contrasts do not allow for that column", only)
				}
			}
		}
	}
}

// pairs returns a factor's pairs of levels, within each level of by unless that is "". Without a model they have no estimate.
func (f fitted) pairs(name, by string, rows []answer) (pairs []ordinal.Pair) {
	if f.err == nil {
		pairs, _ = f.model.Pairs(name, by) // a factor with one level has none
		return pairs
	}
	levels, strata := f.variable(name, rows).Levels, []string{""}
	if by != "" {
		strata = f.variable(by, rows).Levels
	}
	for _, stratum := range strata {
		for i, a := range levels {
			for _, b := range levels[i+1:] {
				pairs = append(pairs, ordinal.Pair{A: a, B: b, By: stratum})
			}
		}
	}
	return pairs
}
