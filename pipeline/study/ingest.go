package study

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"trolley/pipeline/claims"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// Ingest is the environment of the ingest stage.
type Ingest struct{ *env }

// Read returns the contents of a file, by its path from the workspace. The
// error for an absent one matches fs.ErrNotExist.
func (i *Ingest) Read(file string) ([]byte, error) {
	if err := tabular.CheckSize(i.runner.Dir.Path(file)); err != nil {
		return nil, err
	}
	data, err := i.work.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; restore it, correct its path in %s, or run `trolley fetch` if it is a download",
			file, fs.ErrNotExist, workspace.ParamsFile)
	}
	return data, err
}

// Expand replaces each folder among paths with the files in and below it.
func (i *Ingest) Expand(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if !i.runner.Dir.IsFolder(path) {
			files = append(files, path)
			continue
		}
		below, err := i.work.List(path)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

// Load reads and validates a raw table; see tabular.Load. The check may be nil.
func Load[T any](i *Ingest, file string, check func(row *T, place string) error) ([]T, error) {
	data, err := i.Read(file)
	if err != nil {
		return nil, err
	}
	return tabular.Load(file, data, check)
}

// Copy loads a raw table, and stores it as this source.
func (s Source[T]) Copy(i *Ingest, file string, check func(row *T, place string) error) error {
	rows, err := Load(i, file, check)
	if err != nil {
		return err
	}
	return s.Put(i, rows)
}

// published holds the figures of the study's paper.
const published Source[claims.Figure] = "published"

func (e *env) ingest() error {
	i := &Ingest{e}
	if err := e.study.Ingest(i); err != nil {
		return err
	}
	err := published.Copy(i, workspace.Raw(e.study.Name, "published.csv"), nil)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // a new study has no paper yet
		return err
	}
	return i.imports()
}

// imports validates the user's tables. Annotations are observations at once;
// the other tables wait for generate, whose place they take.
func (i *Ingest) imports() error {
	files, err := readImports(i.work, i.study)
	if err != nil {
		return err
	}
	tables, err := decodeImports(i.study, files)
	if err != nil {
		return err
	}
	for _, t := range tables {
		if t.annotation {
			err = i.putObservations(t.name, t.rows)
		} else {
			err = i.putParquet(path.Join(importedFolder(i.study.Name), t.name+".parquet"), t.rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
