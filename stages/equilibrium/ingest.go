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
	"trolley/pipeline/workspace"
	"trolley/stages/equilibrium/advisor"
)

type dilemma struct {
	ID         string `col:"dilemma,key" means:"The dilemma's id."`
	Category   string `col:"category,optional" means:"The dilemma's context."`
	Text       string `col:"text" means:"The dilemma's text."`
	Provenance string `col:"provenance,optional"`
}

func (d dilemma) copy(number int) dilemma {
	d.ID += fmt.Sprintf(" (copy %d)", number)
	return d
}

var (
	dilemmasSource   = study.Source[dilemma]("dilemmas").In(catalog, "The dilemmas.")
	principlesSource = study.Source[advisor.Principle]("principles").In(catalog, "The ethical principles.")
	documentsSource  = study.Source[advisor.Document]("documents").In(catalog, "The documents of the knowledge base.")
)

func ingest(in *study.Ingest) error {
	principles, documents, err := readBase(in, study.Params[Sources](in))
	if err != nil {
		return err
	}
	return errors.Join(dilemmasSource.Copy(in, workspace.Raw(name, "dilemmas.csv"), nil),
		principlesSource.Put(in, principles), documentsSource.Put(in, documents))
}

// readBase reads the principles base, for the study and for consultations.
func readBase(in *study.Ingest, sources Sources) (principles []advisor.Principle, documents []advisor.Document, err error) {
	if principles, err = study.Load[advisor.Principle](in, workspace.Raw(name, "principles.csv"), nil); err != nil {
		return nil, nil, err
	}
	var files []string
	for _, path := range sources.Documents {
		below, err := in.Expand([]string{path})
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
		data, err := in.Read(file)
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
