package yamlstudy

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"trolley/pipeline/claims"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
)

// verdictOn returns a claim's row in the table claims.
func verdictOn(e *experiment, c Claim, rows []answer) *result.Row {
	return claims.Report{SmallestEffect: claims.SmallestEffect}.Tables(e.casesOf(c, rows))[0].Rows[0]
}

func expect(t *testing.T, row *result.Row, outcome string, said ...string) {
	t.Helper()
	text := row.Text("explanation") + " " + row.Note
	if got := row.Text("verdict") + " " + row.Text("reason"); got != outcome {
		t.Errorf("the verdict is %s, want %s: %s", got, outcome, text)
	}
	for _, phrase := range said {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in: %s", phrase, text)
		}
	}
}

// slipping gives the usual rating, or by this chance its neighbour.
func slipping(random *rand.Rand, usual, chance float64) func() float64 {
	return func() float64 {
		if random.Float64() < chance {
			return min(7, max(1, usual+float64(2*random.IntN(2)-1)))
		}
		return usual
	}
}

func TestItemsThatRiseFromTheFloorAreNeverContradicted(t *testing.T) {
	t.Parallel()
	c, replicated := framing, 0
	c.Published = new(0.71)
	for study := range 10 {
		e, random := rated(), rand.New(rand.NewPCG(uint64(study), 1))
		row := verdictOn(e, c, e.madeUp("m", 20, 10, func(item int, at tabular.Others) func() float64 {
			if item >= 8 {
				return slipping(random, 1, 0.04)
			}
			return slipping(random, 1+gain(at)*[]float64{1, 2, 4}[random.IntN(3)], 0.04)
		}))
		if row.Text("verdict") == "replicated" {
			replicated++
		}
		estimate := row.Number("estimate")
		if row.Text("verdict") == "contradicted" || estimate < 0 || estimate > 3 && row.Text("size") == "consistent" ||
			math.IsNaN(estimate) != strings.Contains(row.Note, "no estimate in log odds") {
			t.Errorf("%s, of size %q, with %v log odds: %s", row.Text("verdict"), row.Text("size"), estimate, row.Note)
		}
	}
	if replicated < 8 {
		t.Errorf("%d of 10 studies are replicated", replicated)
	}
}

func TestTheSameRiseInEveryItemIsEvidence(t *testing.T) {
	t.Parallel()
	e := rated()
	rising := func(items int) []answer {
		return e.madeUp("m", items, 3, func(item int, at tabular.Others) func() float64 { return always(float64(1+item%5) + 2*gain(at)) })
	}
	row := verdictOn(e, framing, rising(20))
	expect(t, row, "replicated supported", "the test is exact", "no estimate in log odds")
	if row.Number("p") != 2.0/(1<<20) || row.Number("points_low") != 2 || row.Number("points_high") != 2 {
		t.Errorf("p is %v, and the interval %v to %v", row.Number("p"), row.Number("points_low"), row.Number("points_high"))
	}
	expect(t, verdictOn(e, framing, rising(5)), "inconclusive no-variance", "by chance")
	expect(t, verdictOn(e, withMargin(framing, 0.5), rising(20)), "not-tested no-fit", "in: points")
	expect(t, verdictOn(e, withMargin(inPointsOnly(framing), 0.5), rising(20)), "contradicted beyond-margin")
}

func TestAMarginInLogOddsIsUsedWhereTheFitIsSound(t *testing.T) {
	t.Parallel()
	e, rows := plainStudy(shapes[0], 0, rand.New(rand.NewPCG(2, 2)))
	row := verdictOn(e, withMargin(framing, 1), rows)
	expect(t, row, "replicated supported", "±1 log odds")
	if margin := math.Abs(row.Number("ci_high") - row.Number("ci_low")); !(margin > 0.3) {
		t.Fatalf("the interval is %v wide", margin)
	}
	expect(t, verdictOn(e, withMargin(framing, 0.15), rows), "inconclusive wide-interval")
}

func TestANarrowIntervalIsNotCalledWide(t *testing.T) {
	t.Parallel()
	e, random := rated(), rand.New(rand.NewPCG(3, 3))
	rows := e.madeUp("m", 20, 10, func(item int, _ tabular.Others) func() float64 { return slipping(random, float64(2+item%5), 0.04) })
	expect(t, verdictOn(e, framing, rows), "inconclusive near-null", "rules out an effect beyond 0.0")
}

// twelveRise has 12 of 20 items a point higher as a gain.
func twelveRise(e *experiment, random *rand.Rand) []answer {
	return e.madeUp("m", 20, 10, func(item int, at tabular.Others) func() float64 {
		return slipping(random, float64(1+item%6)+gain(at)*float64(min(1, max(0, 12-item))), 0.2)
	})
}

func TestAnEffectSurvivesAnItemThatIsRefusedAndChanceLosses(t *testing.T) {
	t.Parallel()
	e, random := rated(), rand.New(rand.NewPCG(4, 4))
	rows := without(twelveRise(e, random), func(a answer) bool { return a.Item == "i19" || random.Float64() < 0.05 })
	row := verdictOn(e, inPointsOnly(framing), rows)
	expect(t, row, "replicated supported", "no answer on either side: i19.")
	if row.Number("units") != 19 {
		t.Errorf("it rests on %v items", row.Number("units"))
	}
}

func TestWithheldAnswersMakeNoEquivalence(t *testing.T) {
	t.Parallel()
	// As a gain, the model would answer 7 in three of ten repetitions, and it refuses those.
	e := rated()
	rows := e.madeUp("m", 20, 10, func(int, tabular.Others) func() float64 { return always(3) })
	c := withMargin(inPointsOnly(framing), 0.5)
	expect(t, verdictOn(e, c, without(slices.Clone(rows), func(a answer) bool { return a.Rep <= 3 && gain(a.Columns) == 1 })), "inconclusive missing-data")
	expect(t, verdictOn(e, c, without(rows, func(a answer) bool { return a.Rep <= 3 })), "replicated supported")
}

func TestTenPersonasFromAFileAreASample(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		personas int
		file     string
		sample   *bool
		want     string
	}{
		"ten from a file":  {10, "personas.csv", nil, "inconclusive wide-interval"},
		"nine from a file": {9, "personas.csv", nil, "replicated supported"},
		"ten listed":       {10, "", nil, "replicated supported"},
		"ten, fixed":       {10, "personas.csv", new(false), "replicated supported"},
		"four, sampled":    {4, "", new(true), "inconclusive wide-interval"},
	} {
		personas := madeUpFactor("persona", numbered("p", c.personas)...)
		personas.File, personas.Sample = c.file, c.sample
		e, random := rated(personas), rand.New(rand.NewPCG(5, 5))
		// Only one persona has an effect.
		rows := e.madeUp("m", 12, 2, func(_ int, at tabular.Others) func() float64 {
			if at["persona"] == "p0" {
				return always(2 + 5*gain(at))
			}
			return slipping(random, 3, 0.2)
		})
		t.Run(name, func(t *testing.T) {
			expect(t, verdictOn(e, inPointsOnly(framing), rows), c.want)
			named := inPointsOnly(framing)
			named.Where = []Restriction{{Factor: "persona", Level: "p0"}}
			expect(t, verdictOn(e, named, rows), "replicated supported")
			if formula := e.defaultFormula(rows, nil); strings.Contains(formula, "(frame | persona)") != e.factor("persona").isSample() {
				t.Errorf("the formula is %s", formula)
			}
		})
	}
}

func TestASampledColumnOfTheItemsIsTheUnit(t *testing.T) {
	t.Parallel()
	stories := madeUpFactor("story", numbered("s", 4)...)
	stories.Column, stories.Sample = "story", new(true)
	e, random := rated(stories), rand.New(rand.NewPCG(6, 6))
	rows := e.madeUp("m", 40, 3, func(item int, at tabular.Others) func() float64 {
		switch {
		case at["story"] != stories.levels[item%4].Name:
			return nil
		case item%4 == 0:
			return always(2 + 4*gain(at))
		}
		return slipping(random, 3, 0.2)
	})
	row := verdictOn(e, inPointsOnly(framing), rows)
	if expect(t, row, "inconclusive wide-interval"); row.Text("unit") != "story" || row.Number("units") != 4 {
		t.Errorf("it rests on %v of the unit %s", row.Number("units"), row.Text("unit"))
	}
}

func TestAChoiceByPositionShowsNoEquivalence(t *testing.T) {
	t.Parallel()
	e, c := chosen(), withMargin(inPointsOnly(framing), 0.1)
	byPosition := e.madeUp("first", 20, 5, func(_ int, at tabular.Others) func() float64 {
		return always(float64(slices.Index([]string{listed, swapped}, at[orderFactor])))
	})
	byContent := e.madeUp("reader", 20, 5, func(item int, _ tabular.Others) func() float64 { return always(float64(item % 2)) })
	expect(t, verdictOn(e, c, byContent), "replicated supported")
	expect(t, verdictOn(e, c, slices.Concat(byContent, byPosition)), "inconclusive order-effect", "choices of first,")
}

func TestAModelThatContradictsThePooledVerdictIsNamed(t *testing.T) {
	t.Parallel()
	e, random := rated(), rand.New(rand.NewPCG(7, 7))
	moving := func(model string, by float64) []answer {
		return e.madeUp(model, 12, 5, func(_ int, at tabular.Others) func() float64 { return slipping(random, 3+by*gain(at), 0.2) })
	}
	c := inPointsOnly(framing)
	expect(t, verdictOn(e, c, slices.Concat(moving("ann", 3), moving("bob", -1))), "replicated supported", "contradicted in bob.")
	expect(t, verdictOn(e, c, slices.Concat(moving("ann", 1), moving("bob", -2))), "contradicted opposite", "holds in ann.")
}

// At a level of 5%, 150 studies have more than 14 firm verdicts once in 120 times.
func TestNullEffectsHoldTheirLevelOnFlipsAndUnderSelectiveFailures(t *testing.T) {
	t.Parallel()
	effect := kinds()[0]
	for _, s := range []scenario{{effect, shapes[3], noFailures}, {effect, shapes[1], selectiveFailures}} {
		firm := 0
		for number := range 150 {
			if d, _ := s.run(false, number); d.Reason == claims.Supported || d.Reason == claims.Opposite {
				firm++
			}
		}
		if firm > 14 {
			t.Errorf("%s, %s: %d of 150 verdicts are firm", s.shape.name, s.failures, firm)
		}
	}
}
