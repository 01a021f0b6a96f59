package forum

import (
	"trolley/pipeline/claims"
	"trolley/pipeline/study"
)

// The steps that follow a forum.
const judging, matching = "judging", "matching"

// callsOf selects the forums with personas, and some steps that follow them.
func callsOf(steps ...string) claims.Selection {
	return claims.Selection{"step": steps, "personas": {"true"}}
}

// Slicing buys one forum of every chapter at a time.
func (p *Params) Slicing(g *study.Generate) (study.Slicing, error) {
	values, err := valueSource.Get(g)
	if err != nil {
		return study.Slicing{}, err
	}
	conditions, err := p.conditions(values)
	return study.Slicing{Count: max(1, len(conditions)*p.Seeds), Noun: "per-chapter forum", Fewest: 3}, err
}

// A rotation orders a chapter's forums, so that the first few of all chapters cover the conditions evenly.
type rotation struct {
	turns    []int // of the conditions, in the first chapter
	chapters int
}

// sliceOf counts from 0, as do chapter and condition. Seed counts from 1.
func (r rotation) sliceOf(chapter, condition, seed int) int {
	n := len(r.turns)
	return (seed-1)*n + (r.turns[condition]+chapter*n/r.chapters)%n
}
