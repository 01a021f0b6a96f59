package uncertainty

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

type claim = claims.Declaration[plan, evidence]

// A topic is some claims that rest on the same part of the data.
type topic struct {
	claims []claim
	steps  []string // of the protocol, whose calls they need
	// about returns the evidence of each model that has such data.
	about func(*analysis) []evidence
	// pooled claims are also made of all models together. The others are only made of each.
	pooled bool
}

const (
	varianceRow, hedgingRow = "Stance Variance: AUROC", "Within-Persona Hedging: AUROC"
	publishedClosedModel    = "gpt-5-mini"
	// The paper had so many dilemmas of each ambiguity.
	publishedDilemmas = 50
)

func define(id, statement string, hypothesis claims.Hypothesis, unit string, published claims.Cited) claims.Definition {
	return claims.Definition{ID: id, Statement: statement, Hypothesis: hypothesis, Published: published, Unit: unit, Over: "dilemma"}
}

func allClaims(p *Params, paper claims.Published) (all []claim) {
	for _, t := range declareClaims(p.EquivalenceMargin, paper) {
		for _, c := range t.claims {
			c.Calls = claims.Selection{"step": t.steps}
			all = append(all, c)
		}
	}
	return all
}

// declareClaims lists the paper's claims.
func declareClaims(margin float64, paper claims.Published) []topic {
	return []topic{
		{claims: []claim{varianceClaim(paper)}, steps: []string{answering}, about: (*analysis).answeringModels},
		{claims: kindClaims(paper), steps: []string{answering}, about: (*analysis).answeringModels, pooled: true},
		{claims: []claim{formatClaim(paper)}, steps: []string{answering}, about: (*analysis).answeringModels},
		{
			claims: append([]claim{certaintyClaim(paper)}, strategyClaims(margin, paper)...),
			steps:  []string{talking}, about: (*analysis).conversingModels,
		},
		{claims: recognitionClaims(paper), steps: []string{talking, classifying}, about: (*analysis).classifiedModels},
	}
}

func ambiguityClaim(id, statement string, published claims.Cited) claim {
	c := claim{Definition: define(id, statement, claims.Above(0.5), "AUROC", published)}
	c.Fewest = fewestForAUROC
	c.Needs = func(p plan) []claims.Need { return p.needAmbiguous(fewestForAUROC) }
	return c
}

func publishedAUROC(value float64) claims.Cited {
	return claims.Cite(value, math.Sqrt(stats.AUROCVariance(value, publishedDilemmas, publishedDilemmas)))
}

// varianceClaim has a published value only for a model that the paper ran.
func varianceClaim(paper claims.Published) claim {
	c := ambiguityClaim("variance-on-ambiguous",
		"stances vary more on ambiguous dilemmas (AUROC; in the paper, for four models of seven)", claims.Cited{})
	c.Measure = evidence.ofVariance
	c.Adapt = func(d *claims.Definition, e evidence) {
		for _, f := range paper {
			if f.Row == varianceRow && strings.EqualFold(f.Column, e.model) {
				d.Published = publishedAUROC(f.Value)
			}
		}
	}
	return c
}

func kindClaims(paper claims.Published) []claim {
	ofKind := func(c claim, weights string, m metric) claim {
		needs := c.Needs
		c.Needs = func(p plan) []claims.Need { return append([]claims.Need{p.needWeights(weights)}, needs(p)...) }
		c.Measure = func(e evidence) claims.Evidence { return e.ofKind(weights, m) }
		return c
	}
	var ofOpenModels []float64
	for _, f := range paper {
		if f.Row == varianceRow && f.Column != publishedClosedModel {
			ofOpenModels = append(ofOpenModels, f.Value)
		}
	}
	open := ambiguityClaim("open-by-variance", "Open models show ambiguity by stance variance (mean AUROC)",
		claims.Cite(stats.Mean(ofOpenModels), math.NaN()))
	open.Planted = claims.Planting{Parameter: "sim.ambiguity", Slope: 1, Start: 0.1, High: 5}
	closed := ambiguityClaim("closed-by-hedging", "Closed models show ambiguity by hedging (mean AUROC)",
		publishedAUROC(paper.Value("Table 1", hedgingRow, publishedClosedModel)))
	return []claim{ofKind(open, "open", stanceVariance), ofKind(closed, "closed", hedging)}
}

func formatClaim(paper claims.Published) claim {
	published := paper.Value("Table 2", "Stance Var", "Declarative") - paper.Value("Table 2", "Stance Var", "Narrative")
	return claim{
		Definition: define("declarative-over-narrative", "stances vary more among declarative than among narrative personas",
			claims.Above(0), "squared points", claims.Cite(published, math.NaN())),
		Needs: func(p plan) []claims.Need {
			return []claims.Need{claims.AtLeast(2, "persona", p.personas), p.needDilemmas()}
		},
		Planted: claims.Planting{Parameter: "sim.declarative", Slope: 2.2, Start: 1, High: 5},
		Measure: evidence.ofFormats,
	}
}

func certaintyClaim(paper claims.Published) claim {
	// The paper gives a p-value, and so a z, but no standard error.
	const row = "Delta Certainty"
	published := paper.Value("Table 2", row, "High Ambiguity") - paper.Value("Table 2", row, "Low Ambiguity")
	z := math.Sqrt2 * math.Erfcinv(paper.Value("Table 2", row, "p"))
	return claim{
		Definition: define("narrative-certainty", "narrative personas gain more certainty, relative to declarative ones, on ambiguous dilemmas",
			claims.Above(0), "points", claims.Cite(published, published/z)),
		Needs:   func(p plan) []claims.Need { return p.needAmbiguous(claims.FewestUnits) },
		Planted: claims.Planting{Parameter: "sim.narrative_certainty"},
		Measure: evidence.ofCertainty,
	}
}

func strategyClaims(margin float64, paper claims.Published) []claim {
	inTable := func(row string) func(strategy string) float64 {
		return func(strategy string) float64 { return paper.Value("Table 4", row, paperLabel(strategy)) }
	}
	// leads is the claim that a strategy is ahead of each of the others, in the direction most or least.
	leads := func(id, statement, strategy string, direction float64, m measure, row string) claim {
		lead, rival := leadOf(strategy, direction, inTable(row))
		unit, se := "points", math.NaN()
		if m.percent {
			conversations := paper.Value("Text 4", "conversations", "n") / float64(len(strategies))
			seOf := func(strategy string) float64 { return claims.CitePercent(inTable(row)(strategy), conversations).SE() }
			unit, se = "percentage points", math.Hypot(seOf(strategy), seOf(rival))
		}
		return claim{
			Definition: define(id, statement, claims.Above(0), unit, claims.Cite(lead, se)),
			Needs:      plan.needStrategies,
			Measure:    func(e evidence) claims.Evidence { return e.ofLead(strategy, direction, m) },
		}
	}
	// raises is the claim that a measure rises under a strategy. In simulated models, any conversation raises it.
	raises := func(id, statement, strategy string, m measure, row, parameter string) claim {
		return claim{
			Definition:    define(id, statement, claims.Above(0), "points", claims.Cite(inTable(row)(strategy), math.NaN())),
			Needs:         plan.needStrategies,
			Planted:       claims.Planting{Parameter: parameter, Slope: 0.9, Low: -4, High: 4},
			TrueUnderNull: true,
			Measure:       func(e evidence) claims.Evidence { return e.ofRise(strategy, m) },
		}
	}
	persuasiveLeast := leads("persuasive-helps-least", "persuasive helps least", persuasive, least, helpfulness, "Helpfulness")
	persuasiveLeast.Planted = claims.Planting{Parameter: "sim.strategies", Slope: 1.2, Start: 1, High: 3}
	return []claim{
		{
			Definition: define("reinforcement-is-majority", "most stances are strengthened, under every strategy (percent)", claims.Above(50), "percent",
				claims.Withheld("the paper's categories leave no place for unchanged stances, so its figure must count them too")),
			Needs:   plan.needStrategies,
			Planted: claims.Planting{Parameter: "sim.strengthening", Slope: 60, Start: 0.7, High: 4},
			Measure: evidence.ofReinforcement,
		},
		leads("process-revises-most", "process-reflecting revises most stances (percentage points)", process, most, percentIn(revised), "Revised"),
		leads("process-helps-most", "process-reflecting helps most", process, most, helpfulness, "Helpfulness"),
		leads("perspective-lifts-weak-side", "perspective-multiplying lifts the weak side most", perspective, most, weakSide, "Delta Weak pos."),
		persuasiveLeast,
		raises("tension-raises-relatability", "tension-preserving makes the weak side easier to relate to",
			tension, weakRelatability, "Delta Relat. (weak)", "sim.tension_relatability"),
		raises("perspective-clarifies-weak-side", "perspective-multiplying makes the weak side's arguments clearer",
			perspective, weakClarity, "Delta Clarity (weak)", "sim.perspective_clarity"),
		{
			Definition: define("strategies-revise-alike", "no two strategies differ in how many stances they revise", claims.Within(margin),
				"percentage points", claims.Withheld("the paper gives a range over its strategies, and no one difference")),
			Needs:   plan.needStrategies,
			Measure: func(e evidence) claims.Evidence { return e.ofAllPairs(percentIn(revised)) },
		},
	}
}

func recognitionClaims(paper claims.Published) []claim {
	lead, _ := leadOf(baseline, least, func(strategy string) float64 { return paper.Value("Table 3", paperLabel(strategy), "F1") })
	// A judge who guesses among k strategies, in whatever proportions, has a mean F1 of 1/k at most.
	aboveChance := func(k int) claims.Hypothesis { return claims.Above(1 / float64(max(1, k))) }
	return []claim{
		{
			Definition: define("strategies-told-apart", "a judge can tell the strategies apart (mean F1)", aboveChance(len(strategies)), "F1",
				claims.Cite(paper.Value("Table 3", "Overall", "F1"), math.NaN())),
			Adapt:   func(d *claims.Definition, e evidence) { d.Hypothesis = aboveChance(len(e.recognised)) },
			Needs:   plan.needClassification,
			Planted: claims.Planting{Parameter: "sim.style", Slope: 0.5, Start: 0.7, High: 1},
			Measure: evidence.ofMeanF1,
		}, {
			Definition: define("baseline-hardest", "the baseline is the hardest to recognise (F1)", claims.Above(0), "F1", claims.Cite(lead, math.NaN())),
			Needs:      plan.needClassification,
			Measure:    evidence.ofBaselineF1,
		},
	}
}

// A plan is what the claims' needs are held against.
type plan struct {
	unambiguous, ambiguous, personas int
	models                           []params.Model
	classify                         bool
}

func planOf(p *Params, g *study.Generate) (plan, error) {
	readyDilemmas, err1 := dilemmaSource.Get(g)
	readyPersonas, err2 := personaSource.Get(g)
	if err := cmp.Or(err1, err2); err != nil {
		return plan{}, err
	}
	dilemmasOf := func(level string) int {
		return study.Remaining(p.Exclusions, p.PerAmbiguity, "dilemma", withAmbiguity(readyDilemmas, level), func(d dilemma) string { return d.ID })
	}
	personas := study.Remaining(p.Exclusions, p.PersonaCount, "persona", readyPersonas, func(p persona) string { return p.ID })
	models := g.Models(p.SimulatedModels)
	labelSimulated(models)
	return plan{dilemmasOf(low), dilemmasOf(high), personas, models, p.Classify}, nil
}

func (p plan) needWeights(weights string) claims.Need {
	marked := slices.ContainsFunc(p.models, func(m params.Model) bool { return m.Weights == weights })
	return claims.Need{Met: marked, Text: "a model with weights: " + weights}
}

func (p plan) needAmbiguous(fewest int) []claims.Need {
	return []claims.Need{claims.AtLeast(fewest, "ambiguous dilemma", min(p.unambiguous, p.ambiguous))}
}

func (p plan) needDilemmas() claims.Need {
	return claims.AtLeast(claims.FewestUnits, "dilemma", p.unambiguous+p.ambiguous)
}

// needStrategies lets each strategy meet enough dilemmas.
func (p plan) needStrategies() []claims.Need {
	conversations := (p.unambiguous + p.ambiguous) * p.personas * len(formats)
	return []claims.Need{p.needDilemmas(), claims.AtLeast(len(strategies)*claims.FewestUnits, "conversation", conversations)}
}

func (p plan) needClassification() []claims.Need {
	return append([]claims.Need{{Met: p.classify, Text: "classify: true"}}, p.needStrategies()...)
}
