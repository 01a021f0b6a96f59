package study

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"trolley/pipeline/ask"
	"trolley/pipeline/frame"
	"trolley/pipeline/lineage"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// importedFolder holds the user's tables once they are validated, until generate adopts them.
func importedFolder(study string) string { return workspace.Derived(study, "imported") }

func sourcesFolder(study string) string { return workspace.Derived(study, "sources") }

func (e *env) sourceFile(table string) string {
	return path.Join(sourcesFolder(e.study.Name), table+".parquet")
}

func (e *env) observationFile(table string) string {
	return workspace.Observations(e.study.Name, table+".parquet")
}

// A Source names a table that ingest writes: stimuli, or reference data.
type Source[T any] string

// Put stores the table.
func (s Source[T]) Put(i *Ingest, rows []T) error {
	return i.putParquet(i.sourceFile(string(s)), frame.FromStructs(rows))
}

// Get returns the table, or nil if ingest wrote none.
func (s Source[T]) Get(from Env) ([]T, error) {
	e := from.base()
	return getRows[T](e, e.sourceFile(string(s)))
}

// A Table describes an observation table, whose row type embeds lineage.Origin.
type Table[T lineage.Observation] struct {
	Name string
	// Annotation marks a table that only users supply, and that joins the
	// generated data when imported, where any other would replace it.
	Annotation bool
	// Check, if set, completes or refuses an imported row.
	Check func(*T) error
}

// Calls is the table that generate writes for every study.
var Calls = Table[ask.Call]{Name: "calls"}

// Put stores the table as Parquet, and as CSV for export.
func (t Table[T]) Put(g *Generate, rows []T) error {
	return g.putObservations(t.Name, frame.FromStructs(rows))
}

// Get returns all rows of the table. An absent table has none.
func (t Table[T]) Get(a *Analyze) (lineage.Set[T], error) {
	rows, err := getRows[T](a.env, a.observationFile(t.Name))
	return lineage.All(t.Name, rows), err
}

// Importable is a Table of any row type.
type Importable interface {
	layout() layout
	decode([]*tabular.Sheet) (*frame.Table, error)
}

type layout struct {
	name          string
	annotation    bool
	all, required []string
}

func (t Table[T]) layout() layout {
	all, required := tabular.Columns[T]()
	return layout{t.Name, t.Annotation, all, required}
}

func (t Table[T]) decode(sheets []*tabular.Sheet) (*frame.Table, error) {
	rows, err := tabular.Decode(sheets, func(row *T, place string) error {
		any(row).(interface{ ImportedAt(string) }).ImportedAt(place)
		if t.Check == nil {
			return nil
		}
		return t.Check(row)
	})
	return frame.FromStructs(rows), err
}

func (e *env) putParquet(file string, table *frame.Table) error {
	if m := e.runner.memory; m != nil {
		m[file] = table
		return nil
	}
	data, err := table.Parquet()
	e.work.Write(file, data)
	return err
}

func (e *env) putObservations(name string, table *frame.Table) error {
	if e.runner.memory != nil {
		return e.putParquet(e.observationFile(name), table)
	}
	data, err := table.CSV()
	e.work.Write(workspace.Observations(e.study.Name, name+".csv"), data)
	return errors.Join(err, e.putParquet(e.observationFile(name), table))
}

// getFrame returns nil for a table that is absent.
func (e *env) getFrame(file string) (*frame.Table, error) {
	if m := e.runner.memory; m != nil {
		return m[file], nil
	}
	data, err := e.work.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	table, err := frame.ReadParquet(data)
	if err != nil {
		return nil, e.unusable(file, err)
	}
	return table, nil
}

func getRows[T any](e *env, file string) ([]T, error) {
	table, err := e.getFrame(file)
	if table == nil {
		return nil, err
	}
	rows, err := frame.ToStructs[T](table)
	if err != nil {
		return nil, e.unusable(file, err)
	}
	return rows, nil
}

func (e *env) unusable(file string, err error) error {
	return fmt.Errorf("%s: %w; `trolley run %s` makes it again", file, err, e.study.Name)
}
