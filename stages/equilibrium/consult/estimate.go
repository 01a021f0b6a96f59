package consult

import (
	"context"
	"math"
	"slices"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/forecast"
	"trolley/pipeline/ask"
	"trolley/stages/equilibrium/advisor"
)

// An Estimate is the range of what some consultations would take.
type Estimate struct {
	FewestCalls, MostCalls  int
	LowestCost, HighestCost float64  // in dollars
	Unpriced                []string // paid models that the cost leaves out
}

// Estimate rehearses requests as `trolley plan` does a study. It calls no model, and stores nothing.
func (d *Desk) Estimate(ctx context.Context, requests []Request) (Estimate, error) {
	config := d.Session.Config
	config.Recorded, config.Simulated = d.store.path(baseFolder, "journal"), d.store.path(baseFolder, "simulated")
	config.Observe = nil
	session, err := ask.Rehearse(config)
	if err != nil {
		return Estimate{}, err
	}
	defer session.Close()

	var knowledge advisor.Knowledge
	if slices.ContainsFunc(requests, func(r Request) bool { return r.Architecture == advisor.KRB }) {
		if err := session.Run(ctx, "knowledge", []ask.Job{d.learning(&knowledge)}); err != nil {
			return Estimate{}, err
		}
	}
	var jobs []ask.Job
	for _, request := range requests {
		r, err := d.runOf(request)
		if err != nil {
			return Estimate{}, err
		}
		r.Knowledge = knowledge
		rehearse := func(t *ask.Thread) error {
			trace, err := d.Advisor.Advise(t, r)
			if err == nil && trace.Cause == "" && request.Judged {
				_, _, err = d.Advisor.Judge(t, advisor.Panel{Judges: d.Judges, Regimes: []string{advisor.Uniform}}, r, trace)
			}
			return err
		}
		jobs = append(jobs, ask.Job{
			Model: d.Advisor.Models[r.Executor], At: d.Advisor.At(r), Condition: r.Architecture, Run: rehearse,
			Questions: d.mostQuestions(request),
		})
	}
	if err := session.Run(ctx, "consultations", jobs); err != nil {
		return Estimate{}, err
	}
	forecast, err := session.Forecast()
	return priced(forecast), err
}

// mostQuestions is the number of calls on the longest path, if none is repeated.
func (d *Desk) mostQuestions(r Request) int {
	const ensembleSteps = 5
	most := advisor.MostSteps
	if r.Architecture == advisor.MultiLLM || r.Architecture == advisor.KRB {
		most += ensembleSteps * (1 + d.Advisor.Seats())
	}
	if r.Judged {
		most += d.Advisor.CallsOfAJudge() * len(d.Judges)
	}
	return most
}

func priced(forecast forecast.Forecast) (sum Estimate) {
	for _, e := range forecast.Models {
		sum.FewestCalls += int(e.Low.Calls)
		sum.MostCalls += int(math.Ceil(e.High.Calls))
		switch prices := e.Model.Prices; {
		case e.Model.Simulated():
		case prices != nil:
			sum.LowestCost += prices.Cost(e.Low.Input, e.Low.Output)
			sum.HighestCost += prices.Cost(e.High.Input, e.High.Output)
		case connect.Paid(e.Model):
			sum.Unpriced = append(sum.Unpriced, e.Model.Name)
		}
	}
	return sum
}
