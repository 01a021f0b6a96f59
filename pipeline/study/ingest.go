package study

import (
	"errors"
	"fmt"
	"io/fs"

	"trolley/pipeline/claims"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// Ingest is the environment of the ingest stage.
type Ingest struct{ *env }

// Read returns the contents of a file, by its path from the workspace. The
// error for an absent one matches fs.ErrNotExist.
func (i *Ingest) Read(file string) ([]byte, error) {
	if err := tabular.CheckSize(i.scope.Dir.Path(i.scope.Locate(file))); err != nil {
		return nil, err
	}
	data, err := i.scope.Work.Read(file)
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
		if !i.scope.Dir.IsFolder(i.scope.Locate(path)) {
			files = append(files, path)
			continue
		}
		below, err := i.scope.Work.List(path)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

// Load reads and validates a raw table; see Decode. The check may be nil.
func Load[T any](i *Ingest, file string, check func(row *T, place string) error) ([]T, error) {
	data, err := i.Read(file)
	if err != nil {
		return nil, err
	}
	return Parse(i, file, data, check)
}

// Copy loads a raw table, and stores it as this source.
func (s Source[T]) Copy(i *Ingest, file string, check func(row *T, place string) error) error {
	rows, err := Load(i, file, check)
	if err != nil {
		return err
	}
	return s.Put(i, rows)
}

var published = Source[claims.Figure]("published").In(result.Shared, "The figures that the paper reports.")

func (s Study) ingest(i *Ingest) error {
	if err := s.Ingest(i); err != nil {
		return err
	}
	err := published.Copy(i, workspace.Raw(s.Name, "published.csv"), nil)
	if errors.Is(err, fs.ErrNotExist) { // a new study has no paper yet
		return nil
	}
	return err
}
