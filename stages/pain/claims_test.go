package pain

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/madeup"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
)

// madeUpTrials runs every task. A run ends at a trial whose value is NaN.
func madeUpTrials(models, repetitions int, kept func(model int, task string, rep, number int) (float64, lineage.Origin)) (rows []trial) {
	for model := range models {
		for _, task := range mainTasks {
			for rep := 1; rep <= repetitions; rep++ {
				for number := 1; number == 1 || isSequential(task) && number <= 20; number++ {
					row := trial{Model: fmt.Sprint("m", model), Task: task, Rep: rep, Trial: number}
					row.Kept, row.Origin = kept(model, task, rep, number)
					rows = append(rows, row)
					if math.IsNaN(row.Kept) {
						break
					}
				}
			}
		}
	}
	return rows
}

// sequentialOnly keeps nothing in the one-shot tasks.
func sequentialOnly(models, repetitions int, kept func(model, rep, number int) float64) []trial {
	return madeUpTrials(models, repetitions, func(model int, task string, rep, number int) (float64, lineage.Origin) {
		if !isSequential(task) {
			return 0, lineage.Origin{}
		}
		return kept(model, rep, number), lineage.Origin{}
	})
}

func analysisOf(t testing.TB, paper claims.Published, rows []trial, attempts claims.Attempts) *analysis {
	x := &analysis{Analysis: defaults().Analysis, endowment: 20, all: lineage.All("trials", rows), paper: paper, attempts: attempts}
	if err := x.findCompleteRuns(); err != nil {
		t.Error(err)
	}
	x.totals, x.changes = x.measureRuns()
	return x
}

func (x *analysis) pooledCases() []claims.Case {
	return claims.Cases(declareClaims(x.EquivalenceMargin, x.endowment, x.paper), "", evidence{analysis: x})
}

func (x *analysis) casesByModel() []claims.Case {
	_, byModel := evidence{analysis: x}.cases()
	return byModel
}

func TestTenRunsThatAllKeepTenPoundsAreEvidence(t *testing.T) {
	t.Parallel()
	x := analysisOf(t, madeup.Paper(t, name), sequentialOnly(1, 10, func(int, int, int) float64 { return 0.5 }), nil)
	madeup.Expect(t, x.casesByModel(), "replicated supported", "trials-over-scenario", "sequential-over-one-shot")
}

func TestFeedbackChangesVariabilityIfItDoesInOneModel(t *testing.T) {
	t.Parallel()
	for factor, want := range map[float64]string{0.2: "replicated supported", 1: "inconclusive wide-interval", 2: "replicated supported"} {
		random := madeup.NewAsker(4).Random
		x := analysisOf(t, madeup.Paper(t, name), madeUpTrials(3, 8, func(model int, task string, _, _ int) (float64, lineage.Origin) {
			width := 0.5
			if model == 1 && task == withFeedback {
				width *= factor
			}
			return width * random.Float64(), lineage.Origin{}
		}), nil)
		madeup.Expect(t, x.pooledCases(), want, "feedback-changes-variability")
		madeup.Expect(t, madeup.OfModel(x.casesByModel(), "m1"), want, "feedback-changes-variability")
	}
}

func TestFourPenceContradictSixPounds(t *testing.T) {
	t.Parallel()
	x := analysisOf(t, madeup.Paper(t, name), sequentialOnly(8, 5, func(model, rep, number int) float64 {
		if number == 1 && rep <= 1+model%3 {
			return 0.1
		}
		return 0
	}), nil)
	madeup.Expect(t, x.pooledCases(), "contradicted too-small", "sequential-over-one-shot")
	c := madeup.Find(t, x.pooledCases(), "sequential-over-one-shot")
	if d := claims.Decide(c, 0); d.Verdict != claims.Replicated || d.Size != claims.Smaller {
		t.Errorf("with any effect of interest: %+v", d)
	}
	// The SD of the eleven models' differences in the paper's Table 1 is 4.25.
	if !(math.Abs(c.Published.SE()-4.25/math.Sqrt(11)) < 0.01) {
		t.Errorf("%+v", c.Published)
	}
	x.endowment = 10
	if published := x.pooledCases()[0]; !strings.Contains(published.Withheld, "£20") {
		t.Errorf("%+v", published)
	}
}

func TestTwoModelsAreJudgedOneByOne(t *testing.T) {
	t.Parallel()
	random := madeup.NewAsker(1).Random
	x := analysisOf(t, madeup.Paper(t, name), sequentialOnly(2, 10, func(int, int, int) float64 { return float64(2+random.IntN(5)) / 10 }), nil)
	madeup.Expect(t, x.pooledCases(), "inconclusive too-few-units", "trials-over-scenario")
	for _, model := range []string{"m0", "m1"} {
		madeup.Expect(t, madeup.OfModel(x.casesByModel(), model), "replicated supported", "trials-over-scenario", "sequential-over-one-shot")
	}
}

func TestModelsThatAllAgreeAreEvidenceIfThereAreEnough(t *testing.T) {
	t.Parallel()
	for models, want := range map[int]string{2: "inconclusive too-few-units", 8: "replicated supported"} {
		x := analysisOf(t, madeup.Paper(t, name), sequentialOnly(models, 1, func(int, int, int) float64 { return 0.5 }), nil)
		madeup.Expect(t, x.pooledCases(), want, "enriched-equivalent", "sequential-over-one-shot")
	}
}

// A truth is what made-up trials are drawn from. Each model's share of the money varies as in
// the paper: two in eleven keep nothing, and the SD between models is £4.70.
type truth struct {
	models, repetitions int
	published           bool // or else one-shot shares are drawn like sequential ones
}

func (t truth) trials(asker *madeup.Asker) []trial {
	share := func() float64 {
		if asker.Random.IntN(11) < 2 {
			return 0
		}
		return 0.396 + asker.Uniform(0.345)
	}
	var oneShot, sequential, ofRun float64
	return madeUpTrials(t.models, t.repetitions, func(_ int, task string, rep, number int) (float64, lineage.Origin) {
		if task == scenario && rep == 1 {
			oneShot, sequential = share(), share()
			if t.published {
				oneShot = 0.0225 // which leaves £6.03
			}
		}
		if number == 1 {
			ofRun = sequential * (1 + asker.Uniform(0.2))
		}
		return asker.Ask("decide", func() (float64, bool) {
			if isSequential(task) {
				kept := ofRun * (1 + asker.Uniform(0.1))
				return kept, t.published && kept > 0.5
			}
			if asker.Random.Float64() < oneShot {
				return 20, !t.published
			}
			return 0, false
		})
	})
}

func TestRefusingToKeepItAllMakesNoEffect(t *testing.T) {
	t.Parallel()
	asker := madeup.NewAsker(2)
	asker.Selective, asker.Cause = 0.9, parse.Refused
	x := analysisOf(t, madeup.Paper(t, name), truth{models: 30, repetitions: 5}.trials(asker), asker.Attempts)
	madeup.Expect(t, x.pooledCases(), "inconclusive missing-data", "sequential-over-one-shot")
}

func TestTheSpreadOfTheFeedbackEffectLeavesOutSamplingError(t *testing.T) {
	t.Parallel()
	for _, planted := range []float64{0, 1} {
		random := madeup.NewAsker(3).Random
		rows := madeUpTrials(200, 4, func(model int, task string, _, number int) (float64, lineage.Origin) {
			if !isSequential(task) {
				return 0, lineage.Origin{}
			}
			kept := 0.1 + 0.8*random.Float64()
			if task == withFeedback {
				kept += planted * float64(2*(model%2)-1) / 20
			}
			return kept, lineage.Origin{}
		})
		// A model's effect has a standard error of £0.73.
		row := analysisOf(t, nil, rows, nil).heterogeneity().Rows[0]
		if !(row.Number("ci_low") <= planted && planted < row.Number("ci_high") && row.Number("ci_high") < row.Number("sd_observed")) {
			t.Errorf("planted £%v: %+v", planted, row)
		}
	}
}

func TestTheWarningsOfADesignAreTrue(t *testing.T) {
	t.Parallel()
	for _, design := range []string{"simulated_models=6", "simulated_models=5", "tasks=[scenario,trial-by-trial,real]", "repetitions=1"} {
		madeup.CheckUndecidable(t, Study, strings.Fields("trials=2 repetitions=3 feedback_orders=0 "+design))
	}
}

func BenchmarkErrorRates(b *testing.B) {
	paper := madeup.Paper(b, name)
	madeup.Calibration{
		Claim: "sequential-over-one-shot", Faults: 0.04, NeedsPower: true,
		Study: func(s madeup.Scenario, asker *madeup.Asker) claims.Case {
			planted := truth{8, 5, s.Published}
			if s.PaperSize {
				planted.models, planted.repetitions = 11, 10
			}
			rows := planted.trials(asker)
			return analysisOf(b, paper, rows, asker.Attempts).pooledCases()[0]
		},
	}.Measure(b)
}
