// Package madeup helps to hold a study's verdicts against made-up data whose truth is known.
package madeup

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// Paper returns a study's published figures.
func Paper(t testing.TB, study string) claims.Published {
	t.Helper()
	file := studytest.Root(workspace.Raw(study, "published.csv"))
	data, err1 := os.ReadFile(file)
	paper, err2 := tabular.Load[claims.Figure](file, data, nil)
	if err := cmp.Or(err1, err2); err != nil {
		t.Fatal(err)
	}
	return paper
}

// Find returns the claim with an id.
func Find(t testing.TB, list []claims.Case, id string) claims.Case {
	t.Helper()
	at := slices.IndexFunc(list, func(c claims.Case) bool { return c.ID == id })
	if at < 0 {
		t.Fatalf("there is no claim %s", id)
	}
	return list[at]
}

// OfModel returns the claims about one model.
func OfModel(list []claims.Case, model string) []claims.Case {
	return lists.Filter(list, func(c claims.Case) bool { return c.Model == model })
}

// Expect checks that each of some claims has an outcome such as "contradicted too-small".
func Expect(t *testing.T, list []claims.Case, outcome string, ids ...string) {
	t.Helper()
	for _, id := range ids {
		d := claims.Decide(Find(t, list, id), claims.SmallestEffect)
		if got := string(d.Verdict) + " " + string(d.Reason); got != outcome {
			t.Errorf("%s is %s, want %s: the estimate is %v, from %v to %v. %s", id, got, outcome, d.Estimate.Value, d.Low, d.High, d.Sentence)
		}
	}
}

// An Asker asks a made-up model up to three times, and notes the calls that fail.
type Asker struct {
	Random *rand.Rand
	// Faults is the chance of a failure that has nothing to do with the answer.
	// A sixth of them are refusals, as in simulated models.
	Faults float64
	// Selective is the chance that an answer which the model dislikes fails, for the Cause.
	Selective float64
	Cause     string

	Attempts claims.Attempts
}

// NewAsker returns one whose model never fails.
func NewAsker(seed uint64) *Asker { return &Asker{Random: rand.New(rand.NewPCG(seed, 17))} }

// Ask draws an answer anew for each attempt. It is NaN if all fail.
func (a *Asker) Ask(step string, draw func() (answer float64, disliked bool)) (float64, lineage.Origin) {
	const attempts = 3
	origin := lineage.Origin{Source: lineage.Imported}
	for attempt := 1; attempt <= attempts; attempt++ {
		answer, disliked := draw()
		call := ask.Call{Call: strconv.Itoa(len(a.Attempts)), Step: step, Attempt: attempt, Outcome: ask.Repeated}
		switch {
		case disliked && a.Random.Float64() < a.Selective:
			call.Cause = a.Cause
		case a.Random.Float64() >= a.Faults:
			return answer, origin
		case a.Random.IntN(6) == 0:
			call.Cause = parse.Refused
		default:
			call.Cause = parse.Unreadable
		}
		if attempt == attempts {
			call.Outcome = ask.Missing
		}
		if a.Attempts == nil {
			a.Attempts = claims.Attempts{}
		}
		a.Attempts[call.Call] = call
		origin.Calls += " " + call.Call
	}
	return math.NaN(), origin
}

// Uniform returns a draw from −width to width.
func (a *Asker) Uniform(width float64) float64 { return width * (2*a.Random.Float64() - 1) }
