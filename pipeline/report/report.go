// Package report writes report/, a static site that needs no server and no
// network. Each study writes its part when it renders, and Front joins them.
//
// index.html is plain HTML. Lineage and transcripts are too many for a page
// each, so trace.html loads them in pieces; see pack.
package report

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"trolley/internal/compare"
	"trolley/internal/frozen"
	"trolley/internal/layout"
	"trolley/pipeline/frame"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/trace"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// Folder holds the report.
const Folder = workspace.Report

var (
	//go:embed assets
	assets embed.FS
	//go:embed index.tmpl
	indexTemplate string

	pages = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(template.FuncMap{"shown": shown, "number": number, "text": words.Printable}).Parse(indexTemplate))
	})
)

// A Part is what the report shows of one study.
type Part struct {
	Outputs               layout.Outputs
	Study, Title, Methods string
	Tables                []*result.Table
	Skipped               []sheet.Skipped
	Figures               []trace.Figure
	Params                map[string]json.RawMessage
	Sources               []trace.File

	Observations func(table string) (*frame.Table, error) // nil for one that is absent
	Calls        *frame.Table                             // may be nil
	Journals     []string

	// Keep, if set, reports whether a file from the last report stands, and need not be written. The
	// file follows from Calls and an observation table, or with no table from Calls and the journals.
	Keep func(file, table string) bool
}

// fragments are a study's pieces of index.html.
type fragments struct {
	Study, Title    string
	Simulated       bool
	Claims, Details template.HTML
}

// front is what index.html shows.
type front struct {
	Parts      []fragments
	Variant    string
	Comparison compare.State
	Plans      frozen.Adherences
}

func fragmentsFile(study layout.Study) string { return study.In(layout.Derived, "report.json") }

// FigureFile returns where the report keeps its copy of a figure.
func FigureFile(study, name string) string {
	return layout.Outputs{}.Of(study).In(layout.Report, name+".svg")
}

// Write passes the part's files to write, which must be safe for concurrent use.
func (p Part) Write(write func(file string, data []byte)) error {
	// The simulated journal's files have random names, and say nothing that the seed does not.
	p.Sources = slices.DeleteFunc(slices.Clone(p.Sources), func(f trace.File) bool {
		return p.Outputs.Holds(f.Path)
	})
	var claims, details strings.Builder
	if err := errors.Join(pages().ExecuteTemplate(&claims, "claims", p), pages().ExecuteTemplate(&details, "details", p)); err != nil {
		return err
	}
	data, err := json.Marshal(fragments{p.Study, p.Title, p.Simulated(), template.HTML(claims.String()), template.HTML(details.String())})
	if err != nil {
		return err
	}
	write(fragmentsFile(p.Outputs.Of(p.Study)), data)
	return p.pack(write)
}

// Front is FrontOf for the main run.
func Front(dir workspace.Dir, studies []string) (map[string][]byte, error) {
	return FrontOf(dir, layout.Outputs{}, studies)
}

// FrontOf returns index.html and the assets, by path.
func FrontOf(dir workspace.Dir, outputs layout.Outputs, studies []string) (map[string][]byte, error) {
	var parts []fragments
	for _, study := range studies {
		// A part that is absent or cut short is being written, by a process that comes here next.
		var part fragments
		if data, err := dir.Read(fragmentsFile(outputs.Of(study))); err == nil && json.Unmarshal(data, &part) == nil {
			parts = append(parts, part)
		}
	}
	adherences, err := frozen.Compare(dir, outputs, studies)
	if err != nil {
		return nil, err
	}
	comparison, err := compare.StateOf(dir, outputs)
	if err != nil {
		return nil, err
	}
	var index bytes.Buffer
	if err := pages().ExecuteTemplate(&index, "index", front{parts, outputs.Variant(), comparison, adherences}); err != nil {
		return nil, err
	}
	files := map[string][]byte{outputs.Path(layout.Report, "index.html"): index.Bytes()}
	entries, err := fs.ReadDir(assets, "assets")
	for _, entry := range entries {
		if files[outputs.Path(layout.Report, entry.Name())], err = assets.ReadFile("assets/" + entry.Name()); err != nil {
			break
		}
	}
	return files, err
}

// Simulated reports whether any table rests on a simulated model.
func (p Part) Simulated() bool {
	return slices.ContainsFunc(p.Tables, func(t *result.Table) bool { return t.Source == lineage.Simulated })
}

// A Listing is a table with the study that it belongs to.
type Listing struct {
	Study string
	*result.Table
}

// Table returns the named table, or nil.
func (p Part) Table(name string) *Listing {
	if t := result.Named(p.Tables, name); t != nil {
		return &Listing{p.Study, t}
	}
	return nil
}

// Has reports whether the table has a column. A study's own table of claims may lack some.
func (l Listing) Has(column string) bool {
	return slices.ContainsFunc(l.Columns, func(c result.Column) bool { return c.Name == column })
}

// IsLong reports whether the table is left to a page of its own, to keep the index quick.
func (l Listing) IsLong() bool { return l.Bulk || len(l.Rows) > 150 }

// ModelFailures are one model's replies in all conditions.
type ModelFailures struct {
	Model                  string
	Calls, Failed, Missing float64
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
			sum.Calls = sum.Calls + row.Number("calls")
			sum.Failed = sum.Failed + row.Number("failed")
			sum.Missing = sum.Missing + row.Number("missing")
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

// shown returns a cell for reading. The lineage page has all of its digits.
func shown(row *result.Row, c result.Column) string {
	if c.Format.IsText() {
		return words.Printable(row.Text(c.Name))
	}
	switch x := row.Number(c.Name); {
	case c.Format == result.P && x < 0.001:
		return "<0.001"
	case c.Format == result.Count:
		return format(x, 0)
	case c.Format == result.Percent:
		return format(x, 1)
	default:
		return number(x)
	}
}

func number(x float64) string { return format(x, 3) }

func format(x float64, decimals int) string {
	if math.IsNaN(x) {
		return "–"
	}
	text := strconv.FormatFloat(math.Abs(x), 'f', decimals, 64)
	if x < 0 && strings.Trim(text, "0.") != "" {
		return "−" + text
	}
	return text
}
