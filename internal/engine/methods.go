package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"path"

	"trolley/internal/engine/history"
	"trolley/internal/engine/looks"
	"trolley/internal/engine/stage"
	"trolley/internal/render/methods"
	"trolley/internal/review/trace"
	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// earlierRecords returns the records of the stages before render.
func (r *Rendering) earlierRecords() (map[string]*stage.Record, error) {
	records := map[string]*stage.Record{}
	for _, of := range []string{stage.Ingest, stage.Generate, stage.Analyze} {
		file, record := r.Paths.Record(of), new(stage.Record)
		if err := workspace.ReadJSON(r.Work, file, record); err != nil {
			return nil, r.unusable(file, err)
		}
		records[of] = record
	}
	return records, nil
}

func (r *Rendering) isImported() bool {
	return len(r.records[stage.Generate].Folders[r.Paths.Imported()]) > 0
}

// isPilot knows a pilot by the preset in the study's history, since no stage reads that parameter.
func (r *Rendering) isPilot() (bool, error) {
	values, _, err := r.Study.Recorded(r.records)
	if err != nil || r.isImported() {
		return false, err
	}
	h, err := history.Read(cmp.Or(r.CopyOf, r.Dir), r.Study.Name)
	if err != nil {
		return false, err
	}
	return h.RanUnder("pilot", r.Outputs.Variant(), values), nil
}

// whatRan gathers what the methods are written from. The parameters are those that the stages recorded.
func (r *Rendering) whatRan(p *params.Params, calls *tabular.Table, stops []looks.Stop) (run methods.Run, err error) {
	run = methods.Run{Params: p, Imported: r.isImported(), Calls: calls, Claims: r.Result(claims.Result.Name)}
	if r.Study.Methods != nil {
		run.Account = r.Study.Methods(p.Section(r.Study.Name))
	}
	if err := r.addMaterials(&run); err != nil || run.Imported {
		return run, err
	}
	var collection methods.Collection
	// Observations that an earlier release made have no such file.
	if err := workspace.ReadJSON(r.Work, r.Paths.Collection(), &collection); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return run, r.unusable(r.Paths.Collection(), err)
	}
	run.Collected, run.Stops = collection.Models, looks.Account(stops)
	return run, nil
}

func (r *Rendering) addMaterials(run *methods.Run) (err error) {
	for _, file := range trace.Sources(r.Study.Name, map[string]*stage.Record{stage.Ingest: r.records[stage.Ingest]}) {
		if file.Path != workspace.Raw(r.Study.Name, "published.csv") && path.Ext(file.Path) != ".tmpl" && path.Ext(file.Path) != ".yaml" {
			run.Files = append(run.Files, file.Path)
		}
	}
	if len(run.Account.Stimuli) == 0 {
		return nil
	}
	if run.Observed, err = r.frame(r.Paths.Observations(r.Study.Kinds[0].Name)); err != nil {
		return err
	}
	run.StimuliTables = map[string]*tabular.Table{}
	for _, s := range run.Account.Stimuli {
		if s.Table == "" {
			continue
		}
		table, err := r.frame(r.Paths.Observations(s.Table))
		if table == nil && err == nil && !run.Imported {
			table, err = r.frame(r.Paths.Sources(s.Table))
		}
		if err != nil {
			return err
		}
		run.StimuliTables[s.Table] = table
	}
	return nil
}
