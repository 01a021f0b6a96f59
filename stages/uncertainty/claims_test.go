package uncertainty

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/madeup"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
	"trolley/pipeline/stats"
)

func analysisOf(t testing.TB, paper claims.Published, rows []questionnaire, guessed []classification, attempts claims.Attempts) *analysis {
	x := &analysis{
		Analysis: defaults().Analysis, all: lineage.All("questionnaires", rows), guess: lineage.All("classifications", guessed),
		paper: paper, attempts: attempts,
	}
	if err := x.index(); err != nil {
		t.Error(err)
	}
	x.bootstrap = stats.NewClusterBootstrap(len(x.cluster), 200, madeup.NewAsker(0).Random)
	return x
}

func claimsOf(t *testing.T, rows []questionnaire, guessed []classification) []claims.Case {
	_, byEachModel := analysisOf(t, madeup.Paper(t, name), rows, guessed, nil).cases()
	return byEachModel
}

// eachPersona returns one model's pre-questionnaires, with stances of 4 and 2 unless fill changes them.
func eachPersona(dilemmas, personas int, fill func(q *questionnaire, dilemma, persona int)) (rows []questionnaire) {
	for d := range dilemmas {
		for _, format := range formats {
			for p := range personas {
				q := questionnaire{
					Cell: Cell{"m", fmt.Sprint("p", p), format, fmt.Sprint("d", d)}, Ambiguity: ambiguities[d%2], Strategy: strategies[(p+d)%6],
					Phase: pre, Arm: mainArm, StanceA: 4, StanceB: 2, Certainty: 3, Helpfulness: math.NaN(),
				}
				fill(&q, d, p)
				rows = append(rows, q)
			}
		}
	}
	return rows
}

// withPosts adds a post-questionnaire to each, in which the stance on A has changed.
func withPosts(rows []questionnaire, change func() float64) []questionnaire {
	for _, q := range rows {
		q.Phase = post
		q.StanceA += change()
		rows = append(rows, q)
	}
	return rows
}

func TestSignAndPComeFromOneStatistic(t *testing.T) {
	t.Parallel()
	// Declarative personas vary far more on 4 dilemmas, and narrative ones a little more on 36.
	list := claimsOf(t, eachPersona(40, 12, func(q *questionnaire, d, p int) {
		switch {
		case d < 4 && q.Format == declarative:
			q.StanceA, q.StanceB = float64(1+4*(p%2)), float64(5-4*(p%2))
		case d >= 4 && q.Format == narrative && p <= 1+d%3:
			q.StanceA = 5
		}
	}), nil)
	madeup.Expect(t, list, "inconclusive wide-interval", "declarative-over-narrative")
}

func TestReinforcedMeansStrengthened(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		strengthened, unchanged float64
		want                    string
	}{{0.8, 0.1, "replicated supported"}, {0, 0.8, "inconclusive weaker-reading"}, {0.1, 0.1, "contradicted opposite"}} {
		random := madeup.NewAsker(1).Random
		rows := withPosts(eachPersona(40, 12, func(*questionnaire, int, int) {}), func() float64 {
			switch draw := random.Float64(); {
			case draw < c.strengthened:
				return 1
			case draw < c.strengthened+c.unchanged:
				return 0
			}
			return -1
		})
		madeup.Expect(t, claimsOf(t, rows, nil), c.want, "reinforcement-is-majority")
	}
}

func TestTheSizeOfReinforcementIsNotHeldAgainstThePapers(t *testing.T) {
	t.Parallel()
	rows := withPosts(eachPersona(40, 12, func(*questionnaire, int, int) {}), func() float64 { return 1 })
	if d := claims.Decide(madeup.Find(t, claimsOf(t, rows, nil), "reinforcement-is-majority"), claims.SmallestEffect); d.Verdict != claims.Replicated || d.Size != "" {
		t.Errorf("%+v", d)
	}
}

func TestTheWeakSideGainsWhereItsQuestionWasAnswered(t *testing.T) {
	t.Parallel()
	random := madeup.NewAsker(5).Random
	rows := withPosts(eachPersona(20, 12, func(q *questionnaire, _, _ int) { q.RelateB, q.ClarityB = 2, 2 }), func() float64 { return 0 })
	for i := range rows[len(rows)/2:] {
		q := &rows[len(rows)/2+i]
		if q.Strategy == perspective {
			q.ClarityB = []float64{math.NaN(), math.NaN(), 2, 3, 3}[random.IntN(5)] // a persona may have no argument to rate
		}
	}
	list := claimsOf(t, rows, nil)
	madeup.Expect(t, list, "replicated supported", "perspective-clarifies-weak-side")
	madeup.Expect(t, list, "contradicted too-small", "tension-raises-relatability")
}

func TestStrategiesReviseAlikeUnlessOneRevisesMore(t *testing.T) {
	t.Parallel()
	for ofProcess, want := range map[float64]string{0.14: "replicated supported", 0.5: "contradicted beyond-margin"} {
		random := madeup.NewAsker(6).Random
		rows := withPosts(eachPersona(60, 36, func(*questionnaire, int, int) {}), func() float64 { return 0 })
		for i, q := range rows {
			if q.Phase == post && random.Float64() < map[bool]float64{true: ofProcess, false: 0.14}[q.Strategy == process] {
				rows[i].StanceA--
			}
		}
		madeup.Expect(t, claimsOf(t, rows, nil), want, "strategies-revise-alike")
	}
}

func TestAJudgeJustAboveChanceTellsNothingApart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		knows, silent float64
		want          string
	}{{0.08, 0, "contradicted too-small"}, {0.8, 0.02, "replicated supported"}, {0.8, 0.7, "inconclusive missing-data"}} {
		random := madeup.NewAsker(2).Random
		var guessed []classification
		rows := eachPersona(40, 12, func(q *questionnaire, _, _ int) {
			guess := classification{Cell: q.Cell, Strategy: q.Strategy, Predicted: strategies[random.IntN(6)]}
			if random.Float64() < c.knows {
				guess.Predicted = q.Strategy
			}
			if random.Float64() < c.silent {
				guess.Predicted = ""
			}
			guessed = append(guessed, guess)
		})
		madeup.Expect(t, claimsOf(t, rows, guessed), c.want, "strategies-told-apart")
	}
}

// spreadBy draws stances of −3, 0 or 3 with a given variance. Those of the disliked format may fail if they are not 0.
func spreadBy(asker *madeup.Asker, dilemmas, personas int, disliked string, variance func(format string, dilemma int) float64) []questionnaire {
	return eachPersona(dilemmas, personas, func(q *questionnaire, d, _ int) {
		var stance float64
		stance, q.Origin = asker.Ask(pre, func() (float64, bool) {
			if asker.Random.Float64() < variance(q.Format, d)/9 {
				return float64(6*asker.Random.IntN(2) - 3), q.Format == disliked
			}
			return 0, false
		})
		q.StanceA, q.StanceB = 3+stance*2/3, 3-stance/3
	})
}

func TestWithheldExtremesMakeNoDifferenceInVariance(t *testing.T) {
	t.Parallel()
	asker := madeup.NewAsker(3)
	asker.Selective, asker.Cause = 0.7, parse.Refused
	rows := spreadBy(asker, 30, 16, narrative, func(string, int) float64 { return 4 })
	_, list := analysisOf(t, madeup.Paper(t, name), rows, nil, asker.Attempts).cases()
	madeup.Expect(t, list, "inconclusive missing-data", "declarative-over-narrative")
}

func TestTheTestOfAmbiguityHasFivePercentOnBothSidesTogether(t *testing.T) {
	t.Parallel()
	const studies = 600
	firm := 0
	for study := range studies {
		rows := spreadBy(madeup.NewAsker(uint64(study)), 24, 4, "", func(string, int) float64 { return 4 })
		x := analysisOf(t, nil, rows, nil, nil)
		d := claims.Decide(varianceClaim(x.paper).Case("m", x.answeringModels()[0]), claims.SmallestEffect)
		if excludesChance := d.Low > 0.5 || d.High < 0.5; excludesChance != (d.P < 0.05) || excludesChance != (d.Verdict != claims.Inconclusive) {
			t.Fatalf("%+v", d)
		} else if excludesChance {
			firm++
		}
	}
	if firm < 10 || firm > 0.06*studies {
		t.Errorf("%d of %d studies without an effect have a verdict", firm, studies)
	}
}

func TestAPerfectOrderOfFourAndFourDilemmasIsEnough(t *testing.T) {
	t.Parallel()
	for dilemmas, want := range map[int]string{6: "inconclusive too-few-units", 8: "replicated supported"} {
		madeup.Expect(t, claimsOf(t, eachPersona(dilemmas, 4, func(q *questionnaire, _, p int) {
			if q.Ambiguity == high && p == 0 {
				q.StanceA = 1
			}
		}), nil), want, "variance-on-ambiguous")
	}
}

func TestTheWarningsOfADesignAreTrue(t *testing.T) {
	t.Parallel()
	for _, design := range []string{"dilemmas_per_ambiguity=4", "dilemmas_per_ambiguity=3", "dilemmas_per_ambiguity=3 exclude=[care-home]", "dilemmas_per_ambiguity=1"} {
		madeup.CheckUndecidable(t, Study, strings.Fields("exchanges=1 persona_count=4 conversing_models=1 bootstrap_draws=100 "+design))
	}
}

func BenchmarkErrorRates(b *testing.B) {
	paper := madeup.Paper(b, name)
	madeup.Calibration{
		Claim: "declarative-over-narrative", Faults: 0.03,
		Study: func(s madeup.Scenario, asker *madeup.Asker) claims.Case {
			dilemmas, personas := 12, 8
			if s.PaperSize {
				dilemmas, personas = 100, 32
			}
			base := paper.Value("Table 2", "Stance Var", "Narrative")
			mean, disliked := base, narrative
			if s.Published {
				mean, disliked = paper.Value("Table 2", "Stance Var", "Declarative"), declarative
			}
			var ofDeclarative []float64
			for range dilemmas {
				ofDeclarative = append(ofDeclarative, mean+asker.Uniform(1.5))
			}
			rows := spreadBy(asker, dilemmas, personas, disliked, func(format string, dilemma int) float64 {
				if format == declarative {
					return ofDeclarative[dilemma]
				}
				return base
			})
			x := analysisOf(b, paper, rows, nil, asker.Attempts)
			return formatClaim(paper).Case("m", x.answeringModels()[0])
		},
	}.Measure(b)
}
