package engine

import (
	"errors"
	"io"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/internal/ingest/imports"
	"trolley/internal/progress"
	"trolley/pipeline/workspace"
)

// ingest also validates the user's tables. Annotations are observations at once;
// the other tables wait for generate, whose place they take.
func (s *Scope) ingest() error {
	if err := s.Study.Ingest(s); err != nil {
		return err
	}
	files, err := s.Study.Kept(s.Work)
	if err != nil {
		return err
	}
	tables, err := s.Study.Tables(files)
	for _, t := range tables {
		if t.Annotation {
			err = errors.Join(err, s.PutObservations(t.Name, t.Rows))
		} else {
			err = errors.Join(err, s.tables.put(s.Paths.Imported(t.Name), t.Rows, false))
		}
	}
	return err
}

// ingested is what ingest leaves in memory.
type ingested struct {
	tables   memory // the study's sources, and the observations that it gives itself, such as people's answers
	imported bool   // imported tables take the place of generate
	read     *stage.Record
	warnings []string
}

// ingestInMemory says nothing, and writes no file.
func (e *Engine) ingestInMemory(s Study) (ingested, error) {
	in := ingested{tables: memory{}}
	scope := e.silent().inMemory(s, in.tables)
	err := scope.ingest()
	for path := range in.tables {
		if workspace.IsIn(scope.Paths.Imported(), path) {
			in.imported = true
			delete(in.tables, path)
		}
	}
	for _, kind := range s.Kinds {
		if kind.Annotation {
			delete(in.tables, scope.Paths.Observations(kind.Name))
		}
	}
	in.read, in.warnings = scope.Work.SoFar(), scope.warnings
	return in, e.failed(s, stage.Ingest, err)
}

func (e *Engine) silent() *Engine {
	silent := *e
	silent.Log = progress.New(io.Discard)
	silent.Command = Command{}
	return &silent
}

// Import keeps copies of the user's tables; see imports.Study.Add.
func (e *Engine) Import(s Study, paths []string) error {
	release, err := e.lock(s.Name)
	if err != nil {
		return err
	}
	defer release()
	tables, err := s.Add(e.Dir, paths, e.Log)
	if slices.ContainsFunc(tables, func(t imports.Table) bool { return !t.Annotation }) {
		e.noteImported(s)
	}
	return err
}

func (e *Engine) noteImported(s Study) {
	e.Log.Printf("%s: the imported tables are analysed, and no model is called; remove them from %s to generate again",
		s.Name, workspace.Imported(s.Name))
}
