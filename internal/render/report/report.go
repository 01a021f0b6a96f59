// Package report writes report/, a static site that needs no server and no
// network. Each study writes its part when it renders, and Front joins them.
//
// The scorecard and the studies' pages are plain HTML. Rows and conversations are
// too many for a page each, so the scripts in assets load them in pieces; see pack.
package report

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"html/template"
	"maps"
	"slices"
	"strings"
	"sync"

	"trolley/internal/render/report/pages"
	"trolley/internal/review/trace"
	"trolley/pipeline/guide"
	"trolley/pipeline/lineage"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// Folder holds the report.
const Folder = workspace.Report

// format is the version of a study's summary and of its pieces.
const format = 3

var (
	//go:embed assets
	assets embed.FS
	//go:embed templates
	templateFiles embed.FS

	templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(template.FuncMap{
			"text": words.Printable, "whole": whole, "count": count, "list": words.List[string], "capital": words.Capital,
			"verdicts": func() []verdict { return allVerdicts },
			"wayBack":  func() template.HTML { return pages.PlaceOfWayBack },
		}).ParseFS(templateFiles, "templates/*"))
	})
)

// A Part is what the report shows of one study.
type Part struct {
	Outputs               workspace.Outputs
	Study, Title, Methods string
	Stops                 string // how far an adaptive run asked each model, and why
	Guide                 guide.Guide
	Catalog               *result.Catalog // may be nil
	Days                  []string        // on which real models were first and last called
	Tables                []*result.Table
	Skipped               []sheet.Skipped
	Figures               []result.Figure
	Paper                 []paper.Entry // its numbered tables and figures
	Params                map[string]json.RawMessage
	Sources               []trace.File

	Observations func(table string) (*tabular.Table, error) // nil for one that is absent
	Calls        *tabular.Table                             // may be nil
	Journals     []string

	// Keep, if set, reports whether a file from the last report stands, and need not be written. The
	// file follows from Calls and an observation table, or with no table from Calls and the journals.
	Keep func(file, table string) bool

	rowIDs    map[*result.Row]string
	addresses map[*result.Row]string // of each row's lineage
}

// Write passes the part's files to write, which must be safe for concurrent use.
func (p Part) Write(write func(file string, data []byte)) error {
	// The simulated journal's files have random names, and say nothing that the seed does not.
	p.Sources = slices.DeleteFunc(slices.Clone(p.Sources), func(f trace.File) bool {
		return p.Outputs.Holds(f.Path)
	})
	if p.Guide.Label == nil {
		p.Guide.Label = paper.Names(nil)
	}
	p.Guide.Item = cmp.Or(p.Guide.Item, "item")
	p.nameRows()
	talks, err := p.conversations()
	if err != nil {
		return err
	}
	k := packer{Part: p, write: write, talks: talks}
	downloads, err := k.putTables()
	if err != nil {
		return err
	}
	var details strings.Builder
	if err := templates().ExecuteTemplate(&details, "details", detailsView{p, downloads}); err != nil {
		return err
	}
	data, err := json.Marshal(p.summary(talks, template.HTML(details.String())))
	if err != nil {
		return err
	}
	write(summaryFile(p.Outputs.Of(p.Study)), data)
	return k.pack()
}

func (p *Part) nameRows() {
	p.rowIDs, p.addresses = map[*result.Row]string{}, map[*result.Row]string{}
	for _, t := range p.Tables {
		for row, id := range pages.RowIDs(t) {
			p.rowIDs[row], p.addresses[row] = id, pages.Lineage(p.Study, t.Name, id)
		}
	}
}

// Address returns that of a row's lineage, or "" for a row that is in none of the study's tables.
func (p Part) Address(row *result.Row) string { return p.addresses[row] }

// detailsView is what a study's page shows below its claims.
type detailsView struct {
	Part
	Downloads map[string][]link // by table
}

// Method returns a table's method in words.
func (d detailsView) Method(t *result.Table) string { return d.inWords(t, t.Method) }

func (p Part) source() (source string) {
	for _, t := range p.Tables {
		source = lineage.Combine(source, t.Source)
	}
	return source
}

// A Listing is a table that may lack some of the usual columns.
type Listing struct{ *result.Table }

// Table returns the named table, or nil.
func (p Part) Table(name string) *Listing {
	if t := result.Named(p.Tables, name); t != nil {
		return &Listing{t}
	}
	return nil
}

// Has reports whether the table has a column. A study's own table of claims may lack some.
func (l Listing) Has(column string) bool {
	return slices.ContainsFunc(l.Columns, func(c result.Column) bool { return c.Name == column })
}

// ModelFailures are one model's replies in all conditions.
type ModelFailures struct {
	Model                        string
	Calls, Failed, Missing, Kept float64
}

// Failures sums the table failures by model.
func (p Part) Failures() (models []ModelFailures) {
	t := p.Table("failures")
	if t == nil {
		return nil
	}
	for _, model := range t.Levels("model") {
		sum := ModelFailures{Model: model}
		for _, row := range t.Where("model", model).Where("cause", lineage.Pooled).Rows {
			sum.Calls += row.Number("calls")
			sum.Failed += row.Number("failed")
			sum.Missing += row.Number("missing")
			if t.Has("kept") {
				sum.Kept += row.Number("kept")
			}
		}
		models = append(models, sum)
	}
	return models
}

// Settings returns the parameters as sorted pairs of key and value.
func (p Part) Settings() (pairs [][2]string) {
	for _, key := range slices.Sorted(maps.Keys(p.Params)) {
		var value bytes.Buffer
		if json.Compact(&value, p.Params[key]) == nil {
			pairs = append(pairs, [2]string{key, value.String()})
		}
	}
	return pairs
}
