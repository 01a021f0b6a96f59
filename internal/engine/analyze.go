package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/internal/engine/looks"
	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An Analysis collects a study's result tables.
type Analysis struct {
	*Scope
	OnlyClaims bool         // no other table will be read
	Look       *claims.Look // nil for the whole design, tested once
	Tables     []*result.Table
	stops      []looks.Stop
	index      resultIndex
}

const indexFile = "index.json"

// resultIndex lists a study's results in the order of presentation.
type resultIndex struct {
	Tables  []string        `json:"tables"`
	Skipped []sheet.Skipped `json:"skipped,omitempty"`
	// Unbought are skipped too, but are stored without values, so that a study's figures can ask for them.
	Unbought []string `json:"unbought,omitempty"`
}

// Skip says why some tables are not made.
func (a *Analysis) Skip(why string, tables ...string) {
	for _, name := range tables {
		a.index.Skipped = append(a.index.Skipped, sheet.Skipped{Name: name, Why: why})
	}
	a.Notef("skipped %s: %s", strings.Join(tables, ", "), why)
}

// Asked returns the messages of some calls. The journal need not be among the stage's
// inputs: a key is a hash of its messages, and the keys come from the observations.
func (a *Analysis) Asked(calls []string) (map[string][]llm.Message, error) {
	return journal.Messages(calls, lists.Map(a.Paths.Journals(), a.Dir.Path)...)
}

// analysis runs the study's own part of the stage.
func (s *Scope) analysis(onlyClaims bool) (*Analysis, error) {
	stops, err := s.stops()
	if err != nil {
		return nil, err
	}
	a := &Analysis{Scope: s, OnlyClaims: onlyClaims, Look: looks.LookOf(stops), stops: stops}
	return a, s.Study.Analyze(a)
}

// markPartial says in each table that it rests on a part of the design, and leaves out those of which nothing was bought.
func (a *Analysis) markPartial(partial string) {
	for _, t := range a.Tables {
		t.Method += " " + partial
	}
	for i := range a.index.Skipped {
		a.index.Skipped[i].Why += ". " + strings.TrimSuffix(partial, ".")
	}
	for _, t := range a.Tables {
		if t.Source == "" && a.stops[0].Only != "" {
			a.index.Unbought = append(a.index.Unbought, t.Name)
		}
	}
	if len(a.index.Unbought) > 0 {
		a.Skip("no chosen claim needs the calls behind it", a.index.Unbought...)
	}
}

func (s *Scope) analyze() error {
	a, err := s.analysis(false)
	if err != nil {
		return err
	}
	if partial := looks.Partial(a.stops); partial != "" {
		a.markPartial(partial)
	}
	if len(a.stops) > 0 {
		a.Tables = append(a.Tables, looks.Result(lineage.All(looks.Table, a.stops)))
	}
	s.warnOfUnknownKeys(a.Tables)
	rows, err := Rows[ask.Call](s, s.Paths.Observations(CallsTable))
	if err != nil {
		return err
	}
	if calls := lineage.All(CallsTable, rows); calls.Len() > 0 {
		a.Tables = append(a.Tables, failures(calls), usage(calls))
	} else {
		a.Skip("there is no calls table", failuresResult.Name, usageResult.Name)
	}

	// A table that found no observations takes the source of the study as a whole.
	source := ""
	for _, t := range a.Tables {
		source = lineage.Combine(source, t.Source)
	}
	for _, t := range a.Tables {
		t.Source = cmp.Or(t.Source, source)
		data, err := t.Parquet()
		if err != nil {
			return fmt.Errorf("table %s: %w", t.Name, err)
		}
		s.Work.Write(s.Paths.Results(t.Name+parquet), data)
		if !slices.Contains(a.index.Unbought, t.Name) {
			a.index.Tables = append(a.index.Tables, t.Name)
		}
	}
	index, err := workspace.EncodeJSON(a.index)
	s.Work.Write(s.Paths.Results(indexFile), index)
	return err
}

// warnOfUnknownKeys keeps a misspelt key from passing for a value that could not be estimated.
func (s *Scope) warnOfUnknownKeys(tables []*result.Table) {
	for _, t := range tables {
		if unknown := t.UnknownKeys(); len(unknown) > 0 {
			s.Notef("warning: the table %s has no row with %s, so what rests on that is left empty", t.Name, words.Clip(strings.Join(unknown, ", "), 200))
		}
	}
}
