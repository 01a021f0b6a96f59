package study

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/sheet"
	"trolley/pipeline/stats"
	"trolley/pipeline/workspace"
)

// Analyze is the environment of the analyze stage.
type Analyze struct {
	*env
	tables []*result.Table
	index  resultIndex
}

// resultIndex lists a study's results in the order of presentation.
type resultIndex struct {
	Tables  []string        `json:"tables"`
	Skipped []sheet.Skipped `json:"skipped,omitempty"`
}

// Add keeps result tables.
func (a *Analyze) Add(tables ...*result.Table) { a.tables = append(a.tables, tables...) }

// Skip says why results that rest on an optional table are not made.
func (a *Analyze) Skip(why string, tables ...string) {
	for _, name := range tables {
		a.index.Skipped = append(a.index.Skipped, sheet.Skipped{Name: name, Why: why})
	}
	a.Notef("skipped %s: %s", strings.Join(tables, ", "), why)
}

// Published returns the figures of the study's paper.
func (a *Analyze) Published() (claims.Published, error) { return published.Get(a) }

// Resampler returns a function that gives each named test its own stream of draws.
func (a *Analyze) Resampler(draws int) func(name ...string) stats.Resampling {
	master := a.Seed("resampling")
	return func(name ...string) stats.Resampling {
		return stats.Resampling{Draws: draws, Random: seed.Stream(master, name...)}
	}
}

func (e *env) analyze() error {
	a := &Analyze{env: e}
	if err := e.study.Analyze(a); err != nil {
		return err
	}
	calls, err := Calls.Get(a)
	if err != nil {
		return err
	}
	if calls.Len() > 0 {
		a.Add(failures(calls), usage(calls))
	} else {
		a.Skip("there is no calls table", "failures", "usage")
	}

	// A table that found no observations takes the source of the study as a whole.
	source := ""
	for _, t := range a.tables {
		source = lineage.Combine(source, t.Source)
	}
	for _, t := range a.tables {
		t.Source = cmp.Or(t.Source, source)
		data, err := t.Parquet()
		if err != nil {
			return fmt.Errorf("table %s: %w", t.Name, err)
		}
		e.work.Write(e.resultFile(t.Name), data)
		a.index.Tables = append(a.index.Tables, t.Name)
	}
	index, err := json.MarshalIndent(a.index, "", "  ")
	e.work.Write(e.indexFile(), append(index, '\n'))
	return err
}

func (e *env) resultFile(name string) string {
	return workspace.Results(e.study.Name, name+".parquet")
}

func (e *env) indexFile() string { return workspace.Results(e.study.Name, "index.json") }
