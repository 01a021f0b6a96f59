package engine

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"trolley/internal/engine/looks"
	"trolley/internal/engine/stage"
	"trolley/internal/render/methods"
	"trolley/internal/render/report"
	"trolley/internal/review/trace"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/sheet"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// report writes the study's part of the report.
func (r *Rendering) report(skipped []sheet.Skipped) error {
	name, records := r.Study.Name, map[string]*stage.Record{}
	for _, of := range []string{stage.Ingest, stage.Generate, stage.Analyze} {
		file, record := r.Paths.Record(of), new(stage.Record)
		if err := workspace.ReadJSON(r.Work, file, record); err != nil {
			return r.unusable(file, err)
		}
		records[of] = record
	}
	values, p, err := r.Study.Recorded(records)
	if err != nil {
		return err
	}
	calls, err := r.frame(r.Paths.Observations(CallsTable))
	if err != nil {
		return err
	}
	previous, err := r.Load(r.Paths.Record(stage.Render))
	if err != nil {
		return err
	}
	part := report.Part{
		Outputs: r.Outputs, Study: name, Title: r.Study.Title, Tables: r.results, Skipped: skipped, Figures: r.figures, Params: values,
		Sources: trace.Sources(name, records), Calls: calls, Journals: lists.Map(r.Paths.Journals(), r.Dir.Path),
		Observations: func(table string) (*tabular.Table, error) { return r.frame(r.Paths.Observations(table)) },
		Keep: func(file, table string) bool {
			restsOn := r.Paths.Observations(table + parquet)
			if table == "" {
				restsOn = r.Paths.Record(stage.Generate) // it holds the hashes of the journal
			}
			return r.Work.Keep(previous, file, restsOn, r.Paths.Observations(CallsTable+parquet))
		},
		Guide:   r.Guide,
		Catalog: r.Study.Catalog,
		Methods: "The observations were imported, so this workspace's models and design did not shape them. Each table states its own method.",
	}
	if len(records[stage.Generate].Folders[r.Paths.Imported()]) == 0 {
		var collection methods.Collection
		// Observations that an earlier release made have no such file.
		if err := workspace.ReadJSON(r.Work, r.Paths.Collection(), &collection); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return r.unusable(r.Paths.Collection(), err)
		}
		design := ""
		if r.Study.Methods != nil {
			design = r.Study.Methods(p.Section(r.Study.Name))
		}
		stops, err := r.stops()
		if err != nil {
			return err
		}
		part.Stops = looks.Account(stops)
		design = strings.TrimSpace(design + " " + part.Stops)
		part.Methods = methods.Text(design, calls, collection.Models, p)
		for _, model := range collection.Models {
			part.Days = append(part.Days, model.First, model.Last)
		}
	}
	r.summary.Methods = part.Methods
	return part.Write(r.Work.Write)
}

// Recorded returns the parameters that some stages ran with, as keys and as they would be loaded.
func (s Study) Recorded(records map[string]*stage.Record) (map[string]json.RawMessage, *params.Params, error) {
	// Where they differ, the one that made the observations counts.
	values := stage.RecipeOf(records[stage.Generate], records[stage.Ingest], records[stage.Analyze], records[stage.Render]).Params
	p, err := params.FromRecorded(s.Name, s.Params(), values)
	return values, p, err
}
