package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/pipeline/llm"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// A Scope is one study at work in one stage. What it reads and writes is noted in Work.
type Scope struct {
	*Engine
	Study  Study
	Work   *stage.Work
	Paths  workspace.StudyOutputs
	tables tableStore

	// These are for a plan to show.
	Preview  []llm.Message
	warnings []string
}

// NewScope returns a scope whose tables are files.
func (e *Engine) NewScope(s Study) *Scope {
	work := e.Begin(s.Name)
	return &Scope{Engine: e, Study: s, Work: work, Paths: e.Outputs.Of(s.Name), tables: files{work}}
}

// inMemory returns a scope that leaves the workspace as it is.
func (e *Engine) inMemory(s Study, tables memory) *Scope {
	scope := e.NewScope(s)
	scope.tables = tables
	return scope
}

// Notef tells the user something.
func (s *Scope) Notef(format string, args ...any) {
	s.Log.Printf("%s: %s", s.Study.Name, fmt.Sprintf(format, args...))
}

// Warn tells the user something that a plan must also tell.
func (s *Scope) Warn(text string) {
	if !slices.Contains(s.warnings, text) {
		s.warnings = append(s.warnings, text)
		s.Notef("warning: %s", text)
	}
}

// A tableStore keeps tables under their paths, which have no extension.
type tableStore interface {
	put(path string, table *tabular.Table, alsoCSV bool) error
	get(path string) (*tabular.Table, error) // nil for one that is absent
}

type memory map[string]*tabular.Table

func (m memory) put(path string, table *tabular.Table, _ bool) error {
	m[path] = table
	return nil
}

func (m memory) get(path string) (*tabular.Table, error) { return m[path], nil }

const parquet = ".parquet"

type files struct{ work *stage.Work }

func (f files) put(path string, table *tabular.Table, alsoCSV bool) error {
	err := f.work.Stream(path+parquet, table.WriteParquet)
	if alsoCSV && err == nil {
		err = f.work.Stream(path+".csv", table.WriteCSV)
	}
	return err
}

func (f files) get(path string) (*tabular.Table, error) {
	file, err := f.work.Open(path + parquet)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return tabular.StreamParquet(file)
}

// PutSource stores a table of ingest's.
func (s *Scope) PutSource(name string, table *tabular.Table) error {
	return s.tables.put(s.Paths.Sources(name), table, false)
}

// PutObservations stores a table as Parquet, and as CSV for export.
func (s *Scope) PutObservations(name string, table *tabular.Table) error {
	return s.tables.put(s.Paths.Observations(name), table, true)
}

func (s *Scope) frame(path string) (*tabular.Table, error) {
	table, err := s.tables.get(path)
	return table, s.unusable(path+parquet, err)
}

// Rows returns the rows of the table at a path. An absent table has none.
func Rows[T any](s *Scope, path string) ([]T, error) {
	table, err := s.frame(path)
	if table == nil || err != nil {
		return nil, err
	}
	rows, err := tabular.ToStructs[T](table)
	return rows, s.unusable(path+parquet, err)
}

// Levels returns the values in a column of the table at a path. An absent table or column has none.
func (s *Scope) Levels(path, column string) (map[string]bool, error) {
	table, err := s.frame(path)
	if table == nil || err != nil {
		return nil, err
	}
	levels := map[string]bool{}
	if c := table.Column(column); c != nil {
		for row := range table.Len() {
			levels[c.Cell(row)] = true
		}
	}
	return levels, nil
}

// unusable adds the remedy to an error about a derived file. It returns nil for nil.
func (s *Scope) unusable(file string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w; `%s` makes it again", file, err, s.Paths.Command("run"))
}
