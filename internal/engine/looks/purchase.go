package looks

import (
	"maps"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
)

// A Claim is what a purchase needs to know of a declared claim.
type Claim struct {
	ID    string
	Calls claims.Selection
	// Undecidable says that not even the whole design can decide it for all models together.
	Undecidable bool
}

// A Purchase is the part of a design that a run buys. The nil Purchase is all of it.
type Purchase struct {
	Schedule
	claims   []Claim
	narrowed bool // to some of the study's claims

	look    int // of the models that have not stopped
	models  []string
	stopped map[string]stop
	// earlier holds each claim's estimates at the look before.
	earlier map[caseKey]map[string]claims.Estimate
}

// New returns the first look. Unless adaptive is set, that is the last too. Only names the claims to buy, or is empty for all.
func New(slicing Slicing, adaptive bool, declared []Claim, only []string) *Purchase {
	p := &Purchase{Schedule: newSchedule(slicing, adaptive), claims: declared, narrowed: len(only) > 0, stopped: map[string]stop{}}
	if p.narrowed {
		p.claims = lists.Filter(declared, func(c Claim) bool { return slices.Contains(only, c.ID) })
	}
	return p
}

// Bought returns how many of n things, such as repetitions, the run buys of a model.
func (p *Purchase) Bought(model string, n int) int {
	if p == nil {
		return n
	}
	if !slices.Contains(p.models, model) {
		p.models = append(p.models, model)
	}
	return divideUp(n*p.Slices[p.lookOf(model)], p.Count)
}

func (p *Purchase) lookOf(model string) int {
	if s, ok := p.stopped[model]; ok {
		return s.look
	}
	return p.look
}

// Needs reports whether the run buys the calls at some levels, by factor.
func (p *Purchase) Needs(levels map[string]string) bool {
	return p == nil || !p.narrowed || slices.ContainsFunc(p.claims, func(c Claim) bool { return c.Calls.Has(levels) })
}

// IsWhole reports whether the run buys the whole design of every model.
func (p *Purchase) IsWhole() bool {
	return p == nil || !p.narrowed && len(p.stopped) == 0 && p.look == p.last()
}

// IsSettled reports whether no further look is needed to know what the run buys.
func (p *Purchase) IsSettled() bool {
	return p == nil || p.look == p.last() || len(p.models) > 0 && len(p.stopped) == len(p.models)
}

// Look returns the number of the current look, from 1.
func (p *Purchase) Look() int { return p.look + 1 }

// AtMost returns what the run buys if no further model stops.
func (p *Purchase) AtMost() *Purchase {
	if p.IsSettled() {
		return p
	}
	most := *p
	most.look, most.models, most.stopped = p.last(), slices.Clone(p.models), maps.Clone(p.stopped)
	return &most
}

// Share returns the share of the slices that the run buys, on average over the models.
func (p *Purchase) Share() (share float64) {
	if len(p.models) == 0 {
		return p.ShareOfLook()
	}
	for _, model := range p.models {
		share += p.shareOf(p.Slices[p.lookOf(model)]) / float64(len(p.models))
	}
	return share
}

// ShareOfLook returns the share of the slices that the current look buys.
func (p *Purchase) ShareOfLook() float64 { return p.shareOf(p.Slices[p.look]) }

// only returns the names of the claims that the run is narrowed to, or nil.
func (p *Purchase) only() []string {
	if !p.narrowed {
		return nil
	}
	return lists.Map(p.claims, func(c Claim) string { return c.ID })
}
