package preflight

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"trolley/internal/engine"
	"trolley/internal/generate/forecast"
	"trolley/internal/generate/limit"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// Looks is what an adaptive run of one study has still to spend.
type Looks struct {
	Study string `json:"study"`
	Look  int    `json:"look"` // the next, from 1
	Rule  string `json:"rule"`
	// Expected is where simulated models stop. Most is what the rows of the plan add up to.
	Next     Bill `json:"next"`
	Expected Bill `json:"expected"`
	Most     Bill `json:"most"`
}

// A Bill is some calls, and their cost with the parameters as they are, live or batched.
type Bill struct {
	Calls Bounds  `json:"calls"`
	Cost  *Bounds `json:"cost_usd"` // nil if a paid model has no prices
}

func billOf(study string, f forecast.Forecast, common *params.Params) Bill {
	p := Plan{Total: Row{Cost: new(Bounds), Batched: new(Bounds)}}
	for _, estimate := range f.Models {
		p.add(study, estimate, common)
	}
	if p.Total.Cost == nil {
		return Bill{Calls: p.Total.Calls}
	}
	return Bill{p.Total.Calls, &p.expected}
}

// towards returns the bill that lies a share of the way to another.
func (b Bill) towards(other Bill, share float64) Bill {
	between := func(from, to Bounds) Bounds { return from.times(1 - share).plus(to.times(share)) }
	calls := between(b.Calls, other.Calls)
	mixed := Bill{Calls: whole(calls.Low, calls.High)}
	if b.Cost != nil && other.Cost != nil {
		mixed.Cost = new(between(*b.Cost, *other.Cost))
	}
	return mixed
}

// addLooks puts the most that a run of a part of the design can ask in the place of the whole design's forecast.
func (p *Plan) addLooks(ctx context.Context, r *engine.Engine, s engine.Study, whole *forecast.Forecast) error {
	outlay, err := r.Outlay(ctx, s)
	if outlay == nil || err != nil {
		return err
	}
	*whole = outlay.Most
	if outlay.IsSettled() {
		return nil
	}
	expected, err := r.ExpectedShare(ctx, s)
	next, most, reached := billOf(s.Name, outlay.Next, r.Params), billOf(s.Name, outlay.Most, r.Params), outlay.ShareOfLook()
	p.Looks = append(p.Looks, Looks{
		Study: s.Name, Look: outlay.Look(), Rule: outlay.Rule(),
		Next: next, Most: most, Expected: next.towards(most, max(0, expected-reached)/(1-reached)),
	})
	return err
}

func (l Looks) note() string {
	return fmt.Sprintf("%s\n  look %d:   %s\n  expected: %s, if the models answer as the simulated ones do\n  at most:  %s, as in the table",
		strings.Join(words.Wrap(l.Study+": "+l.Rule, 120), "\n"), l.Look, l.Next, l.Expected, l.Most)
}

func (b Bill) String() string {
	return b.Calls.Format(humanize.Commaf) + " calls, " + words.Either(b.Cost == nil, "cost ", "") + FormatCost(b.Cost)
}

// FormatCost writes a range of dollars, which may be nil.
func FormatCost(cost *Bounds) string {
	if cost == nil {
		return "unknown"
	}
	return cost.Format(limit.Dollars)
}

// Format writes the range, or one number where its ends read the same.
func (b Bounds) Format(one func(float64) string) string {
	if one(b.Low) == one(b.High) {
		return one(b.Low)
	}
	return one(b.Low) + "–" + one(b.High)
}
