package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/samber/lo"

	"trolley/internal/engine/stage"
	"trolley/internal/render/methods"
	"trolley/internal/render/report"
	"trolley/internal/render/report/pages"
	"trolley/pipeline/chart"
	"trolley/pipeline/claims"
	"trolley/pipeline/guide"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/workspace"
)

const numbersFile = "numbers.tex"

// A Rendering collects a study's figures and tables.
type Rendering struct {
	*Scope
	Guide    guide.Guide
	records  map[string]*stage.Record // of the earlier stages
	results  []*result.Table
	unbought []*result.Table // are not written
	numbers  []sheet.Number
	summary  methods.Summary
	figures  []result.Figure
	numbered paper.Set      // the paper's tables and figures
	pages    map[string]int // of each figure so far
	jobs     []func() error
}

// Result returns a result table, or nil if the analysis skipped it.
func (r *Rendering) Result(name string) *result.Table {
	return cmp.Or(result.Named(r.results, name), result.Named(r.unbought, name))
}

// Figure queues a figure in all formats.
func (r *Rendering) Figure(name string, figure chart.Figure, from ...*result.Table) {
	if figure.IsEmpty() || len(from) > 0 && slices.Contains(r.unbought, from[0]) {
		r.Notef("skipped the figure %s: there is nothing to show", name)
		return
	}
	if !slices.ContainsFunc(from, func(t *result.Table) bool { return t != nil }) {
		r.Notef("warning: the figure %s names no table, so it is taken to rest on all; give Figure the tables that it shows", name)
		from = r.results
	}
	from = lo.Without(from, r.unbought...)
	figure.Simulated = slices.ContainsFunc(from, func(t *result.Table) bool { return t != nil && t.Source == lineage.Simulated })
	figure.Pilot = r.summary.Pilot
	for _, page := range figure.Pages() {
		r.pages[name]++
		r.addPage(workspace.PaperPage(name, r.pages[name]), page, from)
	}
}

func (r *Rendering) addPage(name string, page chart.Figure, from []*result.Table) {
	described := result.FigureOf(name, page.Title, page.Note, from)
	described.Bare = page.Bare
	r.figures = append(r.figures, described)
	if page.Bare {
		r.Work.Write(r.Paths.In(workspace.Figures, name+".txt"), []byte(page.Caption()+"\n"))
	}
	for _, format := range chart.Formats {
		r.later(r.Paths.In(workspace.Figures, name+"."+format), r.writeWithCopy, func() ([]byte, error) { return page.Encode(format) })
	}
	r.later(r.Paths.In(workspace.Report, name+pages.PhoneFigure), r.Work.Write, page.EncodeForPhone)
}

// writeWithCopy also puts the file into the report, which can then be served or sent by itself.
func (r *Rendering) writeWithCopy(file string, data []byte) {
	r.Work.Write(file, data)
	pages.WriteDownload(r.Work.Write, r.Paths.In(workspace.Report, path.Base(file)), data)
}

// Paper queues the results as the study's paper numbers them.
func (r *Rendering) Paper(items []paper.Item) {
	r.numbered = *paper.Build(r.Study.Name, r.Paths, items, r.summary.Pilot)
	writeWithCopy := func(file string, data []byte) {
		r.Work.Write(file, data)
		if name := path.Base(file); report.IsOffered(name) {
			pages.WriteDownload(r.Work.Write, r.Paths.Paper(workspace.Report, name), data)
		}
	}
	for _, file := range r.numbered.Files {
		r.later(file.Path, writeWithCopy, file.Encode)
	}
	for _, entry := range r.numbered.Entries {
		for i, page := range entry.Pages {
			name := workspace.PaperPage(entry.Name, i+1) + pages.PhoneFigure
			r.later(r.Paths.Paper(workspace.Report, name), r.Work.Write, page.EncodeForPhone)
		}
	}
}

// Form writes a workbook for people to fill in.
func (r *Rendering) Form(form sheet.Form) {
	if slices.Contains(r.unbought, form.Table) {
		return
	}
	r.later(r.Paths.In(workspace.Tables, form.Table.Name+".xlsx"), r.Work.WriteForm, form.Workbook)
}

// Headline makes a cell a LaTeX macro, and a number of the manuscript.
func (r *Rendering) Headline(name string, table *result.Table, column string, keys ...any) {
	if table != nil && !slices.Contains(r.unbought, table) {
		row := table.Find(keys...)
		r.numbers = append(r.numbers, sheet.NumberOf(r.Study.Name+" "+name, table, row, column))
		r.summary.Numbers = append(r.summary.Numbers, methods.NumberOf(name, r.Paths.Address(), table, row, column))
	}
}

// later queues a file, so that all are encoded at once on all cores.
func (r *Rendering) later(file string, write func(string, []byte), encode func() ([]byte, error)) {
	r.jobs = append(r.jobs, func() error {
		data, err := encode()
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		write(file, data)
		return nil
	})
}

func (s *Scope) render() error {
	r := &Rendering{Scope: s, pages: map[string]int{}}
	index, err := r.load()
	if err != nil {
		return err
	}
	if r.records, err = r.earlierRecords(); err != nil {
		return err
	}
	if r.summary.Pilot, err = r.isPilot(); err != nil {
		return err
	}
	book := sheet.Book{Study: r.Paths.Address(), Title: r.Study.Title, Skipped: index.Skipped}
	for _, t := range r.results {
		base := r.Paths.In(workspace.Tables, t.Name)
		r.later(base+".csv", r.Work.Write, t.Frame().CSV)
		if !t.Bulk {
			book.Tables = append(book.Tables, t)
			r.later(base+".tex", r.Work.Write, func() ([]byte, error) { return sheet.LaTeX(r.Study.Name, t), nil })
		}
	}
	r.later(r.Paths.Workbook(), r.writeWithCopy, book.Workbook)
	decided := r.Result(claims.Result.Name)
	for _, id := range decided.Levels("claim") {
		r.Headline(id, decided, "estimate", id)
		r.Headline(id+" low", decided, "ci_low", id)
		r.Headline(id+" high", decided, "ci_high", id)
		if claims.IsInLogOdds(decided.Find(id)) {
			r.Headline(id+" points", decided, "points", id)
			r.Headline(id+" points low", decided, "points_low", id)
			r.Headline(id+" points high", decided, "points_high", id)
		}
	}
	if err := r.Study.Render(r); err != nil {
		return err
	}
	r.warnOfUnknownKeys(r.results)
	r.Work.Write(r.Paths.In(workspace.DerivedFolder, numbersFile), sheet.Macros(r.Study.Title, r.numbers))
	r.later(r.Paths.FigureIndex(), r.Work.Write, func() ([]byte, error) {
		return json.MarshalIndent(slices.Concat(r.figures, r.numbered.Traced), "", "  ")
	})
	if err := r.report(index.Skipped); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	r.later(r.Paths.Summary(), r.Work.Write, r.summary.Encode)
	return errors.Join(lists.InParallel(len(r.jobs), func(i int) error { return r.jobs[i]() })...)
}

func (r *Rendering) load() (index resultIndex, err error) {
	if err := workspace.ReadJSON(r.Work, r.Paths.Results(indexFile), &index); err != nil {
		return index, r.unusable(r.Paths.Results(indexFile), err)
	}
	for _, name := range slices.Concat(index.Tables, index.Unbought) {
		table, err := workspace.ReadAs(r.Work, r.Paths.Results(name+parquet), result.ReadParquet)
		if err != nil {
			return index, r.unusable(r.Paths.Results(name+parquet), err)
		}
		if slices.Contains(index.Unbought, name) {
			r.unbought = append(r.unbought, table)
		} else {
			r.results = append(r.results, table)
		}
	}
	return index, nil
}
