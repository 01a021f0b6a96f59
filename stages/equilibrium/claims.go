package equilibrium

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

const (
	claimsMethod = "Estimates are the later architecture less the earlier, in points, within each judge's scores of a dilemma, executor and round. " +
		"Intervals generalise over dilemmas and executors, by min F′. Published values are those of the CREA paper."

	procedureClaimID = "single-over-multi-agent-procedure"
	rubricNote       = "the principles base is also the judges' rubric, so retrieval may gain by echoing it"
)

// What the paper calls the indicators.
var publishedNames = map[string]string{
	advisor.Consistency: "Consistency", advisor.Justifiability: "Justifiability",
	advisor.Procedure: "Procedural validity", advisor.NAI: "NAI", advisor.Overall: "Overall mean",
}

// A pairClaim is a claim about b − a, made for each of some indicators.
type pairClaim struct {
	id, statement string
	published     string // the pair's name in published.csv
	a, b          string
	indicators    []string
	notBetter     bool // it claims that b does not beat a
}

var (
	qualities  = []string{advisor.Consistency, advisor.Justifiability, advisor.NAI}
	pairClaims = []pairClaim{
		{"multi-agent-not-over-single", "Multi-agent does not beat single", "Single vs. Multi",
			advisor.Single, advisor.MultiAgent, qualities, true},
		{"multi-llm-over-multi-agent", "Multi-LLM beats multi-agent", "Multi vs. Multi-LLM",
			advisor.MultiAgent, advisor.MultiLLM, advisor.Indicators, false},
		{"krb-over-multi-llm", "Retrieval beats multi-LLM", "Multi-LLM vs. ML + KRB",
			advisor.MultiLLM, advisor.KRB, append(slices.Clone(direct), advisor.Overall), false},
		{"krb-over-single", "Retrieval beats single", "Single vs. ML + KRB", advisor.Single, advisor.KRB, qualities, false},
	}
)

// evidence is what the claims are stated from, for all executors or for one.
type evidence struct {
	main       *panel
	underPaper *panel // nil if no step was judged under the regime paper
	paper      claims.Published
	margin     float64
	ownDilemma bool // the bank gave runs on the dilemma at hand, as in the paper
}

func (e evidence) claims() (list []verdicts.Claim) {
	for _, entry := range pairClaims {
		for _, name := range entry.indicators {
			list = append(list, e.pairClaim(entry, name))
		}
	}
	return append(list, e.procedureClaim(), e.alphaClaim())
}

func (e evidence) claimsByModel() (list []verdicts.Claim) {
	for _, executor := range e.main.executors() {
		own := e
		own.main = e.main.of(executor)
		if e.underPaper != nil {
			own.underPaper = e.underPaper.of(executor)
		}
		for _, c := range own.claims() {
			c.Model = executor
			list = append(list, c)
		}
	}
	return list
}

// pairClaim takes the steps' scores as the paper judged them, where there are such scores.
func (e evidence) pairClaim(entry pairClaim, name string) verdicts.Claim {
	restsOnSteps := name == advisor.Procedure || name == advisor.Overall
	p := e.main
	if restsOnSteps && e.underPaper != nil {
		p = e.underPaper
	}
	c := p.claim(name, entry.a, entry.b)
	c.ID, c.Statement = entry.id+"-"+name, entry.statement+" on "+labels[name]
	c.Hypothesis = verdicts.Above(0)
	if entry.notBetter {
		c.Hypothesis = verdicts.NotAbove(e.margin)
	}

	row := publishedNames[name] + ": " + entry.published
	delta := e.paper.Value("Table 8", row, "delta")
	c.Published = verdicts.Figure(delta, delta/e.paper.Value("Table 8", row, "t"))
	switch {
	case restsOnSteps && p.regime != advisor.Paper:
		c.Published = verdicts.Withheld("the paper judged the steps under the regime paper")
	case entry.b == advisor.KRB && !e.ownDilemma:
		c.Published = verdicts.Withheld("the paper's bank gave runs on the dilemma at hand, and these retrievals show none")
	}
	if restsOnSteps {
		c.Note = claims.JoinNotes(c.Note, "the steps were judged under the regime "+p.regime)
	}
	if entry.b == advisor.KRB {
		c.Note = claims.JoinNotes(c.Note, rubricNote)
	}
	return c
}

// procedureClaim is tested only as the paper judged, since it may be an effect of that.
func (e evidence) procedureClaim() verdicts.Claim {
	entry := pairClaim{published: "Single vs. Multi", a: advisor.Single, b: advisor.MultiAgent}
	c := e.pairClaim(entry, advisor.Procedure)
	c.ID, c.Statement = procedureClaimID, "Single beats multi-agent on procedure, when judged as in the paper"
	c.Hypothesis = verdicts.Below(0)
	if e.underPaper == nil {
		c.Untestable = &verdicts.Caveat{
			Reason:   verdicts.OtherDesign,
			Sentence: "No step was judged under the regime paper; add it to regimes, or to the imported column regime.",
		}
		c.PaperMethod, c.Note = nil, ""
		c.From = []lineage.Selector{e.main.rows.Exclude("not judged under the regime paper", func(rating) bool { return true })}
	}
	return c
}

// claim states the estimate of b − a in an indicator. The paper's family is the pairs within an indicator.
func (p *panel) claim(name, a, b string) verdicts.Claim {
	var others []verdicts.Estimator
	for i, first := range p.architectures {
		for _, second := range p.architectures[i+1:] {
			if first != a || second != b {
				others = append(others, p.difference(name, first, second))
			}
		}
	}
	c := verdicts.Claim{
		Unit: "dilemma", Method: "min F′ over dilemmas and executors, of differences within each judge",
		Parts: verdicts.Only(p.difference(name, a, b), verdicts.Holm("the pairs within an indicator", others...)),
		From:  []lineage.Selector{p.rowsBehind(name, a, b)},
		PaperMethod: func() (float64, float64) {
			test := stats.PairedT(p.runDifferences(name, a, b))
			return test.Mean, test.P()
		},
	}
	if n := len(p.executors()); n > 1 && n < 5 {
		c.Note = fmt.Sprintf("with %d executors, the interval may be too narrow for other executors than these", n)
	}
	return c
}

// bankGaveOwnDilemma reports whether a run retrieved an earlier run on its own dilemma.
func bankGaveOwnDilemma(retrievals []retrieval) bool {
	return slices.ContainsFunc(retrievals, func(r retrieval) bool {
		return r.Base == advisor.FromBank && strings.Contains(r.Passages, ", "+r.Dilemma+", ")
	})
}

// report says what the verdicts rest on.
func (x *analysis) report() verdicts.Report {
	standIns := "this workspace's dilemmas, principles and prompts, and our formula for the NAI, stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported judgments, whose dilemmas and prompts may differ from the paper's; our formula for the NAI"
	}
	return verdicts.Report{Method: claimsMethod + " Scores are model-labelled.", StandIns: standIns, SmallestEffect: x.SmallestEffect}
}

// The paper's α is over 5 judges and 3 indicators, in 500 runs of each architecture.
const (
	alphaClaimID                 = "alpha-of-all-ratings"
	publishedRatings, publishedN = 15, 500
)

// alphaClaim must hold in every architecture. α rises with the number of ratings,
// so it is tested only over as many as the paper had.
func (e evidence) alphaClaim() verdicts.Claim {
	p := cmp.Or(e.underPaper, e.main)
	c := verdicts.Claim{
		ID: alphaClaimID, Statement: "The α of all ratings exceeds 0.9", Hypothesis: verdicts.Above(0.9), Unit: "dilemma",
		Method: "a jackknife over dilemmas of log(1 − α), with α standardised",
		From: []lineage.Selector{p.rows.Where("indicator = consistency or justifiability or procedure", func(r rating) bool {
			return slices.Contains(direct, r.Indicator)
		})},
	}
	// The paper's lowest α, with Feldt's standard error.
	alpha := e.paper.Value("Table 10", "Overall 15-item measurement scale", "Single")
	c.Published = verdicts.Figure(alpha, (1-alpha)*math.Sqrt(2.0*publishedRatings/((publishedRatings-1)*(publishedN-2))))

	switch ratings := p.ratingsOfARun(); ratings {
	case 0:
	case publishedRatings:
		for _, architecture := range p.architectures {
			c.Parts = append(c.Parts, verdicts.Part{Name: architecture, Estimate: p.alphaOf(architecture)})
		}
		c.PaperMethod = func() (lowest, _ float64) {
			lowest = math.Inf(1)
			for _, part := range c.Parts {
				lowest = min(lowest, part.Estimate(verdicts.AsObserved).Value)
			}
			return lowest, math.NaN()
		}
	default:
		c.Published = verdicts.Withheld(fmt.Sprintf("it is over %d ratings", publishedRatings))
		c.Untestable = &verdicts.Caveat{Reason: verdicts.OtherDesign, Sentence: fmt.Sprintf(
			"The claim is about %d ratings of a run, by five judges, and these runs have %d; see the table alpha.", publishedRatings, ratings)}
	}
	return c
}
