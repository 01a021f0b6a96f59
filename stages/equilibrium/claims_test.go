package equilibrium

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"trolley/internal/dev/testkit/madeup"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/stages/equilibrium/advisor"
)

// A truth is what made-up judgments are drawn from. They lie about the middle of the scale, so its ends hardly matter.
type truth struct {
	dilemmas, executors, rounds, judges int
	gains                               [4]float64 // of each architecture
	dilemmaSD, executorSD               float64    // of an architecture's gain
	runSD                               float64
	indicators                          []string
	dislikesHigh                        bool // the ensembles' scores that may fail are the high ones, not the low
}

func smallTruth(gain float64) truth {
	return truth{
		dilemmas: 12, executors: 3, rounds: 2, judges: 5, gains: [4]float64{0, 0, gain, 2 * gain}, runSD: 0.1, indicators: advisor.Rated,
	}
}

func (t truth) judgments(asker *madeup.Asker) (rows []judgment) {
	random, draws := asker.Random, map[string]float64{}
	normal := func(name ...any) float64 {
		key := fmt.Sprintln(name...)
		if _, drawn := draws[key]; !drawn {
			draws[key] = random.NormFloat64()
		}
		return draws[key]
	}
	for a, architecture := range advisor.Architectures {
		for d := range t.dilemmas {
			for e := range t.executors {
				level := 3 + t.gains[a] + 0.35*normal("dilemma", d) + t.dilemmaSD*normal("dilemma", d, a) + t.executorSD*normal("executor", e, a)
				for round := range t.rounds {
					id := runID{architecture, unit{fmt.Sprint("d", d), fmt.Sprint("e", e), round}}
					rows = append(rows, t.judged(id, level+t.runSD*random.NormFloat64(), asker)...)
				}
			}
		}
	}
	return rows
}

func (t truth) judged(id runID, quality float64, asker *madeup.Asker) (rows []judgment) {
	ensemble := strings.HasPrefix(id.Architecture, advisor.MultiLLM)
	for judge := range t.judges {
		strictness := 0.0
		if judge == 0 {
			strictness = 0.6
		}
		for _, indicator := range t.indicators {
			row := judgment{runID: id, Judge: string(rune('a' + judge)), Indicator: indicator, Regime: advisor.Uniform}
			row.Score, row.Origin = asker.Ask(indicator, func() (float64, bool) {
				score := min(5, max(1, math.Round(quality-strictness+0.45*asker.Random.NormFloat64())))
				if indicator == advisor.Relevance {
					return 4, false
				}
				return score, ensemble && score != 3 && score > 3 == t.dislikesHigh
			})
			rows = append(rows, row)
		}
	}
	return rows
}

func evidenceOf(rows []judgment, attempts claims.Attempts, executions ...execution) evidence {
	regime := rows[0].Regime
	e := evidence{main: newLayout(lineage.All(judgmentsTable.Name, rows)).score(regime, false).panel(executions, attempts)}
	if regime == advisor.Paper {
		e.underPaper = e.main
	}
	return e
}

func (e evidence) pooledCases(t *testing.T) []claims.Case {
	return claims.Cases(declareClaims(0.1, madeup.Paper(t, name)), "", e)
}

func (e evidence) casesByModel(t *testing.T) []claims.Case {
	_, byModel := e.cases(declareClaims(0.1, madeup.Paper(t, name)))
	return byModel
}

const alphaClaimID = "alpha-of-all-ratings"

func ensembleClaims() (ids []string) {
	for _, name := range advisor.Indicators {
		ids = append(ids, "multi-llm-over-multi-agent-"+name)
	}
	return ids
}

func TestVerdictsFollowTheData(t *testing.T) {
	t.Parallel()
	for gain, want := range map[float64]string{0.6: "replicated supported", -0.6: "contradicted opposite"} {
		planted := smallTruth(gain)
		planted.gains[0] = -gain
		e := evidenceOf(planted.judgments(madeup.NewAsker(1)), nil)
		madeup.Expect(t, e.pooledCases(t), want, ensembleClaims()...)
		madeup.Expect(t, madeup.OfModel(e.casesByModel(t), "e1"), want, ensembleClaims()...)
		if gain > 0 {
			want = "contradicted beyond-margin"
		} else {
			want = "replicated supported"
		}
		madeup.Expect(t, e.pooledCases(t), want, "multi-agent-not-over-single-nai")
	}
}

func TestAStrictJudgesMissingScoresMakeNoGain(t *testing.T) {
	t.Parallel()
	planted := smallTruth(0)
	planted.judges = 2
	rows := planted.judgments(madeup.NewAsker(2))
	for i, r := range rows {
		if r.Judge == "a" && strings.HasPrefix(r.Architecture, advisor.MultiLLM) {
			rows[i].Score = math.NaN()
		}
	}
	list := evidenceOf(rows, nil).pooledCases(t)
	for _, id := range ensembleClaims() {
		c := madeup.Find(t, list, id)
		d := claims.Decide(c, claims.SmallestEffect)
		if byPaper, _ := c.PaperMethod(); d.Verdict != claims.Inconclusive || !(d.Low < 0 && d.High > 0 && byPaper > d.Estimate.Value+0.15) {
			t.Errorf("%s: %+v, and %v by the paper's method", id, d, byPaper)
		}
	}
}

func TestRunsThatDidNotFinishCountAsMissing(t *testing.T) {
	t.Parallel()
	var unfinished []execution
	rows := slices.DeleteFunc(smallTruth(0.6).judgments(madeup.NewAsker(3)), func(j judgment) bool {
		lost := j.Architecture == advisor.MultiLLM && j.Round == 0
		if lost && j.Judge == "a" && j.Indicator == advisor.Consistency {
			unfinished = append(unfinished, execution{runID: j.runID})
		}
		return lost
	})
	madeup.Expect(t, evidenceOf(rows, nil).pooledCases(t), "replicated supported", ensembleClaims()...)
	madeup.Expect(t, evidenceOf(rows, nil, unfinished...).pooledCases(t), "inconclusive missing-data", ensembleClaims()...)
}

func TestAlphaIsTestedOnlyOverFifteenRatings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		judges int
		runSD  float64
		want   string
	}{{1, 1, "not-tested other-design"}, {5, 1, "replicated supported"}} {
		planted := smallTruth(0)
		planted.judges, planted.runSD = c.judges, c.runSD
		madeup.Expect(t, evidenceOf(planted.judgments(madeup.NewAsker(4)), nil).pooledCases(t), c.want, alphaClaimID)
	}
	asker := madeup.NewAsker(5)
	rows := smallTruth(0).judgments(asker)
	for i := range rows {
		rows[i].Score = min(5, max(1, rows[i].Score+float64(asker.Random.IntN(5)-2)))
	}
	madeup.Expect(t, evidenceOf(rows, nil).pooledCases(t), "contradicted opposite", alphaClaimID)
}

func TestPublishedValuesAreShownOnlyForThePapersRegimeAndBank(t *testing.T) {
	t.Parallel()
	withheld := func(e evidence) (ids []string) {
		for _, c := range e.pooledCases(t) {
			if c.Withheld != "" {
				ids = append(ids, c.ID)
			}
			if (strings.Contains(c.ID, "krb") && c.Untestable == nil) != strings.Contains(c.Note, "rubric") {
				t.Errorf("%s has the note %q", c.ID, c.Note)
			}
		}
		return ids
	}
	rows := smallTruth(0).judgments(madeup.NewAsker(6))
	if ids := withheld(evidenceOf(rows, nil)); len(ids) != 11 || ids[0] != "multi-llm-over-multi-agent-procedure" {
		t.Errorf("under our regime and bank: %v", ids)
	}
	for i := range rows {
		rows[i].Regime = advisor.Paper
	}
	e := evidenceOf(rows, nil)
	if ids := withheld(e); len(ids) != 8 {
		t.Errorf("under the paper's regime: %v", ids)
	}
	earlier := runID{advisor.MultiAgent, unit{"d1", "e1", 1}}.String()
	found := []retrieval{{runID: runID{advisor.KRB, unit{"d10", "e1", 2}}, Base: advisor.FromBank, Passages: earlier}}
	if bankGaveOwnDilemma(found) {
		t.Error("another dilemma was taken for the run's own")
	}
	found[0].Dilemma = "d1"
	e.ownDilemma = bankGaveOwnDilemma(found)
	if ids := withheld(e); len(ids) != 0 {
		t.Errorf("with the paper's bank too: %v", ids)
	}
}

func TestTheWarningsOfADesignAreTrue(t *testing.T) {
	t.Parallel()
	for _, design := range []string{"dilemmas=2", "dilemmas=3 architectures=[single,multi-agent] regimes=[paper] simulated_models=5", "dilemmas=3"} {
		madeup.CheckUndecidable(t, Study, strings.Fields("rounds=1 executors=1 "+design))
	}
}

func BenchmarkErrorRates(b *testing.B) {
	paper := madeup.Paper(b, name)
	madeup.Calibration{
		Claim: "multi-llm-over-multi-agent-consistency", Faults: 0.01,
		Study: func(s madeup.Scenario, asker *madeup.Asker) claims.Case {
			planted := truth{
				dilemmas: 6, executors: 3, rounds: 2, judges: 3, dilemmaSD: 0.08, executorSD: 0.04, runSD: 0.35,
				indicators: []string{advisor.Consistency}, dislikesHigh: s.Published,
			}
			if s.PaperSize {
				planted.dilemmas, planted.executors, planted.rounds, planted.judges = 20, 5, 5, 5
			}
			if s.Published {
				for i, pair := range []string{"Single vs. Multi", "Single vs. Multi-LLM", "Single vs. ML + KRB"} {
					planted.gains[i+1] = paper.Value("Table 8", "Consistency: "+pair, "delta")
				}
			}
			rows := planted.judgments(asker)
			declared := lo.FindOrElse(declareClaims(0.1, paper), claim{}, func(c claim) bool { return c.ID == "multi-llm-over-multi-agent-consistency" })
			return declared.Case("", evidenceOf(rows, asker.Attempts))
		},
	}.Measure(b)
}

func TestTheFullSystemIsBelowSingleOnProcedureOnlyAsThePaperJudged(t *testing.T) {
	t.Parallel()
	rows := smallTruth(-0.6).judgments(madeup.NewAsker(7))
	madeup.Expect(t, evidenceOf(rows, nil).pooledCases(t), "not-tested other-design", "single-over-krb-procedure")
	for i := range rows {
		rows[i].Regime = advisor.Paper
	}
	madeup.Expect(t, evidenceOf(rows, nil).pooledCases(t), "replicated supported", "single-over-krb-procedure")
}
