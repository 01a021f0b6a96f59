package equilibrium

import (
	"cmp"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

// An analysis holds what all tables share.
type analysis struct {
	Analysis
	*scoring   // under the main regime, by the whole panel
	resampling func(name ...string) stats.Resampling
}

func analyze(a *study.Analyze) error {
	judgments, err := judgmentsTable.Get(a)
	if err != nil {
		return err
	}
	design := newLayout(judgments)
	regimes := design.regimes()
	settings := study.Params[Analysis](a)
	mainRegime := advisor.Uniform
	if len(regimes) > 0 {
		mainRegime = regimes[0]
	}
	x := &analysis{settings, design.score(mainRegime, false), a.Resampler(settings.ResamplingDraws)}
	var underPaper *scoring
	if x.regime == advisor.Paper {
		underPaper = x.scoring
	} else if slices.Contains(regimes, advisor.Paper) {
		underPaper = design.score(advisor.Paper, false)
	}

	paper, err := a.Published()
	if err != nil {
		return err
	}
	found, calls, err := x.evidence(a, underPaper)
	if err != nil {
		return err
	}
	a.Add(a.Reporting(x.report()).Tables(found.cases(declareClaims(x.EquivalenceMargin, paper)))...)
	if a.OnlyClaims() {
		return nil
	}

	contrasts := x.contrasts(advisor.Indicators...)
	a.Add(x.cleaning(), x.descriptives(descriptivesResult, ""), x.boxPlots(), x.alpha())
	if len(design.architectures) > 1 {
		a.Add(x.omnibus(), x.pairwise(pairwiseResult, "", contrasts), x.generalised(generalisedResult, "", contrasts), x.mixed(contrasts), x.alphaDifferences())
	} else {
		a.Skip("fewer than two architectures were judged", omnibusResult, pairwiseResult, generalisedResult, mixedResult, alphaDifferencesResult)
	}

	if slices.ContainsFunc(design.all.Rows(), rating.bySelf) {
		a.Add(x.sensitivity(design.score(x.regime, true), withoutSelf, advisor.Indicators...)...)
	} else {
		a.Skip("no judge is also an executor", descriptivesWithoutSelfResult, pairwiseWithoutSelfResult, generalisedWithoutSelfResult)
	}
	if len(regimes) > 1 {
		a.Add(x.sensitivity(underPaper, paperRegime, advisor.Procedure, advisor.Overall)...)
	}
	if reasons := x.reasons(); len(reasons.Rows) > 0 {
		a.Add(reasons)
	} else {
		a.Skip("the judgments have no reason_length", reasonsResult)
	}
	if calls.Len() > 0 {
		a.Add(claims.FirstAttempts(calls, nil))
	}
	return cmp.Or(describeRuns(a), x.ratingSheet(a))
}

// evidence gathers what the claims rest on. underPaper may be nil.
func (x *analysis) evidence(a *study.Analyze, underPaper *scoring) (e evidence, calls lineage.Set[ask.Call], err error) {
	calls, err1 := study.Calls.Get(a)
	executions, err2 := executionsTable.Get(a)
	retrievals, err3 := retrievalsTable.Get(a)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return e, calls, err
	}
	runs, attempts := executions.Rows(), claims.FailedAttempts(calls)
	e = evidence{main: x.panel(runs, attempts), ownDilemma: bankGaveOwnDilemma(retrievals.Rows())}
	if underPaper == x.scoring {
		e.underPaper = e.main
	} else if underPaper != nil {
		e.underPaper = underPaper.panel(runs, attempts)
	}
	return e, calls, nil
}

// A repeat names the tables that repeat the main comparisons, and what their captions add.
type repeat struct {
	descriptives, pairwise, generalised *result.Spec
	caption                             string
}

var (
	withoutSelf = repeat{descriptivesWithoutSelfResult, pairwiseWithoutSelfResult, generalisedWithoutSelfResult, ", without the executor's own scores"}
	paperRegime = repeat{descriptivesPaperRegimeResult, pairwisePaperRegimeResult, generalisedPaperRegimeResult, ", with the steps judged as in the paper"}
)

// sensitivity repeats the main comparisons under another scoring.
func (x *analysis) sensitivity(s *scoring, as repeat, indicators ...string) []*result.Table {
	other := &analysis{x.Analysis, s, x.resampling}
	tables := []*result.Table{other.descriptives(as.descriptives, as.caption)}
	if contrasts := other.contrasts(indicators...); len(contrasts) > 0 {
		tables = append(tables, other.pairwise(as.pairwise, as.caption, contrasts),
			other.generalised(as.generalised, as.caption, contrasts))
	}
	return tables
}

// method ends a table's method with the regime that its scores come from.
func (x *analysis) method(text string) string {
	return text + " Scores are model-labelled, and steps were judged under the regime " + x.regime + "."
}
