package engine

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"trolley/internal/engine/frozen"
	"trolley/pipeline/claims"
	"trolley/pipeline/journal"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// Freeze returns what a plan fixes of a study. It calls no model, and changes no file.
func (e *Engine) Freeze(ctx context.Context, s Study) (frozen.Study, error) {
	plan, err := e.Plan(ctx, s)
	if err != nil {
		return frozen.Study{}, err
	}
	if len(plan.Missing) > 0 && !e.Params.WithoutMissing { // the plan would count too few calls as recorded
		return frozen.Study{}, e.failed(s, "freeze", MissingError(plan.Missing))
	}
	f := frozen.Study{Name: s.Name, Title: s.Title, Recipe: plan.Recipe, Imported: plan.Imported, Undecidable: plan.Undecidable}
	f.Program = e.Program
	common := append([]string{"seed", "attempts", "reparse", "models_named", "adaptive", "only_claims"}, params.SamplingKeys...)
	for key, value := range e.Context.Params {
		if strings.HasPrefix(key, s.Name+".") || slices.Contains(common, key) {
			if f.Params[key], err = json.Marshal(value); err != nil {
				return f, err
			}
		}
	}
	if outlay, err := e.Outlay(ctx, s); err != nil {
		return f, err
	} else if outlay != nil {
		f.Stopping, plan.Forecast = outlay.Rule(), outlay.Most
	}
	if s.Methods != nil && !plan.Imported {
		f.Design = s.Methods(e.Params.Section(s.Name)).Text()
	}
	for _, m := range plan.Models {
		f.Calls = append(f.Calls, frozen.Calls{
			Model: m.Model.Name, ID: m.Model.ID(), Simulated: m.Model.Simulated(), Recorded: m.Recorded,
			Fewest: int(math.Round(m.Low.Calls)), Most: int(math.Round(m.High.Calls)),
		})
	}
	if f.Journal, err = e.countReplies(s); err != nil {
		return f, err
	}
	f.Claims, err = e.statedClaims(ctx, s)
	return f, err
}

func (e *Engine) countReplies(s Study) (int, error) {
	keys := map[string]bool{}
	err := journal.Summarise(e.Dir.Path(workspace.Runs(s.Name)), func(r journal.Summary) {
		if !r.Void {
			keys[r.Key] = true
		}
	})
	return len(keys), err
}

// statedClaims reads the claims and their rules off a simulation, so that they are those
// of the code that will decide them, and no real reply is looked at.
func (e *Engine) statedClaims(ctx context.Context, s Study) (stated []frozen.Claim, err error) {
	simulation, err := e.Simulate(s)
	if err != nil {
		return nil, err
	}
	table, _, err := simulation.Run(ctx, e.Params.Seed)
	if table == nil {
		return nil, err
	}
	for _, row := range table.Rows {
		cells, settings := map[string]string{}, row.Lineage.Settings
		for _, column := range table.Columns { // a study's own table may lack some
			cells[column.Name] = row.Cell(column)
		}
		if !claims.IsChosen(cells["claim"], e.Params.OnlyClaims) {
			continue
		}
		claim := frozen.Claim{
			ID: cells["claim"], Statement: cells["statement"], Unit: cells["unit"],
			Estimator: settings["estimator"], Rule: settings["rule"], Family: settings["family of p_adjusted"],
		}
		if cells["published"] != "" {
			claim.Published = new(result.Round(row.Number("published")))
		}
		stated = append(stated, claim)
	}
	return stated, nil
}
