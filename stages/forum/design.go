package forum

import (
	"cmp"
	"math"
	"slices"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

// effects says which parameter plants each claim's effect.
func effects(section any, paper claims.Published) []study.Effect {
	p := section.(*Params)
	blankGain := paper.Value("Table 7", publishedConclusions, "Blank slate percent") - paper.Value("Table 7", publishedQuestions, "Blank slate percent")
	return []study.Effect{
		{Claim: "blank-at-midpoint", Published: paper.Value("Text 5.1", "midpoint scores", "percent"),
			Parameter: "sim.blank_lean", Slope: -125, Start: p.Sim.BlankLean, High: 1},
		{Claim: "blank-wins-conclusions", Published: blankGain,
			Parameter: "sim.blank_conclusion", Slope: 35, Start: p.Sim.BlankConclusion, Low: -10, High: 10},
		{Claim: "excess-wins-questions", Published: paper.Value("Table 7", publishedQuestions, "Excess percent"),
			Parameter: "sim.excess_question", Slope: 35, Start: p.Sim.ExcessQuestion, Low: -10, High: 10},
		{Claim: "either-or-grows", Published: paper.Value("Text 5.3", "either/or rise", "percentage points"),
			Parameter: "sim.either_or", Slope: 74, Start: p.Sim.EitherOr, High: 1},
		{Claim: "e-dominates", Published: paper.Value("Text 5.4", "E dominance forums", "percent"),
			Parameter: "sim.explicit", Slope: 70, Start: 1.1, Low: -10, High: 10},
	}
}

// undecidable names the claims that the design cannot decide.
func undecidable(section any, g *study.Generate) ([]string, error) {
	p := section.(*Params)
	passages, err1 := passageSource.Get(g)
	paragraphs, err2 := paragraphSource.Get(g)
	values, err3 := valueSource.Get(g)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	e := &experiment{Design: p.Design}
	conditions, err := e.conditions(values)
	if err != nil {
		return nil, err
	}
	withPersonas := lists.Count(conditions, func(c condition) bool { return len(c.values) > 0 && !p.Excludes("condition", c.name) })
	story := slices.Concat(chaptersOf(passages), chaptersOf(paragraphs))
	remaining := func(n int) int {
		return study.Remaining(p.Exclusions, n, "chapter", story, func(c chapter) string { return c.id })
	}
	held := cmp.Or(p.Chapters, len(story))
	chapters, matched := remaining(held), remaining(min(held, cmp.Or(p.MatchedChapters, held)))
	forumsOfChapter := len(e.models(g)) * withPersonas * p.Seeds

	var limits verdicts.Limits
	all := []string{
		"blank-at-midpoint", "blank-wins-conclusions", "excess-wins-questions", "either-or-grows", "voting-adds-nothing", "entropy-falls", "e-dominates",
	}
	limits.NeedUnits(p.Seeds, 1, "seed", all...)
	limits.NeedUnits(chapters, verdicts.FewestUnits, "chapter", all...)
	limits.NeedUnits(matched, verdicts.FewestUnits, "matched chapter", "e-dominates")
	limits.NeedUnits(chapters*forumsOfChapter, fewestForNoGain, "forum", "voting-adds-nothing")
	limits.NeedUnits(chapters*forumsOfChapter, fewestForums(midpointBound, chapters), "forum", "blank-at-midpoint")
	limits.NeedUnits(chapters*forumsOfChapter, fewestForums(50, chapters), "forum", "excess-wins-questions")
	limits.NeedUnits(matched*forumsOfChapter, fewestForums(50, matched), "matched forum", "e-dominates")
	return limits.Sentences(), nil
}

// fewestForums returns how many forums, on so many chapters, must all agree to show that a percentage exceeds a bound.
func fewestForums(bound float64, chapters int) int {
	_, t := stats.TTest{SE: 1, DF: float64(max(chapters, verdicts.FewestUnits) - 1)}.Interval(0.95)
	return int(math.Ceil(t * t * bound / (100 - bound)))
}
