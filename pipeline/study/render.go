package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/report"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/stats"
	"trolley/pipeline/trace"
	"trolley/pipeline/workspace"
)

const numbersFile = "numbers.tex"

// Render is the environment of the render stage. Every result table is written
// without the study's help; it adds figures, forms and headline numbers.
type Render struct {
	*env
	tables  []*result.Table
	numbers []sheet.Number
	figures []trace.Figure
	jobs    []func() error
}

// Result returns a result table, or nil if the analysis skipped it.
func (r *Render) Result(name string) *result.Table { return result.Named(r.tables, name) }

// Figure writes a figure that was drawn from the given tables, any of which may
// be nil. A figure with nothing to show is skipped.
func (r *Render) Figure(name string, figure chart.Figure, from ...*result.Table) {
	if figure.IsEmpty() {
		r.Notef("skipped the figure %s: there is nothing to show", name)
		return
	}
	figure.Simulated = slices.ContainsFunc(from, func(t *result.Table) bool { return t != nil && t.Source == lineage.Simulated })
	listed := trace.Figure{Name: name, Title: figure.Title, Note: figure.Note}
	for _, t := range from {
		if t != nil && !slices.Contains(listed.Tables, t.Name) {
			listed.Tables = append(listed.Tables, t.Name)
		}
	}
	r.figures = append(r.figures, listed)
	write := func(file string, data []byte) {
		r.work.Write(file, data)
		if path.Ext(file) == ".svg" {
			r.work.Write(report.FigureFile(r.study.Name, name), data)
		}
	}
	for _, format := range chart.Formats {
		r.later(path.Join(workspace.Figures, r.study.Name, name+"."+format), write, func() ([]byte, error) { return figure.Encode(format) })
	}
}

// Form writes a workbook for people to fill in.
func (r *Render) Form(form sheet.Form) {
	r.later(path.Join(workspace.Tables, r.study.Name, form.Table.Name+".xlsx"), r.work.WriteForm, form.Workbook)
}

// Headline makes a cell a macro in tables/numbers.tex. The claims' estimates and
// intervals are there already.
func (r *Render) Headline(name string, table *result.Table, column string, keys ...any) {
	if table != nil {
		r.numbers = append(r.numbers, sheet.NumberOf(r.study.Name+" "+name, table, table.Find(keys...), column))
	}
}

// later queues a file, so that all are encoded at once on all cores.
func (r *Render) later(file string, write func(string, []byte), encode func() ([]byte, error)) {
	r.jobs = append(r.jobs, func() error {
		data, err := encode()
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		write(file, data)
		return nil
	})
}

func (e *env) render() error {
	r := &Render{env: e}
	index, err := r.load()
	if err != nil {
		return err
	}
	book := sheet.Book{Study: e.study.Name, Title: e.study.Title, Skipped: index.Skipped}
	for _, t := range r.tables {
		base := path.Join(workspace.Tables, e.study.Name, t.Name)
		r.later(base+".csv", e.work.Write, t.Frame().CSV)
		if !t.Bulk {
			book.Tables = append(book.Tables, t)
			r.later(base+".tex", e.work.Write, func() ([]byte, error) { return sheet.LaTeX(e.study.Name, t), nil })
		}
	}
	r.later(path.Join(workspace.Tables, e.study.Name+".xlsx"), e.work.Write, book.Workbook)
	claims := r.Result("claims")
	for _, id := range claims.Levels("claim") {
		r.Headline(id, claims, "estimate", id)
		r.Headline(id+" low", claims, "ci_low", id)
		r.Headline(id+" high", claims, "ci_high", id)
	}
	if err := e.study.Render(r); err != nil {
		return err
	}
	e.work.Write(workspace.Derived(e.study.Name, numbersFile), sheet.Macros(e.study.Title, r.numbers))
	r.later(trace.FiguresFile(e.study.Name), e.work.Write, func() ([]byte, error) { return json.MarshalIndent(r.figures, "", "  ") })
	if err := r.report(index.Skipped); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	return errors.Join(stats.Each(len(r.jobs), func(i int) error { return r.jobs[i]() })...)
}

func (r *Render) load() (index resultIndex, err error) {
	data, err := r.work.Read(r.indexFile())
	if err == nil {
		err = json.Unmarshal(data, &index)
	}
	if err != nil {
		return index, r.unusable(r.indexFile(), err)
	}
	for _, name := range index.Tables {
		data, err := r.work.Read(r.resultFile(name))
		if err != nil {
			return index, err
		}
		table, err := result.ReadParquet(data)
		if err != nil {
			return index, r.unusable(r.resultFile(name), err)
		}
		r.tables = append(r.tables, table)
	}
	return index, nil
}

// File writes a file that is no table, such as a transcript, under tables/<study>.
func (r *Render) File(name string, data []byte) {
	r.work.Write(path.Join(workspace.Tables, r.study.Name, name), data)
}
