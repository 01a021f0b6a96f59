package trace

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"trolley/internal/engine/stage"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An Explanation covers some rows of a table, or of the tables behind a figure.
type Explanation struct {
	Format   int            `json:"format"`
	Study    string         `json:"study"`
	Variant  string         `json:"variant,omitempty"`
	Figure   *result.Figure `json:"figure,omitempty"`
	Results  []Result       `json:"results"`
	Files    []File         `json:"files"`
	Warnings []string       `json:"warnings,omitempty"`
}

// A Result is one row, and all that it rests on.
type Result struct {
	Table        string            `json:"table"`
	Keys         map[string]string `json:"keys"`
	Values       map[string]any    `json:"values"` // null for an empty cell
	Note         string            `json:"note,omitempty"`
	Source       string            `json:"source"`
	Caption      string            `json:"caption"`
	Method       string            `json:"method"`
	Settings     map[string]string `json:"settings,omitempty"`
	Command      string            `json:"command"`
	Observations []Selection       `json:"observations"`

	table *result.Table
	row   *result.Row
}

// A Selection is what a result took from one observation table.
type Selection struct {
	Table    string   `json:"table"`
	Scope    []string `json:"scope,omitempty"`
	Used     Rows     `json:"used"`
	Excluded []Rows   `json:"excluded,omitempty"`

	data *tabular.Table
}

// Rows are observations, with the calls or imported lines that they came from.
type Rows struct {
	Reason string   `json:"reason,omitempty"`
	Rows   []int    `json:"rows"` // from 1
	Calls  []string `json:"calls,omitempty"`
	Lines  []string `json:"lines,omitempty"`
}

// Explain explains the rows of a table or figure that match KEY=VALUE filters.
// A name with a picture's extension means the figure, where a table shares it.
func (o *Outputs) Explain(name string, filters []string) (*Explanation, error) {
	e := &Explanation{Format: 1, Study: o.study, Variant: o.run.Variant()}
	names, err := o.resolve(name, e)
	if err != nil {
		return nil, err
	}
	if e.Figure != nil && o.study == workspace.Comparison { // each study has a figure of its own rows
		filters = append([]string{"study=" + e.Figure.Name}, filters...)
	}
	tables := make([]*result.Table, len(names))
	for i, name := range names {
		if tables[i], err = o.Result(name); err != nil {
			return nil, err
		}
	}
	e.Figure.Narrow(tables)
	if tables, err = filter(tables, filters); err != nil {
		return nil, fmt.Errorf("%s/%s: %w", o.study, name, err)
	}
	var parquet []string
	for _, t := range tables {
		parquet = append(parquet, o.resultFile(t.Name))
		for _, row := range t.Rows {
			r, err := o.explainRow(t, row)
			if err != nil {
				return nil, err
			}
			for _, s := range r.Observations {
				parquet = append(parquet, o.paths.Observed(s.Table))
			}
			e.Results = append(e.Results, r)
		}
		file, rendered := o.resultFile(t.Name), o.records[stage.Render]
		shown := rendered != nil && rendered.Inputs[file] == o.records[stage.Analyze].Outputs[file]
		if !shown && o.study != workspace.Comparison { // which is made in one step
			e.Warnings = append(e.Warnings,
				fmt.Sprintf("tables/ and figures/ do not show this version of %s yet; run `%s`", t.Name, o.paths.Command("render")))
		}
	}
	e.Files, err = o.files(parquet)
	return e, err
}

// resolve returns the tables behind a name. If the name is a figure's, it sets e.Figure.
func (o *Outputs) resolve(name string, e *Explanation) ([]string, error) {
	extension := path.Ext(name)
	name = strings.TrimSuffix(name, extension)
	known := o.Tables()
	isPicture := slices.Contains([]string{".svg", ".png", ".pdf"}, extension)
	if !isPicture && slices.Contains(known, name) {
		return []string{name}, nil
	}
	figures, err := o.Figures()
	if err != nil {
		return nil, err
	}
	for _, f := range figures {
		known = append(known, f.Name+".svg")
		if f.Name == name {
			e.Figure = &f
			return f.Tables, nil
		}
	}
	if name == "" {
		return nil, fmt.Errorf("name one of the tables or figures of %s, as %s/NAME: %s", o.study, o.study, strings.Join(known, ", "))
	}
	return nil, fmt.Errorf("%s has no table or figure %q; did you mean %q?", o.study, name+extension, words.Nearest(name+extension, known))
}

// filter keeps the matching rows of the tables that have all of the keys.
func filter(tables []*result.Table, filters []string) ([]*result.Table, error) {
	for _, f := range filters {
		key, value, ok := strings.Cut(f, "=")
		var keys, values []string
		var narrowed []*result.Table
		for _, t := range tables {
			keys = append(keys, t.Keys()...)
			if slices.Contains(t.Keys(), key) {
				for _, row := range t.Rows {
					values = append(values, row.Text(key))
				}
				if part := t.Where(key, value); len(part.Rows) > 0 {
					narrowed = append(narrowed, part)
				}
			}
		}
		switch {
		case !ok || !slices.Contains(keys, key):
			return nil, fmt.Errorf("%q is not KEY=VALUE with one of the keys: %s", f, choices(keys))
		case narrowed == nil:
			return nil, fmt.Errorf("no row has %s; with the keys before it, %s is one of: %s", f, key, choices(values))
		}
		tables = narrowed
	}
	return tables, nil
}

func choices(list []string) string {
	return words.Clip(strings.Join(lists.SortedDistinct(list), ", "), 600)
}

func (o *Outputs) explainRow(t *result.Table, row *result.Row) (Result, error) {
	r := Result{
		Table: t.Name, Keys: map[string]string{}, Values: map[string]any{},
		Note: row.Note, Source: t.Source, Caption: t.Caption, Method: t.Method,
		Settings: row.Lineage.Settings, Command: row.Command(o.paths.Address()), table: t, row: row,
	}
	for _, c := range t.Columns {
		switch {
		case c.Format == result.Key:
			r.Keys[c.Name] = row.Text(c.Name)
		case c.Format == result.Text:
			r.Values[c.Name] = row.Text(c.Name)
		case math.IsNaN(row.Number(c.Name)):
			r.Values[c.Name] = nil
		default:
			r.Values[c.Name] = row.Number(c.Name)
		}
	}
	for _, chosen := range row.Lineage.Observations {
		data, err := o.stream(chosen.Table)
		if err != nil {
			return r, err
		}
		s := Selection{Table: chosen.Table, Scope: chosen.Scope, Used: rowsOf("", chosen.Used), data: data}
		for _, e := range chosen.Excluded {
			s.Excluded = append(s.Excluded, rowsOf(e.Reason, e.Rows))
		}
		r.Observations = append(r.Observations, s)
	}
	return r, nil
}

func rowsOf(reason string, positions lineage.Rows) Rows {
	rows := Rows{Reason: reason, Rows: make([]int, len(positions))}
	for i, at := range positions {
		rows.Rows[i] = at + 1
	}
	return rows
}

// Trace fills in the calls and imported lines of every result.
func (e *Explanation) Trace() {
	for _, r := range e.Results {
		for i := range r.Observations {
			s := &r.Observations[i]
			s.Used.trace(s.data)
			for j := range s.Excluded {
				s.Excluded[j].trace(s.data)
			}
		}
	}
}

func (r *Rows) trace(data *tabular.Table) {
	r.Calls, r.Lines = nil, nil
	seen := map[string]bool{}
	for _, row := range r.Rows {
		if line := cell(data, "origin", row); line != "" {
			// The calls that an imported row names may be in no journal here.
			r.Lines = append(r.Lines, line)
			continue
		}
		for key := range strings.FieldsSeq(cell(data, "calls", row)) {
			if !seen[key] {
				seen[key] = true
				r.Calls = append(r.Calls, key)
			}
		}
	}
}

// cell returns a value of a row that counts from 1, or "" if there is no such column.
func cell(data *tabular.Table, column string, row int) string {
	if c := data.Column(column); c != nil {
		return c.Cell(row - 1)
	}
	return ""
}
