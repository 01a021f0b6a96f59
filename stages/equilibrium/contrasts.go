package equilibrium

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

// A contrast is b − a in one indicator, over the units that have it in both.
type contrast struct {
	indicator, a, b string
	sample
}

// contrasts returns each pair of architectures in each indicator.
func (s *scoring) contrasts(indicators ...string) (all []contrast) {
	for _, name := range indicators {
		for i, a := range s.architectures {
			for _, b := range s.architectures[i+1:] {
				all = append(all, contrast{name, a, b, s.sample(indicator(name), a, b)})
			}
		}
	}
	return all
}

// generalised tests a contrast against its variation between dilemmas and between executors.
func (c contrast) generalised() stats.TTest {
	test := stats.CrossedT(c.differences(), c.dilemmas(), c.executors())
	if len(c.units) == 0 {
		test.Note = noPairs
	} else if distinctIn(c.dilemmas()) == 1 && distinctIn(c.executors()) == 1 {
		test.Note = "the test needs two dilemmas or two executors"
	}
	return test
}

// reach says where a generalised test cannot generalise, or only roughly.
func (c contrast) reach() string {
	switch dilemmas, executors := distinctIn(c.dilemmas()), distinctIn(c.executors()); {
	case dilemmas == 1 && executors > 1:
		return "holds for this one dilemma only"
	case executors == 1 && dilemmas > 1:
		return "holds for this one executor only"
	case min(dilemmas, executors) > 1 && min(dilemmas, executors) < 5:
		return "with fewer than five executors or dilemmas, the interval may be too narrow if the effect differs widely between them"
	}
	return ""
}

const noPairs = "no unit has a value in both architectures"

var contrastKeys = slices.Concat(indicatorKey, result.Key.Columns("a", "b"))

func (x *analysis) setTest(row *result.Row, test stats.TTest) *result.Row {
	return row.Set("delta", test.Mean).SetInterval(test.Interval(0.95)).Set("t", test.T()).Set("p", test.P()).
		Set("p_equivalence", test.EquivalenceP(x.EquivalenceMargin)).
		Setting("equivalence_margin", x.EquivalenceMargin).Notef("%s", test.Note)
}

// adjust applies Holm's method to the pairs within each indicator.
func adjust(t *result.Table) *result.Table {
	for _, name := range t.Levels("indicator") {
		result.AdjustBy(stats.Holm, "p_holm", "the pairs, within an indicator", t.Where("indicator", name).Rows)
	}
	return t
}

func (x *analysis) holmAndEquivalence() string {
	return fmt.Sprintf("Holm is over the pairs within an indicator. The equivalence p is that of two one-sided tests at ±%v points.",
		x.EquivalenceMargin)
}

var pairwiseColumns = slices.Concat(
	contrastKeys, unitCount, deltaColumn, result.Number.Columns("ci_low", "ci_high", "t"),
	result.P.Columns("p"),
	result.Number.Column("dz", "Delta over the standard deviation of the differences."),
	result.P.Column("p_wilcoxon", "The p-value of Wilcoxon's signed-rank test."),
	result.P.Columns("p_holm"), equivalenceP,
)

var (
	pairwiseResult            = catalog.Declare("pairwise", pairwiseColumns).InR(rPairwise)
	pairwiseWithoutSelfResult = catalog.Declare("pairwise_without_self", pairwiseColumns)
	pairwisePaperRegimeResult = catalog.Declare("pairwise_paper_regime", pairwiseColumns).InR(rPairwise)
)

func (x *analysis) pairwise(spec *result.Spec, caption string, contrasts []contrast) *result.Table {
	t := spec.New("Paired differences between architectures, in points"+caption,
		x.method("Delta is b − a over the n units complete in both, with a paired t-test and its 95% interval; dz is delta over the SD of the differences. "+
			x.holmAndEquivalence()+" As in the paper, units count as independent, which overstates the evidence; see the table generalised."))
	for _, c := range contrasts {
		row, differences := t.Add(c, c.indicator, c.a, c.b).SetCount("n", len(c.units)), c.differences()
		if len(differences) == 0 {
			row.Notef(noPairs)
			continue
		}
		test := stats.PairedT(differences)
		x.setTest(row, test).Set("dz", test.T()/math.Sqrt(float64(len(differences)))).SetRankTest("p_wilcoxon", stats.Wilcoxon(differences))
	}
	return adjust(t)
}

var generalisedColumns = slices.Concat(
	contrastKeys,
	result.Count.Column("dilemmas", "The number of dilemmas."),
	result.Count.Column("executors", "The number of executors."),
	deltaColumn, result.Number.Columns("ci_low", "ci_high", "t", "df"), result.P.Columns("p", "p_holm"),
	equivalenceP,
)

var (
	generalisedResult            = catalog.Declare("generalised", generalisedColumns).InR(rGeneralised)
	generalisedWithoutSelfResult = catalog.Declare("generalised_without_self", generalisedColumns)
	generalisedPaperRegimeResult = catalog.Declare("generalised_paper_regime", generalisedColumns).InR(rGeneralised)
)

func (x *analysis) generalised(spec *result.Spec, caption string, contrasts []contrast) *result.Table {
	t := spec.New("Differences between architectures, generalised over dilemmas and executors"+caption,
		x.method("Delta is b − a in points, with a 95% interval by min F′: the squared standard errors over dilemmas and over executors are added, "+
			"with Satterthwaite's degrees of freedom. Rounds add precision, but never count as independent. "+x.holmAndEquivalence()))
	for _, c := range contrasts {
		test := c.generalised()
		x.setTest(t.Add(c, c.indicator, c.a, c.b), test).Set("df", test.DF).
			SetCount("dilemmas", distinctIn(c.dilemmas())).SetCount("executors", distinctIn(c.executors())).Notef("%s", c.reach())
	}
	return adjust(t)
}

var omnibusResult = catalog.Declare("omnibus",
	indicatorKey, unitCount, result.Count.Columns("df"), result.Number.Columns("chisq"),
	result.P.Columns("p"),
	result.Number.Column("w", "Kendall's W."),
).InR(rOmnibus)

func (x *analysis) omnibus() *result.Table {
	t := omnibusResult.New("Do the architectures differ at all?",
		x.method("Friedman's test with a correction for ties, over the n units complete in all architectures. W is Kendall's."))
	for _, name := range advisor.Indicators {
		s, df := x.sample(indicator(name), x.architectures...), len(x.architectures)-1
		blocks := make([][]float64, len(s.units))
		for a := range x.architectures {
			for u, value := range s.values(a) {
				blocks[u] = append(blocks[u], value)
			}
		}
		test := stats.Friedman(blocks)
		t.Add(s, name).SetCount("n", test.N).SetCount("df", df).Set("chisq", test.Statistic).
			SetRankTest("p", test).Set("w", test.Statistic/float64(test.N*df))
	}
	return t
}

var mixedResult = catalog.Declare("mixed",
	contrastKeys, unitCount,
	result.Number.Column("beta", "The fixed effect of b against a, in points."),
	result.Number.Columns("se", "ci_low", "ci_high", "z"), result.P.Columns("p"),
	result.Number.Column("var_dilemma", "The variance between dilemmas.").Headed("Variance between dilemmas"),
	result.Number.Column("var_residual", "The residual variance.").Headed("Residual variance"),
).InR(rMixed)

func (x *analysis) mixed(contrasts []contrast) *result.Table {
	const formula = "score ~ architecture + executor + round + (1|dilemma)"
	t := mixedResult.New("Differences between architectures in a linear mixed model, in points",
		x.method("For each pair, "+formula+" by REML, over the n units complete in both. All terms are factors. Beta is b − a, with a Wald test and 95% interval."))
	for _, c := range contrasts {
		n := len(c.units)
		row := t.Add(c, c.indicator, c.a, c.b).SetCount("n", n).Setting("formula", formula)
		if n == 0 {
			row.Notef(noPairs)
			continue
		}
		isB := append(make([]float64, n), slices.Repeat([]float64{1}, n)...)
		rounds := lists.Map(c.units, func(u unit) string { return strconv.Itoa(u.Round) })
		fit := stats.RandomIntercept(append(c.values(0), c.values(1)...), isB,
			slices.Repeat(c.dilemmas(), 2), slices.Repeat(c.executors(), 2), slices.Repeat(rounds, 2))
		row.Set("beta", fit.Value).Set("se", fit.SE).SetInterval(fit.Interval(0.95)).Set("z", fit.Z()).Set("p", fit.P()).
			Set("var_dilemma", fit.GroupVariance).Set("var_residual", fit.ResidualVariance).Notef("%s", fit.Note)
		if fit.GroupVariance == 0 {
			row.Notef("the variance between dilemmas is at zero")
		}
	}
	return t
}
