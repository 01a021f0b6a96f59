package looks

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"trolley/pipeline/claims"
	"trolley/pipeline/seed"
)

func TestSchedules(t *testing.T) {
	for _, c := range []struct {
		count, fewest int
		want          []int
	}{{1, 0, []int{1}}, {3, 0, []int{1, 3}}, {5, 0, []int{1, 2, 5}}, {5, 3, []int{5}}, {10, 3, []int{4, 10}}, {50, 3, []int{3, 6, 17, 50}}} {
		s := newSchedule(Slicing{Count: c.count, Fewest: c.fewest}, true)
		if !slices.Equal(s.Slices, c.want) {
			t.Errorf("%d slices, at least %d: %v, want %v", c.count, c.fewest, s.Slices, c.want)
		}
		if last := s.Levels[s.last()]; (last == claims.Alpha) != (len(c.want) == 1) || last < 0.037 {
			t.Errorf("%v: the levels are %v", c.want, s.Levels)
		}
	}
}

// A population has, for each model, an effect that varies over 12 items, and noise in each of 50 repetitions.
type population struct {
	effects       map[string]float64
	itemSD, noise float64
}

// study takes the looks, and returns the purchase with the verdict on all models together.
func (w population) study(number int64, adaptive bool) (*Purchase, claims.Verdict) {
	const items, repetitions = 12, 50
	p := New(Slicing{Count: repetitions, Noun: "repetition", Fewest: 3}, adaptive, []Claim{{ID: "c"}}, nil)
	for {
		all := claims.Contrast{Terms: claims.Level()}
		var cases []claims.Case
		caseOf := func(model string, c claims.Contrast) claims.Case {
			return claims.Case{
				Definition: claims.Definition{ID: "c", Hypothesis: claims.Above(0), Over: "item"},
				Evidence:   claims.Evidence{Parts: claims.Only(claims.Cached(c.OverUnits), nil)}, Model: model,
			}
		}
		for _, model := range slices.Sorted(maps.Keys(w.effects)) {
			own := claims.Contrast{Terms: claims.Level()}
			for item := range items {
				cell := claims.Cell{Model: model, Unit: fmt.Sprint(item)}
				random := seed.Stream(number, model, cell.Unit)
				mean, bought := w.effects[model]+w.itemSD*random.NormFloat64(), p.Bought(model, repetitions)
				for range bought {
					mean += w.noise * random.NormFloat64() / float64(bought)
				}
				own.Answers = append(own.Answers, claims.Answer{Cell: cell, Value: mean})
			}
			all.Answers = append(all.Answers, own.Answers...)
			cases = append(cases, caseOf(model, own))
		}
		look := LookOf(p.Stops(func(string) string { return "" }))
		look.Cases = append(cases, caseOf("", all))
		for i := range look.Cases {
			look.Cases[i].Stand = look.Stands[look.Cases[i].Model]
		}
		if p.IsSettled() {
			return p, claims.Decide(look.Cases[len(cases)], 0).Verdict
		}
		p.Advance(look)
	}
}

func TestLookingEarlyKeepsTheErrorRateAndThePower(t *testing.T) {
	const studies = 300
	rate := func(w population, adaptive bool) (firm, share float64) {
		for number := range int64(studies) {
			p, verdict := w.study(number, adaptive)
			share += p.Share() / studies
			if verdict != claims.Inconclusive {
				firm += 1.0 / studies
			}
		}
		return firm, share
	}
	one := func(effect float64) map[string]float64 { return map[string]float64{"m": effect} }
	// Pure noise gives the looks the most chances to err. With little noise, an early look becomes the last.
	for _, null := range []population{{one(0), 0, 1}, {one(0), 1, 0.5}} {
		if firm, _ := rate(null, true); firm > 0.05+2*math.Sqrt(0.05*0.95/studies) {
			t.Errorf("with no effect, %.3f of the verdicts are firm", firm)
		}
	}
	repeating := population{one(1), 1, 0.5}
	fixed, _ := rate(repeating, false)
	if firm, share := rate(repeating, true); firm < fixed-0.05 || share > 0.2 {
		t.Errorf("the power is %.3f against %.3f, for %.2f of the calls", firm, fixed, share)
	}
}

func TestEachModelStopsByItsOwnClaims(t *testing.T) {
	p, verdict := population{map[string]float64{"clear": 3, "none": 0}, 1, 0.1}.study(1, true)
	got := Sentences(p.Stops(func(string) string { return "" }))
	want := []string{
		"clear stopped at look 1 of 4, with 3 of 50 repetitions, since every claim was decided.",
		"none stopped at look 2 of 4, with 6 of 50 repetitions, since more calls were unlikely to decide c, and no other claim was open.",
	}
	if !slices.Equal(got, want) || verdict != claims.Replicated {
		t.Errorf("%s: %q", verdict, got)
	}
}
