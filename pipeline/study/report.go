package study

import (
	"encoding/json"

	"trolley/pipeline/frame"
	"trolley/pipeline/report"
	"trolley/pipeline/sheet"
	"trolley/pipeline/stage"
	"trolley/pipeline/trace"
)

// report writes the study's part of the report.
func (r *Render) report(skipped []sheet.Skipped) error {
	name, records := r.study.Name, map[string]*stage.Record{}
	for _, of := range []string{stage.Ingest, stage.Generate, stage.Analyze} {
		file, record := stage.RecordFile(name, of), new(stage.Record)
		data, err := r.work.Read(file)
		if err == nil {
			err = json.Unmarshal(data, record)
		}
		records[of] = record
		if err != nil {
			return r.unusable(file, err)
		}
	}
	values, p, err := r.study.Recorded(records)
	if err != nil {
		return err
	}
	calls, err := r.getFrame(r.observationFile(Calls.Name))
	if err != nil {
		return err
	}
	part := report.Part{
		Study: name, Title: r.study.Title, Tables: r.tables, Skipped: skipped, Figures: r.figures, Params: values,
		Sources: trace.Sources(name, records), Calls: calls, Journals: trace.Journals(r.runner.Dir, name),
		Observations: func(table string) (*frame.Table, error) { return r.getFrame(r.observationFile(table)) },
		Methods:      "The observations were imported, so this workspace's models and design did not shape them. Each table states its own method.",
	}
	if len(records[stage.Generate].Folders[importedFolder(name)]) == 0 {
		part.Methods = r.study.methods(p, castOf(calls))
	}
	return part.Write(r.work.Write)
}
