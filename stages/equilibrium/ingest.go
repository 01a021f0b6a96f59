package equilibrium

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"trolley/pipeline/document"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
	"trolley/stages/equilibrium/advisor"
)

type dilemma struct {
	ID         string `col:"dilemma,key"`
	Category   string `col:"category,optional"`
	Text       string `col:"text"`
	Provenance string `col:"provenance,optional"`
}

const (
	dilemmasSource   study.Source[dilemma]           = "dilemmas"
	principlesSource study.Source[advisor.Principle] = "principles"
	documentsSource  study.Source[advisor.Document]  = "documents"
)

func ingest(in *study.Ingest) error {
	principles, documents, err := readBase(in, study.Params[Sources](in))
	if err != nil {
		return err
	}
	return errors.Join(dilemmasSource.Copy(in, workspace.Raw(name, "dilemmas.csv"), nil), principlesSource.Put(in, principles), documentsSource.Put(in, documents))
}

// rawFiles is the part of study.Ingest that a consultation needs too.
type rawFiles interface {
	Read(file string) ([]byte, error)
	Expand(paths []string) ([]string, error)
}

// readBase reads the principles base.
func readBase(from rawFiles, sources Sources) (principles []advisor.Principle, documents []advisor.Document, err error) {
	file := workspace.Raw(name, "principles.csv")
	data, err := from.Read(file)
	if err != nil {
		return nil, nil, err
	}
	if principles, err = tabular.Load[advisor.Principle](file, data, nil); err != nil {
		return nil, nil, err
	}
	var files []string
	for _, path := range sources.Documents {
		below, err := from.Expand([]string{path})
		if err != nil {
			return nil, nil, err
		} else if len(below) == 0 {
			return nil, nil, params.Invalid("documents", "%s holds no file; put documents there, or remove it from the list", path)
		}
		files = append(files, below...)
	}
	given := len(files)
	for _, page := range sources.Files() {
		files = append(files, workspace.Fetched(name, page.Name))
	}
	for i, file := range files {
		if slices.Contains(files[:i], file) {
			continue
		}
		data, err := from.Read(file)
		if errors.Is(err, fs.ErrNotExist) && i >= given {
			return nil, nil, fmt.Errorf("%s has not been saved yet; run `trolley fetch %s`", file, name)
		} else if err != nil {
			return nil, nil, err
		}
		text, err := document.Text(file, data)
		if err != nil {
			return nil, nil, err
		}
		documents = append(documents, advisor.Document{Name: filepath.Base(file), Text: text})
	}
	return principles, documents, nil
}
