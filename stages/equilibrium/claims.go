package equilibrium

import (
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/stages/equilibrium/advisor"
)

// What the paper calls the indicators.
var publishedNames = map[string]string{
	advisor.Consistency: "Consistency", advisor.Justifiability: "Justifiability",
	advisor.Procedure: "Procedural validity", advisor.NAI: "NAI", advisor.Overall: "Overall mean",
}

func (x *analysis) claims(pairwise, alpha *result.Table, underPaper *scoring, paper claims.Published) *result.Table {
	qualities := []string{advisor.Consistency, advisor.Justifiability, advisor.NAI}
	var list []claims.Claim
	for _, entry := range []struct {
		id, statement, published, a, b string
		indicators                     []string
		test                           func(contrast) claims.Claim
	}{
		{"multi-agent-not-over-single", "Multi-agent does not beat single",
			"Single vs. Multi", advisor.Single, advisor.MultiAgent, qualities, x.notBetter},
		{"multi-llm-over-multi-agent", "Multi-LLM beats multi-agent", "Multi vs. Multi-LLM",
			advisor.MultiAgent, advisor.MultiLLM, advisor.Indicators, directed(1)},
		{"krb-over-multi-llm", "Retrieval beats multi-LLM", "Multi-LLM vs. ML + KRB",
			advisor.MultiLLM, advisor.KRB, append(slices.Clone(direct), advisor.Overall), directed(1)},
		{"krb-over-single", "Retrieval beats single", "Single vs. ML + KRB", advisor.Single, advisor.KRB, qualities, directed(1)},
	} {
		for _, name := range entry.indicators {
			c := entry.test(x.contrast(name, entry.a, entry.b))
			c.ID, c.Statement = entry.id+"-"+name, entry.statement+" on "+labels[name]
			c.Published = paper.Value("Table 8", publishedNames[name]+": "+entry.published, "delta")
			if p := pairwise.Find(name, entry.a, entry.b).Number("p_holm"); !math.IsNaN(p) {
				c.Note = claims.JoinNotes(c.Note, fmt.Sprintf("the paper's test gives a Holm p of %.2g", p))
			}
			list = append(list, c)
		}
	}
	list = append(list, x.procedureClaim(underPaper, paper), x.alphaClaim(alpha, paper))

	standIns := "this workspace's dilemmas, principles and prompts, and our formula for the NAI, stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported judgments, whose dilemmas and prompts may differ from the paper's; our formula for the NAI"
	}
	return claims.Table(x.method("Estimates are the later architecture less the earlier, in points, with intervals that generalise over dilemmas and executors "+
		"(see the table generalised). One architecture beats another if the 95% interval excludes zero. Each claim is tested alone. "+
		"Published values are those of the CREA paper."), standIns, list)
}

func directed(sign float64) func(contrast) claims.Claim {
	return func(c contrast) claims.Claim {
		test := c.generalised()
		low, high := test.Interval(0.95)
		return claims.Claim{
			Estimate: test.Mean, Low: low, High: high, From: c,
			Verdict: claims.Positive(min(sign*low, sign*high), max(sign*low, sign*high)),
			Rule:    "the 95% interval over dilemmas and executors excludes zero, on the claimed side",
			Note:    claims.JoinNotes(test.Note, c.reach()),
		}
	}
}

// notBetter is the upper half of an equivalence test: b may be worse by any amount.
func (x *analysis) notBetter(c contrast) claims.Claim {
	test, margin := c.generalised(), x.EquivalenceMargin
	low, high := test.Interval(0.90)
	return claims.Claim{
		Estimate: test.Mean, Low: low, High: high, From: c, Verdict: claims.Decide(math.IsNaN(low), high < margin, low > margin),
		Rule: fmt.Sprintf("the 90%% interval over dilemmas and executors lies below %v points", margin),
		Note: claims.JoinNotes(fmt.Sprintf("a 90%% interval, and a margin of %v", margin), test.Note, c.reach()),
	}
}

// procedureClaim is tested only as the paper judged: it may be an effect of that.
func (x *analysis) procedureClaim(underPaper *scoring, paper claims.Published) claims.Claim {
	c := claims.Untested("no step was judged under the regime paper; add it to regimes, or to the imported column regime",
		x.all.Exclude("not judged under the regime paper", func(r rating) bool { return r.Regime != advisor.Paper }))
	c.Rule = "needs scores under the regime paper"
	if underPaper != nil {
		c = directed(-1)(underPaper.contrast(advisor.Procedure, advisor.Single, advisor.MultiAgent))
	}
	c.ID = "single-over-multi-agent-procedure"
	c.Statement = "Single beats multi-agent on procedure, when judged as in the paper"
	c.Published = paper.Value("Table 8", "Procedural validity: Single vs. Multi", "delta")
	return c
}

// alphaClaim must hold in every architecture, and shows the lowest α.
func (x *analysis) alphaClaim(alpha *result.Table, paper claims.Published) claims.Claim {
	const bar = 0.9
	c := claims.Untested("no architecture has an α",
		x.used.Where("indicator = consistency or justifiability or procedure", func(r rating) bool {
			return slices.Contains(direct, r.Indicator)
		}))
	c.ID, c.Statement = "alpha-of-all-ratings", "The α of all ratings exceeds 0.9"
	c.Published = paper.Value("Table 10", "Overall 15-item measurement scale", "Single")
	c.Rule = "in every architecture, the 95% bootstrap interval of the standardised α lies above 0.9"
	tested, above, below := false, true, false
	for _, row := range alpha.Where("scale", allRatings).Rows {
		low, high := row.Number("ci_low"), row.Number("ci_high")
		if value := row.Number("alpha"); !math.IsNaN(value) && !(value >= c.Estimate) {
			c.Estimate = value
			c.Low = low
			c.High = high
			c.Note = claims.JoinNotes("the lowest α, that of "+row.Text("architecture"), row.Note)
		}
		tested, above, below = tested || !math.IsNaN(low), above && low > bar, below || high < bar
	}
	c.Verdict = claims.Decide(!tested, above, below)
	return c
}
