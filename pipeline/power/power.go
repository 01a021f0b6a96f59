// Package power repeats a simulated study, with its planted effects and with
// none, and counts how often each claim would be called replicated.
package power

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/study"
)

// A Spec is what a study says about its own power analysis.
type Spec = study.PowerSpec

// A Simulation repeats a study on simulated models, in memory. It is safe for concurrent use.
type Simulation interface {
	// Run generates and analyses the study under a master seed. The table of claims is nil if the study has none.
	Run(ctx context.Context, seed int64) (*result.Table, []ask.Call, error)
}

// A Series is the verdicts of many simulated studies of one design.
type Series struct {
	Runs   int
	Calls  float64 // of one study, on average
	Claims []*Claim
}

// A Claim has a share for each run, which is 0 or 1 unless the claim is made of
// each of several models.
type Claim struct {
	ID                                 string
	Replicated, Contradicted, Untested []float64

	// opposite leaves out of Contradicted the effects that were merely too small.
	opposite []float64
}

func (s Series) find(id string) *Claim {
	return lo.FindOrElse(s.Claims, nil, func(c *Claim) bool { return c.ID == id })
}

// An outcome is of one simulated study.
type outcome struct {
	ids      []string // in the order of the table
	verdicts map[string][]claims.Verdict
	tooSmall map[string]float64 // how many of the verdicts have that reason
	calls    int
}

// Repeat runs a study under seeds that derive from master, on all cores. Every
// design gets the same seeds, so that they differ by little but their size.
func Repeat(ctx context.Context, simulation Simulation, master int64, runs int, done func()) (Series, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	outcomes := lists.InParallel(runs, func(run int) (o outcome) {
		if ctx.Err() != nil {
			return o
		}
		defer done()
		table, calls, err := simulation.Run(ctx, Seed(master, run+1))
		if err == nil && table == nil {
			err = errNoClaims
		}
		if err != nil {
			stop(err)
			return o
		}
		return outcomeOf(table, calls)
	})
	if ctx.Err() != nil {
		return Series{}, context.Cause(ctx)
	}
	return summarise(outcomes), nil
}

// Seed returns the master seed of a run, numbered from 1.
func Seed(master int64, run int) int64 { return seed.Derive(master, "power", strconv.Itoa(run)) }

// outcomeOf pools the claims "ID/MODEL" under their ID.
func outcomeOf(table *result.Table, calls []ask.Call) outcome {
	o := outcome{verdicts: map[string][]claims.Verdict{}, tooSmall: map[string]float64{}, calls: len(calls)}
	models := lists.Set(calls, func(call ask.Call) string { return call.Model })
	for _, row := range table.Rows {
		id := row.Text("claim")
		if stem, model, _ := strings.Cut(id, "/"); models[model] {
			id = stem
		}
		if row.Lineage.Settings[claims.ReasonIfReal] == string(claims.TooSmall) {
			o.tooSmall[id]++
		}
		if o.verdicts[id] == nil {
			o.ids = append(o.ids, id)
		}
		o.verdicts[id] = append(o.verdicts[id], claims.Verdict(cmp.Or(row.Lineage.Settings[claims.ByTheRule], row.Text("verdict"))))
	}
	return o
}

func summarise(outcomes []outcome) Series {
	s := Series{Runs: len(outcomes)}
	for _, o := range outcomes {
		s.Calls += float64(o.calls)
		for _, id := range o.ids {
			if s.find(id) == nil {
				s.Claims = append(s.Claims, &Claim{ID: id})
			}
		}
	}
	s.Calls /= float64(s.Runs)
	for _, c := range s.Claims {
		for _, o := range outcomes {
			verdicts := o.verdicts[c.ID]
			if verdicts == nil {
				verdicts = []claims.Verdict{claims.NotTested}
			}
			c.Replicated = append(c.Replicated, share(verdicts, claims.Replicated))
			c.Contradicted = append(c.Contradicted, share(verdicts, claims.Contradicted))
			c.opposite = append(c.opposite, share(verdicts, claims.Contradicted)-o.tooSmall[c.ID]/float64(len(verdicts)))
			c.Untested = append(c.Untested, share(verdicts, claims.NotTested))
		}
	}
	return s
}

func share(verdicts []claims.Verdict, of claims.Verdict) float64 {
	n := lo.CountBy(verdicts, func(v claims.Verdict) bool { return v == of })
	return float64(n) / float64(len(verdicts))
}
