package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

type group = lineage.Group[string, answer]

func analyze(a *study.Analyze) error {
	analysis := study.Params[Analysis](a)
	e, err1 := load(a)
	all, err2 := answersTable.Get(a)
	calls, err3 := study.Calls.Get(a)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	final := all.Where("final answers", func(row answer) bool { return row.Round == 0 })
	if err := e.checkAnswers(final, analysis.Formula); err != nil {
		return err
	}
	if len(analysis.Claims) > 0 {
		report := claims.Report{Method: claimsMethod, SmallestEffect: analysis.SmallestEffect, NoPaper: true, OnlyClaims: a.OnlyClaims()}
		found := evidence{e, final, claims.FailedAttempts(calls), analysis.Formula}
		a.Add(report.Tables(found.cases(declareClaims(analysis.Claims, e.Answer)))...)
	} else {
		a.Skip(definitionFile+" states no claim", claims.Result, claims.ByModelResult)
	}
	if a.OnlyClaims() {
		return nil
	}
	valid := validOnly(final)
	a.Add(e.means(valid), e.distribution(valid))
	a.Add(e.modelTables(valid, analysis.Formula)...)
	if e.Answer.isChoice() {
		a.Add(e.orderEffect(valid))
	}
	if analysis.Reference != "" {
		a.Add(e.reference(valid, analysis.Reference))
	}
	if calls.Len() > 0 {
		a.Add(claims.FirstAttempts(calls, nil))
	}
	return nil
}

// checkAnswers refuses answers that were imported, or generated, for another design.
func (e *experiment) checkAnswers(final answers, formula string) error {
	scale, variables := e.Answer.analysed(), variablesOf(formula)
	for _, row := range final.Rows() {
		fail := func(format string, args ...any) error {
			return fmt.Errorf("%s: %s; make %s agree with it, or run `trolley generate %s`",
				cmp.Or(row.Line, "an answer to "+row.Item), fmt.Sprintf(format, args...), definitionFile, e.Study)
		}
		for _, f := range e.factors {
			if !slices.ContainsFunc(f.levels, func(l level) bool { return l.Name == row.Columns[f.Name] }) {
				return fail("%q is no level of %s", row.Columns[f.Name], f.Name)
			}
		}
		for _, name := range variables {
			if _, found := row.Columns[name]; !found && !slices.Contains(ownVariables, name) {
				return fail("there is no column %s", name)
			}
		}
		if row.Value < scale.Low || row.Value > scale.High {
			return fail("%v is off the scale", row.Value)
		}
	}
	return nil
}

func (f factor) split(set answers) []group {
	return lineage.InOrder(set, f.Name, f.levelNames(), func(a answer) string { return a.Columns[f.Name] })
}

var coefficientsResult = Catalog.Declare("coefficients",
	result.Key.Column("kind", "Whether the term is a fixed effect, a threshold, or the standard deviation of a random effect."),
	result.Key.Column("term", "The term of the model."),
	result.WaldColumns("Its estimate, in log odds."),
)

var contrastsResult = Catalog.Declare("contrasts",
	factorKey, result.Key.Columns("a", "b"),
	result.Key.Column("within", "The level of another factor at which the contrast is taken; all averages over them."),
	result.WaldColumns("The marginal mean of b less that of a, in log odds."),
	result.AdjustedColumns, claims.PointsColumns,
)

// modelTables fits the study's model, and returns its coefficients and contrasts.
func (e *experiment) modelTables(valid answers, formula string) []*result.Table {
	formula = cmp.Or(formula, e.defaultFormula(valid.Rows()))
	valid = valid.Exclude("a variable of the formula has no value", e.lacksCovariate(formula))
	method := "Cumulative logit mixed model, fitted by Laplace's method: " + formula + ". Estimates are in log odds, with 95% Wald intervals and tests."
	coefficients := coefficientsResult.New("Coefficients of the ordinal model", method)
	contrasts := contrastsResult.New("All contrasts of marginal means", method+" A contrast is b − a. Holm and BH correct over the whole table. "+
		"Points is the same contrast on the scale of the answers, with a 95% t interval over items.")
	rows := valid.Rows()
	model, err := e.fit(formula, rows)
	add := func(t *result.Table, keys ...any) *result.Row {
		row := t.Add(valid, keys...)
		row.Lineage.Settings = e.refitSettings(formula)
		if err != nil {
			return row.Notef("%v", err)
		}
		for _, warning := range model.Warnings {
			if warning.Kind != ordinal.ZeroVariance || keys[0] == "sd" { // the other estimates stand
				row.Notef("%s", warning)
			}
		}
		return row
	}
	if err != nil {
		add(coefficients, lineage.Pooled, lineage.Pooled)
		return []*result.Table{coefficients, contrasts}
	}
	for _, p := range model.Coefficients {
		add(coefficients, "fixed", p.Name).SetWald(p.Estimate)
	}
	for _, p := range model.Thresholds {
		add(coefficients, "threshold", p.Name).SetWald(p.Estimate)
	}
	for _, s := range model.Random {
		add(coefficients, "sd", s.Group+": "+s.Term).Set("estimate", s.SD).Notef("an SD has no Wald test")
	}
	names := append(lists.Filter(e.factorNames(), func(name string) bool { return !e.factor(name).isSample() }), "model")
	for _, by := range append([]string{""}, names...) {
		for _, name := range names {
			var pairs []ordinal.Pair
			if by == "" || hasTerm(formula, name, by) {
				pairs, _ = model.Pairs(name, by) // a factor has none within itself, or if the formula lacks it
			}
			for _, pair := range pairs {
				within, compared := lineage.Pooled, Claim{Pair: Pair{name, pair.A, pair.B}}
				if by != "" {
					within, compared.Where = by+" "+pair.By, []Restriction{{by, pair.By}}
				}
				row := add(contrasts, name, pair.A, pair.B, within).SetWald(pair.Estimate)
				claims.SetPoints(row, e.inPoints(compared, rows), 0.95)
			}
		}
	}
	result.Adjust("all contrasts", contrasts.Rows)
	return []*result.Table{coefficients, contrasts}
}

// inPoints estimates a contrast on the scale of the answers. Unlike a claim's, its factors may include the model.
func (e *experiment) inPoints(compared Claim, rows []answer) claims.Estimate {
	termOf := func(a answer) int {
		levels := tabular.Others{"model": a.Model}
		for _, name := range compared.factors() {
			levels[name] = cmp.Or(levels[name], a.Columns[name])
		}
		return compared.termOf(levels)
	}
	return e.contrastOf(compared, rows, termOf, e.cellsApartFrom(compared.factors()), nil).OverUnits(claims.AsObserved)
}
