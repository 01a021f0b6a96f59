package looks

import (
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// A stop is where a model was last asked, and why.
type stop struct {
	look int
	why  string
	// asLast makes it the last look, with that look's level, since more calls would hardly narrow some interval.
	asLast bool
}

type caseKey struct{ claim, model string }

// A state is what a look makes of a claim.
type state int

const (
	open state = iota
	decided
	givenUp
	saturated // more calls would hardly narrow its interval
)

// Advance stops the models whose claims are settled at this look, and takes the others to the next.
// The claims about all models together hold every model back until they are first settled.
func (p *Purchase) Advance(look *claims.Look) {
	cases := lists.Filter(look.Cases, func(c claims.Case) bool {
		_, stopped := p.stopped[c.Model]
		return !stopped && (c.Model != "" || len(p.stopped) == 0) && p.indexOf(c.ID) >= 0
	})
	states := lists.InParallel(len(cases), func(i int) state { return p.stateOf(cases[i], look.SmallestEffect) })
	for _, model := range p.models {
		if _, stopped := p.stopped[model]; stopped {
			continue
		}
		inState := map[state][]string{}
		for i, c := range cases {
			if c.Model == "" || c.Model == model || p.Together {
				inState[states[i]] = append(inState[states[i]], c.ID)
			}
		}
		if len(inState[open]) == 0 {
			p.stopped[model] = stop{p.look, whyStopped(inState), len(inState[saturated]) > 0}
		}
	}
	p.earlier = map[caseKey]map[string]claims.Estimate{}
	for _, c := range cases {
		if c.Untestable == nil {
			p.earlier[caseKey{c.ID, c.Model}] = c.Observed()
		}
	}
	if !p.IsSettled() {
		p.look++
	}
}

func (p *Purchase) indexOf(claim string) int {
	return slices.IndexFunc(p.claims, func(c Claim) bool { return c.ID == claim })
}

func (p *Purchase) stateOf(c claims.Case, smallestEffect float64) state {
	d := claims.Decide(c, smallestEffect)
	switch {
	case d.IsFirm():
		return decided
	// Every look has all that the design has, so what is absent from one is absent from all.
	case c.Untestable != nil, d.Reason == claims.NoData:
		return givenUp
	case c.Model == "" && p.claims[p.indexOf(c.ID)].Undecidable:
		return givenUp
	case p.look == 0, c.Grows:
		return open
	}
	between := claims.Growth{Before: p.shareOf(p.Slices[p.look-1]), Now: p.shareOf(p.Slices[p.look])}
	switch ahead := claims.OutlookOf(c, p.earlier[caseKey{c.ID, c.Model}], between, p.standAt(p.last()), smallestEffect); {
	case ahead.Replicated < unlikely*(1-ahead.Noise) && ahead.Contradicted < 0.5:
		return givenUp
	case ahead.Noise < littleNoise:
		return saturated
	}
	return open
}

func whyStopped(inState map[state][]string) string {
	var reasons []string
	if ids := lists.SortedDistinct(inState[saturated]); len(ids) > 0 {
		reasons = append(reasons, "more calls would hardly narrow the interval of "+words.List(ids))
	}
	if ids := lists.SortedDistinct(inState[givenUp]); len(ids) > 0 {
		reasons = append(reasons, "more calls were unlikely to decide "+words.List(ids))
	}
	if len(reasons) == 0 {
		return "every claim was decided"
	}
	return strings.Join(reasons, ", ") + ", and no other claim was open"
}
