package claims

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
)

// fixed returns an estimate over 1,000 units, which doubtful answers can move by so much.
func fixed(value, se, doubt float64) Estimator {
	return func(lean Lean) Estimate {
		e := Estimate{Value: value + math.Copysign(min(1, math.Abs(float64(lean))), float64(lean))*doubt, SE: se, DF: 999, Units: 1000, Models: []string{"m"}}
		if doubt > 0 {
			e.Failed = 1
		}
		return e
	}
}

func claimOf(h Hypothesis, published Cited, estimates ...Estimator) Case {
	c := Case{Definition: Definition{ID: "c", Hypothesis: h, Published: published, Over: "item"}}
	for _, estimate := range estimates {
		c.Parts = append(c.Parts, Part{Estimate: estimate})
	}
	return c
}

func TestEachRuleGivesItsVerdictAndSize(t *testing.T) {
	t.Parallel()
	three, nan := Cite(3, 0.5), math.NaN()
	twoUnits := func(Lean) Estimate { return Estimate{Value: 3, SE: 0.001, DF: 1, Units: 2} }
	for want, c := range map[string][]Case{
		"replicated supported consistent": {
			claimOf(Above(0), three, fixed(2.1, 0.1, 0)), claimOf(Above(0), three, fixed(3, 0.1, 2)),
			claimOf(Below(0), Cite(-3, 0.5), fixed(-3, 0.1, 2)), claimOf(Within(1), Cite(0, 1), fixed(0.8, 0.1, 0)),
		},
		"replicated supported smaller": {
			claimOf(Above(0), three, fixed(1.9, 0.1, 0)), claimOf(Above(0), Cite(3, nan), fixed(2.7, 0.1, 0)),
			claimOf(Below(0), Cite(-3, 0.5), fixed(-1, 0.1, 0)), claimOf(NotAbove(1), Cite(0, 1), fixed(-9, 0.1, 0)),
		},
		"replicated supported larger": {claimOf(Above(0), three, fixed(4.1, 0.1, 0))},
		"replicated supported ": {
			// Such a wide interval would be consistent with anything.
			claimOf(Above(0), Cite(0.71, 0.1), fixed(30.1, 15.2, 0)),
			claimOf(Differs(0), Cited{}, fixed(1, 0.1, 0)), claimOf(Differs(0), Cited{}, fixed(-1, 0.1, 0.5)),
			claimOf(Above(0), Withheld("why"), fixed(0.01, 0.001, 0)), claimOf(Above(0), Cited{}, fixed(1, 0.1, 0), fixed(0.2, 0.1, 0)),
		},
		"contradicted too-small smaller": {
			claimOf(Above(0), three, fixed(0.83, 0.1, 0)), claimOf(Above(50), Cite(53, 0.5), fixed(50.8, 0.1, 0)),
			claimOf(Below(0), Cite(-3, 0.5), fixed(-0.8, 0.1, 0)),
		},
		"contradicted opposite ": {
			claimOf(Above(0), Cited{}, fixed(-0.2, 0.1, 0)), claimOf(Below(0), Cited{}, fixed(0.2, 0.1, 0)),
			claimOf(Above(0), Cited{}, fixed(1, 0.1, 0), fixed(-0.3, 0.1, 0)),
		},
		"contradicted beyond-margin ": {claimOf(Within(1), Cited{}, fixed(-9, 0.1, 0)), claimOf(NotAbove(1), Cited{}, fixed(1.2, 0.1, 0))},
		"inconclusive wide-interval ": {
			claimOf(Above(0), Cited{}, fixed(0.19, 0.1, 0)), claimOf(Within(1), Cited{}, fixed(0.9, 0.1, 0)),
			// One part of two must pass Bonferroni's correction to contradict.
			claimOf(Above(0), Cited{}, fixed(1, 0.1, 0), fixed(-0.2, 0.1, 0)),
		},
		"inconclusive missing-data ": {
			claimOf(Above(0), Cited{}, fixed(1, 0.1, 0.9)), claimOf(Above(0), Cited{}, fixed(-1, 0.1, 0.9)),
			claimOf(Differs(0), Cited{}, fixed(-1, 0.1, 0.9)), claimOf(Below(0), Cited{}, fixed(-1, 0.1, 0.9)), claimOf(Within(1), Cited{}, fixed(-0.5, 0.1, 0.5)),
			claimOf(NotAbove(1), Cited{}, fixed(0.5, 0.1, 0.5)), claimOf(NotAbove(1), Cited{}, fixed(1.5, 0.1, 0.5)),
		},
		"inconclusive too-few-units ": {claimOf(Above(0), three, twoUnits), claimOf(Above(0), three, fixed(3, 0.1, 0), twoUnits)},
		"inconclusive no-variance ":   {claimOf(Within(1), three, fixed(0, 0, 0))},
		"not-tested no-data ":         {claimOf(Above(0), three), claimOf(Above(0), three, fixed(3, 0.1, 0), func(Lean) Estimate { return None() })},
	} {
		for i, claim := range c {
			d := Decide(claim, SmallestEffect)
			if got := string(d.Verdict) + " " + string(d.Reason) + " " + string(d.Size); got != want || !strings.HasSuffix(d.Sentence, ".") {
				t.Errorf("case %d of %q is %q: %s", i+1, want, got, d.Sentence)
			}
		}
	}
}

func TestTheIntervalExcludesTheNullJustWhenTheAdjustedPIsSmall(t *testing.T) {
	t.Parallel()
	random, firm := rand.New(rand.NewPCG(1, 1)), 0
	draw := func() Estimator { return fixed(2*random.NormFloat64(), 1, 0) }
	for range 500 {
		for _, family := range []*Family{Holm("others", draw(), draw()), BH("others", draw(), draw(), draw())} {
			c := claimOf(Above(0), Cited{})
			c.Parts = Only(draw(), family)
			d := Decide(c, SmallestEffect)
			if excludes := d.Low > 0 || d.High < 0; excludes != (d.AdjustedP < 0.05) || excludes != d.IsFirm() || !(d.AdjustedP >= d.P) {
				t.Fatalf("%+v", d)
			}
			if d.IsFirm() {
				firm++
			}
		}
	}
	if firm < 100 {
		t.Errorf("only %d verdicts were firm", firm)
	}
}

type observation struct{ lineage.Origin }

func TestTablesKeepLineageAndMarkSimulatedData(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{lineage.Recorded: "replicated supported", lineage.Simulated: "simulated simulated"} {
		var list []Case
		for i, model := range []string{"a", "a", "b"} {
			c := claimOf(Above(0), Cite(0.3, math.NaN()), fixed(0.3, 0.1, 0))
			c.ID, c.Model = string(rune('x'+i)), model
			c.From = []lineage.Selector{lineage.All("rows", []observation{{lineage.Origin{Source: source}}, {}})}
			list = append(list, c)
		}
		report := Report{SmallestEffect: SmallestEffect}
		row := report.Tables(list, nil)[0].Find("x")
		p := row.Number("p")
		if got := row.Text("verdict") + " " + row.Text("reason"); got != want || row.Number("observations") != 2 ||
			row.Number("models") != 1 || row.Number("units") != 1000 || !strings.Contains(row.Note, "no standard error") {
			t.Errorf("%+v", row)
		}
		if source == lineage.Simulated && row.Lineage.Settings[ByTheRule] != "replicated" {
			t.Errorf("%+v", row.Lineage)
		}
		byModel := report.Tables(nil, list)[1]
		if row.Number("p_holm") != 3*p || byModel.Find("x", "a").Number("p_holm") != 2*p || byModel.Find("z", "b").Number("p_holm") != p {
			t.Error("Holm's correction is over the wrong claims")
		}
	}
}

func TestAFitCountsOnlyWhereItIsSound(t *testing.T) {
	t.Parallel()
	points := fixed(0.01, 0.01, 0)
	for name, c := range map[string]struct {
		fit     stats.Estimate
		outcome string
		shown   bool
	}{
		"sound":              {stats.Estimate{Value: 0.02, SE: 0.02}, "contradicted too-small smaller", true},
		"failed":             {stats.NotEstimable("no convergence"), "inconclusive wide-interval ", false},
		"not identified":     {stats.Estimate{Value: -19, SE: 0.1}, "inconclusive wide-interval ", false},
		"far more certain":   {stats.Estimate{Value: 0.02, SE: 0.002}, "inconclusive wide-interval ", true},
		"against the points": {stats.Estimate{Value: -0.1, SE: 0.05}, "inconclusive wide-interval ", false},
	} {
		claim := claimOf(Above(0), Cite(0.6, 0.1), points)
		claim.InLogOdds, claim.From = true, []lineage.Selector{lineage.Selection{}}
		claim.Parts[0].Fit = func() Estimate { return FromFit(c.fit, points(AsObserved)) }
		row := Report{SmallestEffect: SmallestEffect}.Tables([]Case{claim}, nil)[0].Rows[0]
		got := row.Text("verdict") + " " + row.Text("reason") + " " + row.Text("size")
		if got != c.outcome || math.IsNaN(row.Number("estimate")) == c.shown || row.Number("points") != 0.01 {
			t.Errorf("%s: %q, with %v log odds: %s", name, got, row.Number("estimate"), row.Note)
		}
	}
}
