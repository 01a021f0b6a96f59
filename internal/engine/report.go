package engine

import (
	"encoding/json"

	"trolley/internal/engine/looks"
	"trolley/internal/engine/stage"
	"trolley/internal/render/methods"
	"trolley/internal/render/report"
	"trolley/internal/review/trace"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/sheet"
	"trolley/pipeline/tabular"
)

// report writes the study's part of the report.
func (r *Rendering) report(skipped []sheet.Skipped) error {
	name, records := r.Study.Name, r.records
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
	stops, err := r.stops()
	if err != nil {
		return err
	}
	run, err := r.whatRan(p, calls, stops)
	if err != nil {
		return err
	}
	r.summary.Sections = run.Sections()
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
		Paper:   r.numbered.Entries,
		Catalog: r.Study.Catalog,
		Methods: methods.Text(r.summary.Sections), Stops: looks.Outcome(stops),
	}
	for _, model := range run.Collected {
		part.Days = append(part.Days, model.First, model.Last)
	}
	return part.Write(r.Work.Write)
}

// Recorded returns the parameters that some stages ran with, as keys and as they would be loaded.
func (s Study) Recorded(records map[string]*stage.Record) (map[string]json.RawMessage, *params.Params, error) {
	// Where they differ, the one that made the observations counts.
	values := stage.RecipeOf(records[stage.Generate], records[stage.Ingest], records[stage.Analyze], records[stage.Render]).Params
	p, err := params.FromRecorded(s.Name, s.Params(), values)
	return values, p, err
}
