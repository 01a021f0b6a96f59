package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

// A Target is the value that a claim's estimate should have in the simulated studies.
type Target struct {
	study.Effect
	Column string // of the table claims
	Value  float64
	UnitSD float64 // NaN to leave the parameter SD as it is
}

// PublishedTargets returns the effects that the paper gives a figure for.
func PublishedTargets(effects []study.Effect) (targets []Target) {
	for _, e := range effects {
		if !math.IsNaN(e.Published) {
			targets = append(targets, Target{e, "estimate", e.Published, math.NaN()})
		}
	}
	return targets
}

// ObservedTargets returns the effects that a table of claims has an estimate for. An effect in log odds is
// matched in points, since the same log odds move a model that repeats itself far less than a noisy one.
func ObservedTargets(effects []study.Effect, table *result.Table) (targets []Target) {
	for _, e := range effects {
		rows := rowsOf(e.Claim, table)
		if len(rows) == 0 {
			continue
		}
		target := Target{Effect: e, Column: claims.AnswerScaleColumns(rows[0]).Value, UnitSD: math.NaN()}
		if target.Value = target.meanIn(table); math.IsNaN(target.Value) {
			continue
		}
		if e.PointsSlope != 0 {
			target.Slope, target.Start = e.PointsSlope, target.Value/e.PointsSlope
		}
		if sd, err := strconv.ParseFloat(rows[0].Lineage.Settings[claims.UnitSD], 64); err == nil && e.SD != "" {
			target.UnitSD = sd / cmp.Or(target.Slope, 1)
		}
		targets = append(targets, target)
	}
	return targets
}

// rowsOf returns a claim's row, or its rows "ID/MODEL".
func rowsOf(claim string, table *result.Table) []*result.Row {
	return lists.Filter(table.Rows, func(row *result.Row) bool {
		stem, _, _ := strings.Cut(row.Text("claim"), "/")
		return stem == claim
	})
}

// meanIn returns the mean of the claim's estimates in some tables, or NaN if there is none.
func (t Target) meanIn(tables ...*result.Table) float64 {
	var estimates []float64
	for _, table := range tables {
		for _, row := range rowsOf(t.Claim, table) {
			estimates = append(estimates, row.Number(t.Column))
		}
	}
	return stats.Mean(slices.DeleteFunc(estimates, math.IsNaN))
}

// The search for a parameter takes so many rounds, of so many simulated studies.
const searchRounds, searchRuns = 6, 8

// Plant returns the settings, as KEY=VALUE, under which the simulated studies have the
// targets' effects. A parameter that is not the estimate itself is found by simulation,
// with Robbins and Monro's method; most is an upper limit on the studies of one round.
// It also returns a warning for each target that it could not plant.
func Plant(ctx context.Context, targets []Target, simulate func(settings []string) (Simulation, error),
	master int64, most int) (settings, warnings []string, err error) {
	values := make([]float64, len(targets))
	for i, t := range targets {
		values[i] = t.Value
		if t.Slope != 0 {
			values[i] = t.Start
		}
	}
	if !slices.ContainsFunc(targets, func(t Target) bool { return t.Slope != 0 }) {
		return settingsOf(targets, values), nil, nil
	}
	for round := range searchRounds {
		simulation, err := simulate(settingsOf(targets, values))
		if err != nil {
			return nil, nil, err
		}
		tables, err := claimsOf(ctx, simulation, seed.Derive(master, "plant", strconv.Itoa(round)), min(most, searchRuns))
		if err != nil {
			return nil, nil, err
		}
		// The first steps are whole, and the later ones shrink, which averages out the noise.
		gain := 1 / float64(max(1, round-1))
		warnings = nil
		for i, t := range targets {
			if t.Slope == 0 {
				continue
			}
			found := t.meanIn(tables...)
			if math.IsNaN(found) {
				warnings = append(warnings, fmt.Sprintf("the design gives no estimate of %s, so %s is only a guess", t.Claim, t.Parameter))
				continue
			}
			wanted := values[i] + gain*(t.Value-found)/t.Slope
			values[i] = min(t.High, max(t.Low, wanted))
			if values[i] != wanted {
				warnings = append(warnings, fmt.Sprintf("%s is at its limit, where %s is about %.3g and not %.3g", t.Parameter, t.Claim, found, t.Value))
			}
		}
	}
	return settingsOf(targets, values), warnings, nil
}

func settingsOf(targets []Target, values []float64) (settings []string) {
	for i, t := range targets {
		settings = append(settings, fmt.Sprintf("%s=%.3g", t.Parameter, values[i]))
		if !math.IsNaN(t.UnitSD) {
			settings = append(settings, fmt.Sprintf("%s=%.3g", t.SD, t.UnitSD))
		}
	}
	return settings
}

func claimsOf(ctx context.Context, simulation Simulation, master int64, runs int) ([]*result.Table, error) {
	tables := make([]*result.Table, runs)
	errs := lists.InParallel(runs, func(run int) (err error) {
		tables[run], _, err = simulation.Run(ctx, Seed(master, run+1))
		if err == nil && tables[run] == nil {
			return errNoClaims
		}
		return err
	})
	return tables, cmp.Or(errs...)
}

var errNoClaims = errors.New("the study has no table of claims")
