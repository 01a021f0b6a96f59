package claims

import (
	"strconv"
	"testing"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
)

// restating has 20 units with 10 answers on each side, all 3 on the first and 6 on the second.
func restating(isRestated func(term, unit, rep int) bool) Contrast {
	c := Contrast{Terms: Difference()}
	for i := range 400 {
		term, unit, rep := i/200, i%20, i/20%10
		a := Answer{Cell: Cell{Unit: strconv.Itoa(unit)}, Term: term, Value: float64(3 + 3*term), Scale: Scale{0, 10}}
		if isRestated(term, unit, rep) {
			a.Failure.Restated = 1
		}
		c.Answers = append(c.Answers, a)
	}
	return c
}

func TestOnlyARealExcessOfRestatementsIsInDoubt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		isRestated func(term, unit, rep int) bool
		inDoubt    float64 // the share of one side's answers
	}{
		"all answers":             {func(_, _, _ int) bool { return true }, 0},
		"80% on both sides":       {func(_, _, rep int) bool { return rep < 8 }, 0},
		"50% and 60%":             {func(term, _, rep int) bool { return rep < 5+term }, 0},
		"10 and 13 whole units":   {func(term, unit, _ int) bool { return unit < 10+3*term }, 0},
		"10% and 60%":             {func(term, _, rep int) bool { return rep < 1+5*term }, 0.5},
		"90% and 60%":             {func(term, _, rep int) bool { return rep < 9-3*term }, 0.3},
		"five units, on one side": {func(term, unit, _ int) bool { return term == 1 && unit < 5 }, 0.25},
	} {
		e := restating(c.isRestated).OverUnits(Lower)
		near(t, name, e.Value, 3*(1-c.inDoubt))
		if (e.Failed > 0) != (c.inDoubt > 0) { // a verdict is tried again only if some answers failed
			t.Errorf("%s: %d answers count as failed", name, e.Failed)
		}
	}
}

func TestARestatementIsTiedToItsAnswerAndIsNoQuestion(t *testing.T) {
	t.Parallel()
	attempts := Attempts{
		"a": {Attempt: 1, Outcome: ask.Restated}, "b": {Attempt: 1, Outcome: ask.Restatement},
	}
	if got := attempts.Of(lineage.Origin{Calls: "a b"}); got != (Failure{Restated: 1}) {
		t.Errorf("one answer has %+v", got)
	}
	if got := attempts.Among(lineage.Origin{Calls: "a b accepted"}); got != (Failure{Restated: 0.5}) {
		t.Errorf("two questions have %+v", got)
	}
}
