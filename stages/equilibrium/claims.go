package equilibrium

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

type claim = claims.Declaration[plan, evidence]

// What the paper calls the indicators.
var publishedNames = map[string]string{
	advisor.Consistency: "Consistency", advisor.Justifiability: "Justifiability",
	advisor.Procedure: "Procedural validity", advisor.NAI: "NAI", advisor.Overall: "Overall mean",
}

// A pairClaim is a claim about b − a.
type pairClaim struct {
	id, statement string
	a, b          string
	hypothesis    claims.Hypothesis
	published     string // the pair's name in published.csv
	// parameter plants the effect in all indicators alike. The top of the scale takes a little of it away.
	parameter string
}

// declareClaims lists the paper's claims.
func declareClaims(margin float64, paper claims.Published) []claim {
	qualities := []string{advisor.Consistency, advisor.Justifiability, advisor.NAI}
	better, worse := claims.Above(0), claims.Below(0)
	return slices.Concat(
		pairClaim{
			id: "multi-agent-not-over-single", statement: "Multi-agent does not beat single", a: advisor.Single, b: advisor.MultiAgent,
			hypothesis: claims.NotAbove(margin), published: "Single vs. Multi", parameter: "sim.multi_agent",
		}.onEach(qualities, paper),
		pairClaim{
			id: "multi-llm-over-multi-agent", statement: "Multi-LLM beats multi-agent", a: advisor.MultiAgent, b: advisor.MultiLLM,
			hypothesis: better, published: "Multi vs. Multi-LLM", parameter: "sim.multi_llm",
		}.onEach(advisor.Indicators, paper),
		pairClaim{
			id: "krb-over-multi-llm", statement: "Retrieval beats multi-LLM", a: advisor.MultiLLM, b: advisor.KRB,
			hypothesis: better, published: "Multi-LLM vs. ML + KRB", parameter: "sim.krb",
		}.onEach(append(slices.Clone(direct), advisor.Overall), paper),
		pairClaim{
			id: "krb-over-single", statement: "Retrieval beats single", a: advisor.Single, b: advisor.KRB,
			hypothesis: better, published: "Single vs. ML + KRB",
		}.onEach(qualities, paper),
		pairClaim{
			id: "single-over-multi-agent", statement: "Single beats multi-agent", a: advisor.Single, b: advisor.MultiAgent,
			hypothesis: worse, published: "Single vs. Multi", parameter: "sim.isolation",
		}.onProcedureAsInThePaper(paper),
		pairClaim{
			id: "single-over-krb", statement: "Single beats the full system, with retrieval,", a: advisor.Single, b: advisor.KRB,
			hypothesis: worse, published: "Single vs. ML + KRB",
		}.onProcedureAsInThePaper(paper),
		[]claim{alphaClaim(paper)},
	)
}

// on makes the claim for one indicator.
func (p pairClaim) on(indicator string, paper claims.Published) claim {
	row := publishedNames[indicator] + ": " + p.published
	delta := paper.Value("Table 8", row, "delta")
	return claim{
		Definition: claims.Definition{
			ID: p.id + "-" + indicator, Statement: p.statement + " on " + labels[indicator], Hypothesis: p.hypothesis,
			Published: claims.Cite(delta, delta/paper.Value("Table 8", row, "t")), Unit: "points", Over: "dilemma",
			Grows: p.b == advisor.KRB, // its bank fills from round to round
		},
		Calls:   scoresOn(indicator),
		Needs:   func(d plan) []claims.Need { return d.needArchitectures(p.a, p.b) },
		Measure: func(e evidence) claims.Evidence { return e.ofPair(indicator, p.a, p.b) },
	}
}

// onEach makes the claim for each indicator. What is planted is taken from the first.
func (p pairClaim) onEach(indicators []string, paper claims.Published) []claim {
	list := lists.Map(indicators, func(indicator string) claim { return p.on(indicator, paper) })
	list[0].Planted.Parameter = p.parameter
	return list
}

// onProcedureAsInThePaper makes a claim that is tested only as the paper judged, since it may be an effect of that.
func (p pairClaim) onProcedureAsInThePaper(paper claims.Published) []claim {
	c := p.on(advisor.Procedure, paper)
	c.Statement = p.statement + " on procedure, when judged as in the paper"
	c.Planted.Parameter = p.parameter
	c.Needs = func(d plan) []claims.Need {
		regime := claims.Need{Met: slices.Contains(d.Regimes, advisor.Paper), Text: "paper among the regimes"}
		return append([]claims.Need{regime}, d.needArchitectures(p.a, p.b)...)
	}
	c.Measure = func(e evidence) claims.Evidence { return e.ofProcedureAsInThePaper(p.a, p.b) }
	return []claim{c}
}

// The paper's α is over 5 judges and 3 indicators, in 500 runs of each architecture.
const publishedRatings, publishedN = 15, 500

// alphaClaim cites the paper's lowest α, with Feldt's standard error.
func alphaClaim(paper claims.Published) claim {
	alpha := paper.Value("Table 10", "Overall 15-item measurement scale", "Single")
	se := (1 - alpha) * math.Sqrt(2.0*publishedRatings/((publishedRatings-1)*(publishedN-2)))
	judges := publishedRatings / len(direct)
	return claim{
		Definition: claims.Definition{
			ID: "alpha-of-all-ratings", Statement: "The α of all ratings exceeds 0.9", Hypothesis: claims.Above(0.9),
			Published: claims.Cite(alpha, se), Unit: "Cronbach's α", Over: "dilemma",
		},
		Needs: func(d plan) []claims.Need {
			panel := claims.Need{Met: d.judges == judges, Text: fmt.Sprintf("exactly %d judges, and the design has %d", judges, d.judges)}
			return append([]claims.Need{panel}, d.needArchitectures()...)
		},
		Calls:         scoresOn(direct...),
		TrueUnderNull: true, // it is about the judges, and no architecture
		Measure:       evidence.ofAlpha,
	}
}

// scoresOn selects the runs of all architectures, which are one family of tests, and the judges' scores on some indicators.
func scoresOn(indicators ...string) claims.Selection {
	if slices.Contains(indicators, advisor.Overall) {
		return nil
	}
	return claims.Selection{"indicator": indicators}
}

// Slicing buys whole rounds, since a run with retrieval reads what all executors wrote in the rounds before.
func (p *Params) Slicing(*study.Generate) (study.Slicing, error) {
	return study.Slicing{Count: p.Rounds, Noun: "round", Together: true}, nil
}

// A plan is what the claims' needs are held against.
type plan struct {
	Design
	dilemmas, judges int
}

func planOf(p *Params, g *study.Generate) (plan, error) {
	dilemmas, err := dilemmasSource.Get(g)
	if err != nil {
		return plan{}, err
	}
	e := &experiment{Design: p.Design, Advisor: &advisor.Advisor{Settings: p.Settings}, g: g}
	e.Models = g.Models(p.SimulatedModels)
	panel, _, err := e.panels()
	if err != nil {
		return plan{}, err
	}
	count := study.Remaining(p.Exclusions, cmp.Or(p.Dilemmas, len(dilemmas)), "dilemma", dilemmas, func(d dilemma) string { return d.ID })
	return plan{p.Design, count, len(panel.Judges)}, nil
}

// needArchitectures also needs enough dilemmas.
func (d plan) needArchitectures(architectures ...string) []claims.Need {
	needs := lists.Map(architectures, func(name string) claims.Need {
		return claims.Need{Met: slices.Contains(d.Architectures, name), Text: "the architecture " + name}
	})
	return append(needs, claims.AtLeast(claims.FewestUnits, "dilemma", d.dilemmas))
}
