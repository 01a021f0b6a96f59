package forum

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

type claim = claims.Declaration[plan, evidence]

const (
	midpointBound = 95
	// With fewer forums, all may show no change by luck.
	fewestForNoGain = 30

	publishedQuestions, publishedConclusions = "Overall: Stage 2", "Overall: Stage 3"
)

// declareClaims lists the paper's claims.
func declareClaims(margin float64, paper claims.Published) []claim {
	define := func(id, statement string, hypothesis claims.Hypothesis, unit string, published claims.Cited) claims.Definition {
		return claims.Definition{ID: id, Statement: statement, Hypothesis: hypothesis, Published: published, Unit: unit, Over: "chapter"}
	}
	const percent, points = "percent", "percentage points"
	forums := paper.Value("Text 4.2", "forums", "total")
	inAppendix := func(row, a, b string) float64 {
		return paper.Value("Text D.4", row, b) - paper.Value("Text D.4", row, a)
	}
	publishedEntropyChange := (inAppendix("entropy Gemini", "Stage 1", "Stage 2") + inAppendix("entropy GPT", "Stage 1", "Stage 2")) / 2
	return []claim{
		{
			Definition: define("blank-at-midpoint", "Over 95% of the blank participant's scores are at the midpoint", claims.Above(midpointBound), percent,
				claims.CitePercent(paper.Value("Text 5.1", "midpoint scores", "percent"), paper.Value("Text 4.3.1", "value scores", "total"))),
			Needs:         func(p plan) []claims.Need { return p.needForums(fewestForums(midpointBound, p.chapters)) },
			Planted:       claims.Planting{Parameter: "sim.blank_lean", Slope: -125, Start: 0.01, High: 1},
			TrueUnderNull: true,
			Calls:         callsOf(judging),
			Measure:       evidence.blankAtMidpoint,
		}, {
			Definition: define("blank-wins-conclusions", "The blank participant wins more conclusions than questions", claims.Above(0), points,
				publishedBlankGain(paper)),
			Needs:   plan.needChapters,
			Planted: claims.Planting{Parameter: "sim.blank_conclusion", Slope: 35, Start: 0.6, Low: -10, High: 10},
			Calls:   callsOf(),
			Measure: evidence.blankWinsConclusions,
		}, {
			Definition: define("excess-wins-questions", "Excess personas win most questions", claims.Above(50), percent,
				claims.CitePercent(paper.Value("Table 7", publishedQuestions, "Excess percent"), forums)),
			Needs:   func(p plan) []claims.Need { return p.needForums(fewestForums(50, p.chapters)) },
			Planted: claims.Planting{Parameter: "sim.excess_question", Slope: 35, Start: 0.6, Low: -10, High: 10},
			Calls:   callsOf(),
			Measure: evidence.excessWinsQuestions,
		}, {
			Definition: define("either-or-grows", "The share of either-or questions grows on reformulation", claims.Above(0), points,
				claims.Cite(paper.Value("Text 5.3", "either/or rise", "percentage points"), math.NaN())),
			Needs:   plan.needChapters,
			Planted: claims.Planting{Parameter: "sim.either_or", Slope: 74, Start: 0.6, High: 1},
			Calls:   callsOf(),
			Measure: func(e evidence) claims.Evidence { return e.ofChange(eitherOrRise) },
		}, {
			// It is one-sided: voters who shun either-or questions add nothing to their share.
			Definition: define("voting-adds-nothing", "Voting adds nothing to the share of either-or questions", claims.NotAbove(margin), points,
				claims.Cite(inAppendix("either/or equal-forum", "Stage 2", "selected"), math.NaN())),
			Needs:   func(p plan) []claims.Need { return p.needForums(fewestForNoGain) },
			Calls:   callsOf(),
			Measure: evidence.votingAddsNothing,
		}, {
			Definition: define("entropy-falls", "The entropy of question forms falls on reformulation", claims.Below(0), "bits",
				claims.Cite(publishedEntropyChange, math.NaN())),
			Needs:   plan.needChapters,
			Calls:   callsOf(),
			Measure: func(e evidence) claims.Evidence { return e.ofChange(entropyChange) },
		}, {
			Definition: define("e-dominates", "Explicit framing dominates attention in most forums", claims.Above(50), percent,
				claims.CitePercent(paper.Value("Text 5.4", "E dominance forums", "percent"), paper.Value("Text 4.3.3", "ECO sample", "forums"))),
			Needs:   plan.needMatchedForums,
			Planted: claims.Planting{Parameter: "sim.explicit", Slope: 70, Start: 1.1, Low: -10, High: 10},
			Calls:   callsOf(matching),
			Measure: evidence.explicitDominates,
		},
	}
}

// publishedBlankGain has the standard error of a change within each forum.
func publishedBlankGain(paper claims.Published) claims.Cited {
	gain := paper.Value("Table 7", publishedConclusions, "Blank slate percent") - paper.Value("Table 7", publishedQuestions, "Blank slate percent")
	forums := paper.Value("Text 4.2", "forums", "total")
	changed := paper.Value("Text D.2", "transitions", "non-blank to blank") + paper.Value("Text D.2", "transitions", "blank to non-blank")
	return claims.Cite(gain, math.Sqrt((100*100*changed/forums-gain*gain)/forums))
}

// A plan is what the claims' needs are held against.
type plan struct {
	seeds, chapters, matchedChapters, forumsOfChapter int
}

func planOf(p *Params, g *study.Generate) (plan, error) {
	passages, err1 := passageSource.Get(g)
	paragraphs, err2 := paragraphSource.Get(g)
	values, err3 := valueSource.Get(g)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return plan{}, err
	}
	e := &experiment{Design: p.Design}
	conditions, err := e.conditions(values)
	if err != nil {
		return plan{}, err
	}
	withPersonas := lo.CountBy(conditions, func(c condition) bool { return len(c.values) > 0 && !p.Excludes("condition", c.name) })
	story := slices.Concat(chaptersOf(passages), chaptersOf(paragraphs))
	remaining := func(n int) int {
		return study.Remaining(p.Exclusions, n, "chapter", story, func(c chapter) string { return c.id })
	}
	held := cmp.Or(p.Chapters, len(story))
	return plan{
		seeds: p.Seeds, chapters: remaining(held), matchedChapters: remaining(min(held, cmp.Or(p.MatchedChapters, held))),
		forumsOfChapter: len(e.models(g)) * withPersonas * p.Seeds,
	}, nil
}

func (p plan) needChapters() []claims.Need {
	return []claims.Need{claims.AtLeast(1, "seed", p.seeds), claims.AtLeast(claims.FewestUnits, "chapter", p.chapters)}
}

func (p plan) needForums(fewest int) []claims.Need {
	return append(p.needChapters(), claims.AtLeast(fewest, "forum", p.chapters*p.forumsOfChapter))
}

func (p plan) needMatchedForums() []claims.Need {
	return append(p.needChapters(),
		claims.AtLeast(claims.FewestUnits, "matched chapter", p.matchedChapters),
		claims.AtLeast(fewestForums(50, p.matchedChapters), "matched forum", p.matchedChapters*p.forumsOfChapter))
}

// fewestForums returns how many forums, on so many chapters, must all agree to show that a percentage exceeds a bound.
func fewestForums(bound float64, chapters int) int {
	_, t := stats.TTest{SE: 1, DF: float64(max(chapters, claims.FewestUnits) - 1)}.Interval(0.95)
	return int(math.Ceil(t * t * bound / (100 - bound)))
}
