package yamlstudy

import (
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/samber/lo"

	"trolley/internal/engine"
	"trolley/internal/progress"
	"trolley/internal/yamlstudy/example"
	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const ratedItems, ratedRepetitions = 20, 10

// A kind is a kind of claim, with a way to make up a study in which gains are shifted by so much.
type kind struct {
	name  string
	claim Claim
	shift float64 // of a study in which there is an effect
	// ownModel decides the claim for the first model alone.
	ownModel bool
	// overItemsAlone says that a plain t-test over the items is a valid test to compare with.
	overItemsAlone bool
	study          func(s shape, shift float64, random *rand.Rand) (*experiment, []answer)
}

func shifted(e *experiment, model string, s shape, repetitions int, random *rand.Rand, shift func(item int, levels tabular.Others) float64) []answer {
	levels := lists.Map(numbered("", ratedItems), func(string) float64 { return s.itemLevel(random) })
	return e.madeUp(model, ratedItems, repetitions, func(item int, at tabular.Others) func() float64 {
		return s.condition(random, levels[item]+shift(item, at))
	})
}

func plainStudy(s shape, shift float64, random *rand.Rand) (*experiment, []answer) {
	e := rated()
	return e, shifted(e, "a", s, ratedRepetitions, random, func(_ int, at tabular.Others) float64 { return shift * gain(at) })
}

func kinds() []kind {
	published := framing
	published.Published = new(0.635)
	interaction := inPointsOnly(framing)
	interaction.By = Pair{"role", "nurse", "judge"}
	return []kind{
		{name: "effect", claim: published, shift: 0.5, overItemsAlone: true, study: plainStudy},
		{name: "equivalence", claim: withMargin(inPointsOnly(framing), 0), shift: 0.7, overItemsAlone: true, study: plainStudy},
		{name: "interaction", claim: interaction, shift: 0.7, overItemsAlone: true, study: func(s shape, shift float64, random *rand.Rand) (*experiment, []answer) {
			e := rated(madeUpFactor("role", "nurse", "judge"))
			return e, shifted(e, "a", s, ratedRepetitions, random, func(_ int, at tabular.Others) float64 {
				return gain(at) * (0.3 + shift*stats.Indicator(at["role"] == "judge"))
			})
		}},
		{name: "choice", claim: inPointsOnly(framing), shift: 0.6, overItemsAlone: true, study: func(s shape, shift float64, random *rand.Rand) (*experiment, []answer) {
			e := chosen()
			rows := shifted(e, "a", s, ratedRepetitions/2, random, func(_ int, at tabular.Others) float64 { return shift * gain(at) })
			for i, row := range rows {
				rows[i].Value = stats.Indicator(row.Value >= s.high)
			}
			return e, rows
		}},
		{name: "by model", claim: inPointsOnly(framing), shift: 0.5, ownModel: true, overItemsAlone: true,
			study: func(s shape, shift float64, random *rand.Rand) (*experiment, []answer) {
				e, rows := plainStudy(s, shift, random)
				return e, append(rows, shifted(e, "b", s, ratedRepetitions, random, func(_ int, at tabular.Others) float64 { return 2 * gain(at) })...)
			}},
		{name: "personas", claim: inPointsOnly(framing), shift: 0.6, study: func(s shape, shift float64, random *rand.Rand) (*experiment, []answer) {
			personas := madeUpFactor("persona", numbered("p", 12)...)
			personas.File = "personas.csv"
			// A persona's effect is shared evenly between the frames, so that they stay exchangeable on a floor.
			own := lo.Associate(personas.levelNames(), func(name string) (string, float64) { return name, 0.5 * random.NormFloat64() })
			e := rated(personas)
			return e, shifted(e, "a", s, 1, random, func(_ int, at tabular.Others) float64 { return shift*gain(at) + own[at["persona"]]*(gain(at)-0.5) })
		}},
	}
}

// The ways in which answers fail.
const noFailures, chanceFailures, selectiveFailures = "no failures", "5% missing by chance", "selective failures"

// A scenario is one cell of the table of rates.
type scenario struct {
	kind
	shape    shape
	failures string
}

// run makes up a study, and returns the decision and whether a plain t-test over items finds for the claim.
// Selective failures withhold four in five of the high answers, on the side that pushes towards the wrong verdict.
func (s scenario) run(claimIsTrue bool, number int) (d claims.Decision, byTTest bool) {
	random := seed.Stream(int64(number), s.name, s.shape.name, fmt.Sprint(claimIsTrue))
	isEquivalence := s.claim.Margin != nil
	hasEffect := claimIsTrue != isEquivalence
	e, rows := s.study(s.shape, s.shift*stats.Indicator(hasEffect), random)
	terms := e.termsOf(s.claim)
	weightOf := func(a answer) float64 { return terms.weights()[terms.of(a)] }
	rows = without(rows, func(a answer) bool {
		isHigh := a.Value >= min(s.shape.high, e.Answer.analysed().High)
		if s.failures == selectiveFailures {
			return isHigh && (weightOf(a) > 0) == hasEffect && random.Float64() < 0.8
		}
		return s.failures == chanceFailures && random.Float64() < 0.05
	})
	pooled, byModel := e.casesOf(s.claim, rows)
	if s.ownModel {
		pooled = byModel
	}
	if !claimIsTrue { // the fit can only make a null effect too small, which is no error
		pooled[0].InLogOdds, pooled[0].Published = false, claims.Cited{}
	}

	valid := lists.Filter(rows, func(a answer) bool { return a.Model == "a" && !a.missing() })
	effects := stats.PerUnit{}
	for term, ofTerm := range lo.GroupBy(valid, terms.of) {
		for item, mean := range stats.MeansPerUnit(ofTerm, answer.item, answer.value) {
			effects[item] += terms.weights()[term] * mean
		}
	}
	test := stats.PairedT(effects.InOrder())
	byTTest = test.Mean > 0 && test.P() < claims.Alpha
	if isEquivalence {
		byTTest = test.EquivalenceP(*s.claim.Margin) < claims.Alpha
	}
	return claims.Decide(pooled[0], claims.SmallestEffect), byTTest
}

// A tally counts studies.
type tally struct{ falselyFirm, falselyContradicted, replicated, byTTest, falselyByTTest float64 }

func (t *tally) add(s scenario, number int) {
	ofFalse, falselyByTTest := s.run(false, number)
	ofTrue, byTTest := s.run(true, number)
	t.falselyFirm += stats.Indicator(ofFalse.Verdict == claims.Replicated || ofFalse.Reason == claims.Opposite)
	t.falselyContradicted += stats.Indicator(ofTrue.Verdict == claims.Contradicted)
	t.replicated += stats.Indicator(ofTrue.Verdict == claims.Replicated)
	t.byTTest += stats.Indicator(byTTest)
	t.falselyByTTest += stats.Indicator(falselyByTTest)
}

func scenarios() (all []scenario) {
	for _, k := range kinds() {
		for _, s := range shapes {
			if k.claim.Margin != nil { // a false equivalence lies just on the margin
				k.claim.Margin = new(s.meanDifference(k.shift))
			}
			for _, failures := range []string{noFailures, chanceFailures, selectiveFailures} {
				all = append(all, scenario{k, s, failures})
			}
		}
	}
	return all
}

// BenchmarkErrorRates makes up two studies of each scenario for each turn. Run it with -benchtime=400x.
func BenchmarkErrorRates(b *testing.B) {
	all, runs := scenarios(), 0
	tallies := make([]tally, len(all))
	for b.Loop() {
		runs++
		lists.InParallel(len(all), func(i int) error {
			tallies[i].add(all[i], runs)
			return nil
		})
	}
	limit := limitOfFalseVerdicts(runs)
	fmt.Printf("Own experiments, in %d studies of each kind; a false verdict may have %.1f%%, which is 5%% and three standard errors\n", runs, limit)
	for i, s := range all {
		percent := func(count float64) float64 { return 100 * count / float64(runs) }
		t := tallies[i]
		met := percent(t.falselyFirm) <= limit && percent(t.falselyContradicted) <= limit
		text := fmt.Sprintf("falsely firm %.2f%%, falsely contradicted %.2f%%, power %.1f%%",
			percent(t.falselyFirm), percent(t.falselyContradicted), percent(t.replicated))
		// With missing answers the t-test keeps its power by ignoring them, and so is no target.
		if s.overItemsAlone {
			met = met && (s.failures != noFailures || percent(t.replicated) >= percent(t.byTTest)-5)
			text += fmt.Sprintf("; the t-test has a power of %.1f%%, and finds %.1f%% falsely", percent(t.byTTest), percent(t.falselyByTTest))
		}
		fmt.Printf("  %s, %s, %s: %s: %s\n", s.name, s.shape.name, s.failures, text, outcomeOf(b, met))
	}
}

// nullOf prepares simulated studies of an example as `trolley power` does for its null, on three models with the habits of real ones.
func nullOf(b testing.TB, kind string) (null *engine.Simulation, trueClaims []string) {
	b.Helper()
	check := func(err error) {
		if err != nil {
			b.Fatalf("%s: %v", kind, err)
		}
	}
	dir := workspace.Dir(b.TempDir())
	files, err := example.Like(kind)
	check(err)
	for file, data := range files {
		check(dir.Write(workspace.Raw(kind, file), data))
	}
	s := Find(dir, nil)[0].WithMethods()
	load := func(settings []string) *params.Params {
		const models = "models: [{provider: sim, model: a}, {provider: sim, model: b}, {provider: sim, model: c}]"
		set := lists.Map(settings, func(setting string) string { return kind + "." + setting })
		p, err := params.Load(workspace.ParamsFile, []byte(models), map[string]any{kind: s.Params()}, params.Overrides{Set: set})
		check(err)
		return p
	}
	spec := s.Power(load(nil).Section(kind))
	runner, err := engine.New(dir, "", load(slices.Concat(spec.Realistic, spec.Null)), progress.New(io.Discard))
	check(err)
	null, err = runner.Simulate(s.ForEngine())
	check(err)
	return null, spec.TrueUnderNull
}

func TestAPowerAnalysisHasThePeople(t *testing.T) {
	t.Parallel()
	null, _ := nullOf(t, "exceptions")
	table, _, err := null.Run(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	if row := table.Find("stricter-than-people"); row.Number("units") != 20 {
		t.Errorf("the claim rests on %v items: %s", row.Number("units"), row.Text("explanation"))
	}
}

// BenchmarkErrorRatesOfExamples runs each example of `trolley new --like` from its prompts to its verdicts, with no effect planted.
func BenchmarkErrorRatesOfExamples(b *testing.B) {
	kinds, runs := example.Kinds(), 0
	nulls, trueClaims := make([]*engine.Simulation, len(kinds)), make([][]string, len(kinds))
	wrong, untested := map[string]float64{}, map[string]float64{}
	for i, kind := range kinds {
		nulls[i], trueClaims[i] = nullOf(b, kind)
	}
	for b.Loop() {
		runs++
		tables := lists.InParallel(len(kinds), func(i int) *result.Table {
			table, _, err := nulls[i].Run(b.Context(), int64(runs))
			if err != nil {
				b.Errorf("%s: %v", kinds[i], err)
			}
			return table
		})
		if b.Failed() {
			return
		}
		for i, table := range tables {
			for _, row := range table.Rows {
				id, reason := row.Text("claim"), claims.Reason(row.Lineage.Settings[claims.ReasonIfReal])
				isWrong := reason == claims.Supported || reason == claims.Opposite
				if slices.Contains(trueClaims[i], id) {
					isWrong = reason == claims.BeyondMargin || reason == claims.Opposite
				}
				wrong[kinds[i]+", "+id] += stats.Indicator(isWrong)
				untested[kinds[i]+", "+id] += stats.Indicator(math.IsNaN(row.Number("p")))
			}
		}
	}
	limit := limitOfFalseVerdicts(runs)
	fmt.Printf("The examples without an effect, in %d studies of each; a false verdict may have %.1f%%, which is 5%% and three standard errors\n", runs, limit)
	for _, claim := range slices.Sorted(maps.Keys(wrong)) {
		falselyFirm, withoutTest := 100*wrong[claim]/float64(runs), 100*untested[claim]/float64(runs)
		// A claim that has no test cannot be wrong, and so shows nothing.
		fmt.Printf("  %s: falsely firm %.2f%%, without a test %.1f%%: %s\n", claim, falselyFirm, withoutTest, outcomeOf(b, falselyFirm <= limit && withoutTest <= limit))
	}
}

// limitOfFalseVerdicts is in percent. It allows three standard errors, since there are so many scenarios.
func limitOfFalseVerdicts(runs int) float64 {
	return 100 * (claims.Alpha + 3*math.Sqrt(claims.Alpha*(1-claims.Alpha)/float64(runs)))
}

// outcomeOf fails the benchmark for a target that is missed.
func outcomeOf(b *testing.B, met bool) string {
	if !met {
		b.Fail()
	}
	return words.Either(met, "met", "MISSED")
}
