package audit

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"text/template"

	"trolley/internal/engine/stage"
	"trolley/internal/review/codebook"
	"trolley/pipeline/lists"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

//go:embed readme.tmpl
var readme string

// addGuides adds what a stranger needs to read the deposit: a README and the codebook.
func (d *deposit) addGuides(runs []Run) error {
	type listed struct{ Title, Address, Report string }
	var studies []listed
	var tables []codebook.Table
	var programs []string
	for _, p := range d.parts {
		title, err1 := p.title()
		described, err2 := codebook.Read(p.Dir, p.paths, p.study)
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		studies = append(studies, listed{title, p.paths.Address(), p.Outputs.Path(workspace.Report, "index.html")})
		tables = append(tables, described...)
		programs = append(programs, p.records[stage.Analyze].Program)
	}
	for _, run := range runs {
		shared, err := codebook.Shared(run.Dir, run.Outputs)
		if err != nil {
			return err
		}
		tables = append(tables, shared...)
	}
	files, err := codebook.Files(tables)
	if err != nil {
		return err
	}
	maps.Copy(d.files, files)

	var text bytes.Buffer
	page := template.Must(template.New("README.md").Funcs(template.FuncMap{"plain": words.Markdown}).Parse(readme))
	err = page.Execute(&text, map[string]any{"About": d.About, "Studies": studies, "Programs": lists.SortedDistinct(programs)})
	d.files[page.Name()] = text.Bytes()
	return err
}

const orcidAddress = "https://orcid.org/"

var orcid = regexp.MustCompile(`^(?:\d{4}-){3}\d{3}[\dX]$`)

// Address returns the author's page at ORCID, or "".
func (a Author) Address() string {
	if a.ORCID == "" {
		return ""
	}
	return orcidAddress + strings.TrimPrefix(a.ORCID, orcidAddress)
}

func checkAuthors(authors []Author) error {
	for i, a := range authors {
		if strings.TrimSpace(a.Name) == "" {
			return fmt.Errorf("author %d has no name; give one, or remove the entry", i+1)
		}
		if a.ORCID != "" && !orcid.MatchString(strings.TrimPrefix(a.ORCID, orcidAddress)) {
			return fmt.Errorf("the ORCID of %s is %q; write it as 0000-0002-1825-0097", a.Name, a.ORCID)
		}
	}
	return nil
}

// people returns references to the authors, and the crate's entities for them and their institutions.
func (d *deposit) people() (authors, entities []entity) {
	var institutions []string
	for i, a := range d.Authors {
		id := cmp.Or(a.Address(), fmt.Sprint("#author-", i+1))
		person := entity{"@id": id, "@type": "Person", "name": a.Name}
		if a.Affiliation != "" {
			number := 1 + lists.Include(&institutions, a.Affiliation)
			person["affiliation"] = ref(fmt.Sprint("#institution-", number))
		}
		authors = append(authors, ref(id))
		entities = append(entities, person)
	}
	for i, name := range institutions {
		entities = append(entities, entity{"@id": fmt.Sprint("#institution-", i+1), "@type": "Organization", "name": name})
	}
	return authors, entities
}
