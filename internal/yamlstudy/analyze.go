package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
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
	e.notef = a.Notef
	final := all.Where("final answers", func(row answer) bool { return row.Round == 0 && !row.isImportedPerson() })
	people, err := e.peopleBeside(final, a)
	if err := cmp.Or(err, e.checkAnswers(final, analysis.Formula)); err != nil {
		return err
	}
	if len(analysis.Claims) > 0 {
		report := a.Reporting(claims.Report{Method: claimsMethod, SmallestEffect: analysis.SmallestEffect, NoPaper: true})
		found := evidence{e, final, people, claims.FailedAttempts(calls), analysis.Formula}
		a.Add(report.Tables(found.cases(analysis.Claims))...)
	} else {
		a.Skip(definitionFile+" states no claim", claims.Result, claims.ByModelResult)
	}
	if a.OnlyClaims() {
		return nil
	}

	valid := respondents{validOnly(final), validOnly(people)}
	a.Add(e.means(valid), e.distribution(valid))
	a.Add(e.modelTables(valid.models, analysis.Formula)...)
	if len(e.crossings()) > 0 {
		a.Add(e.interactions(valid))
	}
	if e.optionsToOrder() > 0 {
		a.Add(e.orderEffect(valid.models), e.consistency(valid.models))
	}
	if len(e.measuresByProbability()) > 0 {
		a.Add(e.probabilities(final))
	}
	if analysis.Scores.By != "" {
		a.Add(e.scores(valid, analysis.Scores, a.Resampler(alphaDraws)))
	}
	if analysis.Reference != "" {
		a.Add(e.reference(valid.models, analysis.Reference))
	}
	if people.Len() > 0 {
		a.Add(e.againstPeople(valid)...)
	}
	if calls.Len() > 0 {
		a.Add(claims.FirstAttempts(calls, nil))
	}
	return nil
}

// checkAnswers refuses answers that were imported, or generated, for another design.
func (e *experiment) checkAnswers(final answers, formula string) error {
	variables, measureOf, scales := variablesOf(formula), e.measureOf(), map[string]claims.Scale{}
	for _, measure := range e.measures() {
		scales[measure] = e.answerOf(measure).analysed()
	}
	isLevel := lists.Map(e.factors, func(f factor) map[string]bool { return lists.Set(f.levels, func(l level) string { return l.Name }) })
	for _, row := range final.Rows() {
		fail := func(format string, args ...any) error {
			return fmt.Errorf("%s: %s; make %s agree with it, or run `trolley generate %s`",
				cmp.Or(row.Line, "an answer to "+row.Item), fmt.Sprintf(format, args...), definitionFile, e.Study)
		}
		scale, isAnalysed := scales[measureOf(row)]
		switch {
		case row.Model == peopleLevel:
			return fmt.Errorf("a model is named %s, which stands for human participants; give it another name", peopleLevel)
		case !isAnalysed && row.missing(): // free text
			continue
		case !isAnalysed:
			return fail("%q is no measure", measureOf(row))
		case row.Value < scale.Low || row.Value > scale.High:
			return fail("%v is off the scale", row.Value)
		}
		for i, f := range e.factors {
			if !isLevel[i][row.Columns[f.Name]] {
				return fail("%q is no level of %s", row.Columns[f.Name], f.Name)
			}
		}
		for _, name := range variables {
			if _, found := row.Columns[name]; !found && !slices.Contains(ownVariables, name) {
				return fail("there is no column %s", name)
			}
		}
	}
	return nil
}

// split leaves out people who did not have the factor.
func (f factor) split(set answers) []group {
	groups := lineage.InOrder(set, f.Name, f.levelNames(), func(a answer) string { return a.Columns[f.Name] })
	return slices.DeleteFunc(groups, func(g group) bool { return g.Key == "" })
}

// respondents are the valid answers of the models and, apart from them, of people.
type respondents struct{ models, people answers }

// each returns an outcome's answers by model, followed by people's if there are any.
func (r respondents) each(o outcome) []group {
	return slices.Concat(lineage.By(o.in(r.models), "model", answer.model), lineage.By(o.in(r.people), "model", answer.model))
}

// eachAndAll adds to each the answers of all models together. People are no part of those.
func (r respondents) eachAndAll(o outcome) []group {
	return append(r.each(o), group{Key: allModels, Set: o.in(r.models)})
}
