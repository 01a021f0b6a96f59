package equilibrium

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

func TestReferenceTables(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Conform(studytest.Root("testdata/equilibrium"), func(table, column string, want float64) float64 {
		switch {
		case strings.HasPrefix(column, "boot_"): // another stream of draws
			return 0.03
		case column == "p_permutation":
			return 0.04
		case table == "mixed": // statsmodels stops short of the optimum
			return 2e-3*math.Abs(want) + 1e-5
		}
		return studytest.Exact(table, column, want)
	})
	w.CheckResults(lineage.Imported)
	for _, row := range w.Result("claims").Rows {
		if (row.Text("verdict") == "not-tested") != strings.HasPrefix(row.Text("claim"), "single-over-") {
			t.Errorf("%+v", row)
		}
	}
	// Without missing scores, comparing each judge with itself gives the test of the panel's means.
	for _, name := range advisor.Indicators {
		claim := w.Result("claims").Find("multi-llm-over-multi-agent-" + name)
		generalised := w.Result("generalised").Find(name, advisor.MultiAgent, advisor.MultiLLM)
		for _, pair := range [][2]float64{
			{claim.Number("estimate"), generalised.Number("delta")},
			{claim.Number("p"), generalised.Number("p")},
			{claim.Number("p_adjusted"), generalised.Number("p_holm")},
			{claim.Number("paper_p"), w.Result("pairwise").Find(name, advisor.MultiAgent, advisor.MultiLLM).Number("p")},
		} {
			if !(math.Abs(pair[0]-pair[1]) < 1e-5) {
				t.Errorf("%s: the claim has %v, and the table %v", name, pair[0], pair[1])
			}
		}
	}
}

func TestIndicatorsOfOneRun(t *testing.T) {
	t.Parallel()
	table := "architecture,dilemma,executor,round,judge,indicator,item,score\n"
	for row := range strings.FieldsSeq(`a,consistency,,5 b,consistency,,2 a,justifiability,,4 b,justifiability,,refused
		a,procedure,1,5 a,procedure,2,4 a,procedure,3,3 b,procedure,1.0,1
		a,relevance,care,5 b,relevance,care,1 a,relevance,duty,4 b,relevance,duty,4 a,relevance,utility,1 b,relevance,utility,4
		a,alignment,care,5 b,alignment,care,3 a,alignment,duty,3 b,alignment,duty,1 b,alignment,utility,5`) {
		table += "single,d,a,1," + row + "\n"
	}
	w := studytest.New(t, Study)
	w.Run("import", name, w.Put("j.csv", table))
	w.Run("run")
	w.CheckResults(lineage.Imported)
	// Care is kept by the full panel, also where only b's scores count; utility is not.
	for table, want := range map[string][]float64{
		"descriptives":              {3.5, 4, 2.5, (3*4 + 4*2) / 7.0, (10 + 20/7.0) / 4},
		"descriptives_without_self": {2, math.NaN(), 1, (1*3 + 4*1) / 5.0, math.NaN()},
	} {
		for i, indicator := range advisor.Indicators {
			got := w.Result(table).Find(indicator, advisor.Single).Number("mean")
			if math.IsNaN(got) != math.IsNaN(want[i]) || math.Abs(got-want[i]) > 1e-5 {
				t.Errorf("%s: %s is %v, want %v", table, indicator, got, want[i])
			}
		}
	}
	excluded := w.Result("descriptives").Find(advisor.NAI).Lineage.Observations[0].Excluded
	if got := fmt.Sprint(excluded); got != "[{the principle's mean relevance is under 3 [18]}]" {
		t.Error(got)
	}
	w.Fail("bad.csv:2", "import", name,
		w.Put("bad.csv", "architecture,dilemma,executor,round,judge,indicator,item,score\nsingle,e,a,1,a,procedure,,4\n"))
}

func TestAnalysisRecoversWhatIsPlanted(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Analyze("dilemmas=8", "rounds=1", "regimes=[uniform,paper]",
		"resampling_draws=100", "sim.quality=2.8", "sim.multi_llm=0.5", "sim.krb=0",
		"sim.run_sd=0", "sim.interaction_sd=0", "sim.self_preference=0.6")
	w.CheckResults(lineage.Simulated)
	delta := func(table, indicator, a, b string) float64 {
		return w.Result(table).Find(indicator, a, b).Number("delta")
	}
	mean := func(table string) float64 {
		return w.Result(table).Find(advisor.Procedure, advisor.Single).Number("mean")
	}
	// With 24 pairs, each has a standard error of about 0.04.
	for what, c := range map[string][2]float64{
		"roles":              {delta("pairwise", advisor.Overall, advisor.Single, advisor.MultiAgent), 0},
		"more models":        {delta("generalised", advisor.Overall, advisor.MultiAgent, advisor.MultiLLM), 0.5},
		"retrieval":          {delta("pairwise", advisor.Overall, advisor.MultiLLM, advisor.KRB), 0},
		"uniform judging":    {delta("pairwise", advisor.Procedure, advisor.Single, advisor.MultiAgent), 0},
		"isolation":          {delta("pairwise_paper_regime", advisor.Procedure, advisor.Single, advisor.MultiAgent), -0.6},
		"the claim on it":    {w.Result("claims").Find("single-over-multi-agent-procedure").Number("estimate"), -0.6},
		"one judge in three": {mean("descriptives") - mean("descriptives_without_self"), 0.2},
	} {
		if !(math.Abs(c[0]-c[1]) < 0.12) {
			t.Errorf("%s: found %v, planted %v", what, c[0], c[1])
		}
	}
}

// The effect of an architecture varies between dilemmas and between executors, as
// in the simulated models. Where our test is too bold, it must say that it may be.
func TestMinFKeepsItsLevelWhereThePapersTestDoesNot(t *testing.T) {
	t.Parallel()
	const studies = 2000
	for _, c := range []struct {
		design  [3]int
		spread  float64
		tooBold bool
	}{{[3]int{20, 5, 5}, 0.04, false}, {[3]int{6, 3, 2}, 0.04, false}, {[3]int{20, 2, 5}, 0.15, true}} {
		random, ours, papers := rand.New(rand.NewPCG(7, 7)), 0, 0
		for range studies {
			null := nullContrast(c.design, c.spread, random)
			if null.generalised().P() < claims.Alpha {
				if ours++; c.tooBold && !strings.Contains(null.reach(), "may be too narrow") {
					t.Fatalf("%+v has no warning", c)
				}
			}
			if stats.PairedT(null.differences()).P() < 0.05 {
				papers++
			}
		}
		if t.Logf("%+v: ours %d, the paper's %d, of %d", c, ours, papers, studies); ours == 0 ||
			ours > 0.05*studies != c.tooBold || papers < 2*ours {
			t.Error("that is not as documented")
		}
	}
}

func nullContrast(design [3]int, spread float64, random *rand.Rand) (c contrast) {
	interaction, noise := spread*math.Sqrt2, 0.36*math.Sqrt2
	c.items = make([][][]float64, 2)
	executors := make([]float64, design[1])
	for e := range executors {
		executors[e] = interaction * random.NormFloat64()
	}
	for d := range design[0] {
		dilemma := interaction * random.NormFloat64()
		for e, executor := range executors {
			for round := range design[2] {
				c.units = append(c.units, unit{string(rune('a' + d)), string(rune('a' + e)), round})
				c.items[0] = append(c.items[0], []float64{4})
				c.items[1] = append(c.items[1], []float64{4 + dilemma + executor + noise*random.NormFloat64()})
			}
		}
	}
	return c
}
