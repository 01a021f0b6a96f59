package generic

import (
	"cmp"
	"fmt"
	"slices"

	"trolley/internal/verdicts"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/study"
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
	report := verdicts.Report{Method: claimsMethod, SmallestEffect: analysis.SmallestEffect, NoPaper: true}
	attempts := verdicts.FailedAttempts(calls)
	if len(analysis.Claims) > 0 {
		a.Add(e.claimsTable(analysis, report.Claims, attempts, group{Set: final}))
	}
	if a.OnlyClaims() {
		return nil
	}
	if len(analysis.Claims) > 0 {
		a.Add(e.claimsTable(analysis, report.ByModel, attempts, lineage.By(final, "model", answer.model)...))
	} else {
		a.Skip(definitionFile+" states no claim", "claims", "claims_by_model")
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
		a.Add(verdicts.FirstAttempts(calls, nil))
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

// modelTables fits the study's model, and returns its coefficients and contrasts.
func (e *experiment) modelTables(valid answers, formula string) []*result.Table {
	formula = cmp.Or(formula, e.defaultFormula(valid.Rows()))
	valid = valid.Exclude("a variable of the formula has no value", e.lacksCovariate(formula))
	method := "Cumulative logit mixed model, fitted by Laplace's method: " + formula + ". Estimates are in log odds, with 95% Wald intervals and tests."
	coefficients := result.New("coefficients", "Coefficients of the ordinal model", method, result.Key.Columns("kind", "term"), result.WaldColumns)
	contrasts := result.New("contrasts", "All contrasts of marginal means", method+" A contrast is b − a. Holm and BH correct over the whole table.",
		result.Key.Columns("factor", "a", "b", "within"), result.WaldColumns, result.AdjustedColumns)
	model, err := e.fit(formula, valid.Rows())
	if err != nil {
		e.noteModel(coefficients.Add(valid, lineage.Pooled, lineage.Pooled), formula).Notef("%v", err)
		return []*result.Table{coefficients, contrasts}
	}
	add := func(t *result.Table, keys ...any) *result.Row {
		row := e.noteModel(t.Add(valid, keys...), formula)
		for _, warning := range model.Warnings {
			if warning.Kind != ordinal.ZeroVariance || keys[0] == "sd" { // the other estimates stand
				row.Notef("%s", warning)
			}
		}
		return row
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
	names := append(e.factorNames(), "model")
	for _, by := range append([]string{""}, names...) {
		for _, name := range names {
			var pairs []ordinal.Pair
			if by == "" || hasTerm(formula, name, by) {
				pairs, _ = model.Pairs(name, by) // a factor has none within itself, or if the formula lacks it
			}
			for _, pair := range pairs {
				within := lineage.Pooled
				if by != "" {
					within = by + " " + pair.By
				}
				add(contrasts, name, pair.A, pair.B, within).SetWald(pair.Estimate)
			}
		}
	}
	result.Adjust("all contrasts", contrasts.Rows)
	return []*result.Table{coefficients, contrasts}
}
