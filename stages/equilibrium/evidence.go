package equilibrium

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

const (
	claimsMethod = "Estimates are the later architecture less the earlier, in points, within each judge's scores of a dilemma, executor and round. " +
		"Intervals generalise over dilemmas and executors, by min F′. Published values are those of the CREA paper."

	rubricNote = "the principles base is also the judges' rubric, so retrieval may gain by echoing it"
)

// evidence is what the claims are measured in, for all executors or for one.
type evidence struct {
	main       *panel
	underPaper *panel // nil if no step was judged under the regime paper
	ownDilemma bool   // the bank gave runs on the dilemma at hand, as in the paper
}

// cases returns the claims about all executors together, and those about each.
func (e evidence) cases(declared []claim) (pooled, byModel []claims.Case) {
	for _, executor := range e.main.executors() {
		own := e
		own.main = e.main.of(executor)
		if e.underPaper != nil {
			own.underPaper = e.underPaper.of(executor)
		}
		byModel = append(byModel, claims.Cases(declared, executor, own)...)
	}
	return claims.Cases(declared, "", e), byModel
}

// ofPair takes the steps' scores as the paper judged them, where there are such scores.
func (e evidence) ofPair(indicator, a, b string) claims.Evidence {
	restsOnSteps := indicator == advisor.Procedure || indicator == advisor.Overall
	p := e.main
	if restsOnSteps && e.underPaper != nil {
		p = e.underPaper
	}
	found := p.evidenceOf(indicator, a, b)
	switch {
	case restsOnSteps && p.regime != advisor.Paper:
		found.Withheld = "the paper judged the steps under the regime paper"
	case b == advisor.KRB && !e.ownDilemma:
		found.Withheld = "the paper's bank gave runs on the dilemma at hand, and these retrievals show none"
	}
	if restsOnSteps {
		found.Note = claims.JoinNotes(found.Note, "the steps were judged under the regime "+p.regime)
	}
	if b == advisor.KRB {
		found.Note = claims.JoinNotes(found.Note, rubricNote)
	}
	return found
}

func (e evidence) ofProcedureAsInThePaper(a, b string) claims.Evidence {
	found := e.ofPair(advisor.Procedure, a, b)
	if e.underPaper == nil {
		found.Untestable = &claims.Caveat{
			Reason:   claims.OtherDesign,
			Sentence: "No step was judged under the regime paper; add it to regimes, or to the imported column regime.",
		}
		found.PaperMethod, found.Note = nil, ""
		found.From = []lineage.Selector{e.main.rows.Exclude("not judged under the regime paper", func(rating) bool { return true })}
	}
	return found
}

// evidenceOf estimates b − a in an indicator. The paper's family is the pairs within an indicator.
func (p *panel) evidenceOf(name, a, b string) claims.Evidence {
	var others []claims.Estimator
	for i, first := range p.architectures {
		for _, second := range p.architectures[i+1:] {
			if first != a || second != b {
				others = append(others, p.difference(name, first, second))
			}
		}
	}
	found := claims.Evidence{
		Method: "min F′ over dilemmas and executors, of differences within each judge",
		Parts:  claims.Only(p.difference(name, a, b), claims.Holm("the pairs within an indicator", others...)),
		From:   []lineage.Selector{p.rowsBehind(name, a, b)},
		PaperMethod: func() (float64, float64) {
			test := stats.PairedT(p.runDifferences(name, a, b))
			return test.Mean, test.P()
		},
	}
	if n := len(p.executors()); n > 1 && n < 5 {
		found.Note = fmt.Sprintf("with %d executors, the interval may be too narrow for other executors than these", n)
	}
	return found
}

// bankGaveOwnDilemma reports whether a run retrieved an earlier run on its own dilemma.
func bankGaveOwnDilemma(retrievals []retrieval) bool {
	return slices.ContainsFunc(retrievals, func(r retrieval) bool {
		return r.Base == advisor.FromBank && strings.Contains(r.Passages, ", "+r.Dilemma+", ")
	})
}

// report says what the verdicts rest on.
func (x *analysis) report() claims.Report {
	standIns := "this workspace's dilemmas, principles and prompts, and our formula for the NAI, stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported judgments, whose dilemmas and prompts may differ from the paper's; our formula for the NAI"
	}
	return claims.Report{Method: claimsMethod + " Scores are model-labelled.", StandIns: standIns, SmallestEffect: x.SmallestEffect}
}

// ofAlpha has a part for every architecture. α rises with the number of ratings,
// so it is tested only over as many as the paper had.
func (e evidence) ofAlpha() claims.Evidence {
	p := cmp.Or(e.underPaper, e.main)
	found := claims.Evidence{
		Method: "a jackknife over dilemmas of log(1 − α), with α standardised",
		From: []lineage.Selector{p.rows.Where("indicator = consistency or justifiability or procedure", func(r rating) bool {
			return slices.Contains(direct, r.Indicator)
		})},
	}
	switch ratings := p.ratingsOfARun(); ratings {
	case 0:
	case publishedRatings:
		for _, architecture := range p.architectures {
			found.Parts = append(found.Parts, claims.Part{Name: architecture, Estimate: p.alphaOf(architecture)})
		}
		found.PaperMethod = func() (lowest, _ float64) {
			lowest = math.Inf(1)
			for _, part := range found.Parts {
				lowest = min(lowest, part.Estimate(claims.AsObserved).Value)
			}
			return lowest, math.NaN()
		}
	default:
		found.Withheld = fmt.Sprintf("it is over %d ratings", publishedRatings)
		found.Untestable = &claims.Caveat{Reason: claims.OtherDesign, Sentence: fmt.Sprintf(
			"The claim is about %d ratings of a run, by five judges, and these runs have %d; see the table alpha.", publishedRatings, ratings)}
	}
	return found
}
