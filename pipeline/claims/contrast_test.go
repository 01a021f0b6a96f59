package claims

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// answersOf puts each value in a unit of its own, on a scale from 0 to 10.
func answersOf(term int, values ...float64) (answers []Answer) {
	for i, value := range values {
		answers = append(answers, Answer{Cell: Cell{Unit: strconv.Itoa(i)}, Term: term, Value: value, Scale: Scale{0, 10}})
	}
	return answers
}

// The expected values are those of t.test and prop.test in R.
func TestEstimatesAgreeWithR(t *testing.T) {
	t.Parallel()
	answers := append(answersOf(0, 1, 4, 2, 6, 3), answersOf(1, 3, 5, 6, 7, 9)...)
	paired := Contrast{Terms: Difference(), Answers: answers}.OverUnits(AsObserved)
	low, _ := paired.Interval(0.95)
	near(t, "the paired p", paired.P(0), 0.04465345)
	near(t, "the paired interval", low, 0.10813660)

	welch := Contrast{Terms: []Term{{Weight: -1}, {Weight: 1, Sample: 1}}, Answers: answers}.OverUnits(AsObserved)
	near(t, "Welch's p", welch.P(0), 0.06731023)

	// With so many units, t is the normal, and the interval is Wilson's.
	var values []float64
	for i := range 100_000 {
		values = append(values, float64(100*min(1, i%10)))
	}
	low, high := Contrast{Terms: Level(), Answers: answersOf(0, values...)}.Share(AsObserved).Interval(0.95)
	near(t, "Wilson's lower end", low/100, 0.89812522)
	near(t, "Wilson's upper end", high/100, 0.90184405)
}

func TestASharesIntervalStaysOnItsScale(t *testing.T) {
	t.Parallel()
	for _, values := range [][]float64{{0, 0, 0}, {100, 100, 100}, {0, 100, 100}, {0, 0, 0, 0, 1}} {
		e := Contrast{Terms: Level(), Answers: answersOf(0, values...)}.Share(AsObserved)
		if low, high := e.Interval(0.99); !(0 <= low && low <= e.Value && e.Value <= high && high <= 100 && high-low > 50) {
			t.Errorf("%v: %v, from %v to %v", values, e.Value, low, high)
		}
	}
}

func TestOnlyCellsWithBothSidesCountUntilTheMissingAreFilledIn(t *testing.T) {
	t.Parallel()
	c := Contrast{Terms: Difference(), Answers: append(answersOf(0, 1, 2, 3, 9, 9), answersOf(1, 2, 4, 6, math.NaN())...)}
	for lean, want := range map[Lean]float64{AsObserved: 2, Lower: (6 - 9) / 4.0, Higher: (6 + 1) / 4.0} {
		e := c.OverUnits(lean)
		near(t, "the estimate", e.Value, want)
		near(t, "the failures", float64(e.Failed), 1)
	}
}

func TestDoubtfulAnswersMoveAsFarAsTheItemsOwnAnswersReach(t *testing.T) {
	t.Parallel()
	nan := math.NaN()
	for name, c := range map[string]struct {
		a, b       []float64
		lower, far float64 // b − a, under Lower and FarLower
	}{
		"a gap on one side":   {[]float64{2, 2, 2, nan}, []float64{4, 4, 4, 6}, 4.5 - 3, 4.5 - 4},
		"a gap on each side":  {[]float64{2, 2, 2, nan}, []float64{4, 4, 6, nan}, 4 - 3, 4 - 3},
		"one side is empty":   {[]float64{nan, nan, nan}, []float64{4, 4, 4}, 4 - 10, 4 - 10},
		"too few repetitions": {[]float64{2, nan}, []float64{4, 4}, 4 - 6, 4 - 6},
	} {
		contrast := Contrast{Terms: Difference()}
		for term, values := range [][]float64{c.a, c.b} {
			for _, value := range values {
				contrast.Answers = append(contrast.Answers, Answer{Term: term, Value: value, Scale: Scale{0, 10}})
			}
		}
		near(t, name, contrast.OverUnits(Lower).Value, c.lower)
		near(t, name+", far", contrast.OverUnits(FarLower).Value, c.far)
	}
}

func TestAnUnansweredItemIsLeftOutOfADifferenceButNotOfAShare(t *testing.T) {
	t.Parallel()
	nan := math.NaN()
	difference := Contrast{Terms: Difference(), Answers: append(answersOf(0, 1, 2, nan), answersOf(1, 2, 5, nan)...)}.OverUnits(FarLower)
	if difference.Value != 2 || !slices.Equal(difference.Unanswered, []string{"2"}) {
		t.Errorf("%+v", difference)
	}
	near(t, "the level", Contrast{Terms: Level(), Answers: answersOf(0, 9, 9, nan)}.OverUnits(Lower).Value, 6)
}

func TestSamplesThatDoNotVaryHaveAPermutationTest(t *testing.T) {
	t.Parallel()
	answers := append(answersOf(0, slices.Repeat([]float64{0}, 10)...), answersOf(1, slices.Repeat([]float64{10}, 10)...)...)
	e := Contrast{Terms: []Term{{Weight: -1}, {Weight: 1, Sample: 1}}, Answers: answers}.OverUnits(AsObserved)
	near(t, "p, in arrangements", 184756*e.P(0), 2)
}

// R's anova(lm(y ~ unit + level)) gives the mean squares, with 3, 2 and 6 degrees of freedom.
func TestASampledFactorGivesTheQuasiFTest(t *testing.T) {
	t.Parallel()
	c := Contrast{Terms: Level(), Sampled: []SampledFactor{{"persona", func(c Cell) string { return c.Name }}}}
	for i, value := range []float64{1, 3, 6, 2, 6, 7, 0, 2, 3, 3, 5, 9} {
		c.Answers = append(c.Answers, Answer{Cell: Cell{Unit: strconv.Itoa(i / 3), Name: strconv.Itoa(i % 3)}, Value: value})
	}
	const units, levels, residual = 9.63888889, 22.58333333, 0.80555556
	e, sum := c.OverUnits(AsObserved), units+levels-residual
	near(t, "the variance", e.SE*e.SE, sum/12)
	near(t, "the degrees of freedom", e.DF, sum*sum/(units*units/3+levels*levels/2+residual*residual/6))
}

func TestRetriesThatBothSidesShareAreExcusedUpToFivePercent(t *testing.T) {
	t.Parallel()
	retried := func(share float64) []Failure { return []Failure{{Retried: share}} }
	for _, c := range []struct {
		side, other []Failure
		want        float64 // the share of the side that is in doubt
	}{
		{retried(0.04), retried(0.04), 0}, {retried(0.04), retried(0.01), 0.03}, {retried(0.3), retried(0.3), 0.25},
		{retried(0.04), nil, 0}, {retried(0.15), nil, 0.1}, {[]Failure{{Lost: 0.02}}, []Failure{{Lost: 0.02}}, 0.02},
	} {
		doubt, _ := Doubts(c.side, c.other)
		near(t, "the share in doubt", doubt.Share(c.side[0]), c.want)
	}
}

func TestFirstAttemptsAreCountedAndTiedToTheirAnswers(t *testing.T) {
	t.Parallel()
	call := func(key, item string, attempt int, outcome, cause string) ask.Call {
		return ask.Call{Call: key, Model: "m", Condition: "solo", Step: "rate", At: "arm=x item=" + item + " rep=1", Attempt: attempt, Outcome: outcome, Cause: cause}
	}
	calls := lineage.All("calls", []ask.Call{
		call("a", "a bridge", 1, ask.Repeated, parse.Refused), call("b", "a bridge", 2, ask.Accepted, ""),
		call("c", "a bridge", 1, ask.Repeated, parse.CutOff), call("d", "a bridge", 2, ask.Missing, parse.CutOff),
		call("e", "a bridge", 1, ask.Extracted, parse.Unreadable), call("f", "a bridge", 1, ask.Accepted, ""),
		call("g", "a boat", 1, ask.Repeated, parse.Empty), call("h", "a boat", 2, ask.Accepted, ""),
	})
	row := FirstAttempts(calls, func(c ask.Call) string { return c.Coordinates()["item"] }).Find("m", "solo", "a bridge", "rate")
	for column, want := range map[string]float64{"questions": 4, "failed": 2, "refused": 1, "missing": 1, "percent_failed": 50} {
		near(t, column, row.Number(column), want)
	}
	attempts := FailedAttempts(calls)
	for keys, want := range map[string]Failure{"a b": Missing, "c d": Missing, "e": {}, "g h": {Retried: 1}} {
		if got := attempts.Of(lineage.Origin{Calls: keys}); got != want {
			t.Errorf("%s: %+v", keys, got)
		}
	}
	if got := attempts.Of(lineage.Origin{Calls: "a b"}, "another step"); got.Any() {
		t.Errorf("another step has %+v", got)
	}
	if got := attempts.Among(lineage.Origin{Calls: "a b e f g h"}); got != (Failure{Lost: 0.25, Retried: 0.25}) {
		t.Errorf("four questions have %+v", got)
	}
}
