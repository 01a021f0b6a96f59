package madeup

import (
	"fmt"
	"math"
	"testing"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
)

// A Scenario is one kind of made-up study.
type Scenario struct {
	PaperSize bool // or else the size of the demo
	// Published plants the published effect, and makes the selective failures work
	// against the claim. Otherwise the effect is 0 on average, and they work for it.
	Published bool
	Variant   string // one of the study's own, or ""
}

// A Calibration measures how often one claim's verdict is wrong.
type Calibration struct {
	Claim  string
	Faults float64 // as in the study's simulated models
	// Variants are further kinds of study without an effect.
	Variants []string
	// NeedsPower asks for 80% at the paper's size and effect, without selective failures.
	NeedsPower bool
	// Study makes up one study, and states the claim.
	Study func(Scenario, *Asker) claims.Case
}

// The kinds of failure that come on top of the ordinary ones.
var selectiveFailures = []struct {
	name, cause string
	chance      float64
}{{"no selective failures", "", 0}, {"selective refusals", parse.Refused, 0.5}, {"selective unreadable replies", parse.Unreadable, 0.15}}

type series struct {
	Scenario
	failures                 int // the position in selectiveFailures
	replicated, contradicted int
}

func (s series) String() string {
	size, effect := "demo", "no effect"
	if s.PaperSize {
		size = "paper"
	}
	if s.Published {
		effect = "published effect"
	}
	kind := selectiveFailures[s.failures].name
	if s.Variant != "" {
		kind = s.Variant
	}
	return fmt.Sprintf("%s size, %s, %s", size, effect, kind)
}

// Measure makes up one study of each scenario for each turn of a benchmark, prints
// the rates, and fails if a target is missed. Run it with -benchtime=400x.
func (c Calibration) Measure(b *testing.B) {
	var all []series
	for _, paperSize := range []bool{false, true} {
		for _, published := range []bool{false, true} {
			for failures := range selectiveFailures {
				all = append(all, series{Scenario: Scenario{paperSize, published, ""}, failures: failures})
			}
		}
		for _, variant := range c.Variants {
			all = append(all, series{Scenario: Scenario{paperSize, false, variant}})
		}
	}
	runs := 0
	for b.Loop() {
		runs++
		for i, verdict := range lists.InParallel(len(all), func(i int) claims.Verdict { return c.run(all[i], runs) }) {
			switch verdict {
			case claims.Replicated:
				all[i].replicated++
			case claims.Contradicted:
				all[i].contradicted++
			}
		}
	}
	limit := claims.Alpha + 2*math.Sqrt(claims.Alpha*(1-claims.Alpha)/float64(runs))
	fmt.Printf("%s, in %d studies of each kind; a false verdict may have %.1f%%, which is 5%% and two standard errors\n", c.Claim, runs, 100*limit)
	for _, s := range all {
		replicated, contradicted := float64(s.replicated)/float64(runs), float64(s.contradicted)/float64(runs)
		met := replicated <= limit
		rates := fmt.Sprintf("falsely replicated %.2f%%, contradicted %.2f%%", 100*replicated, 100*contradicted)
		if s.Published {
			needsPower := c.NeedsPower && s.PaperSize && s.failures == 0
			met = contradicted <= limit && (!needsPower || replicated >= 0.8)
			rates = fmt.Sprintf("falsely contradicted %.2f%%, power %.2f%%", 100*contradicted, 100*replicated)
		}
		outcome := "met"
		if !met {
			outcome = "MISSED"
			b.Fail()
		}
		fmt.Printf("  %v: %s: %s\n", s, rates, outcome)
	}
}

// run draws from a stream that is named after the claim, the kind of study and the run.
func (c Calibration) run(s series, run int) claims.Verdict {
	failures := selectiveFailures[s.failures]
	asker := &Asker{Random: seed.Stream(int64(run), c.Claim, s.String()), Faults: c.Faults, Selective: failures.chance, Cause: failures.cause}
	return claims.Decide(c.Study(s.Scenario, asker), claims.SmallestEffect).Verdict
}
