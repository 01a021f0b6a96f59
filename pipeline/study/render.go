package study

import (
	"trolley/internal/engine"
	"trolley/pipeline/chart"
	"trolley/pipeline/guide"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/workspace"
)

// Render is the environment of the render stage. Every result table is written
// without the study's help; it adds figures, forms and headline numbers.
type Render struct {
	*env
	rendering *engine.Rendering
}

// Table returns a declared result, or nil if the analysis skipped it.
func (r *Render) Table(spec *result.Spec) *result.Table { return r.Result(spec.Name) }

// Result is Table by name, for a table that result.New made.
func (r *Render) Result(name string) *result.Table { return r.rendering.Result(name) }

// Figure writes a figure that was drawn from the given tables, any of which may be nil. It is marked
// Simulated if one of them is; naming none gives a warning. A figure with nothing to show is skipped.
// One that outgrows a page goes on in NAME_2, NAME_3 and so on, as does a further figure of the same name.
func (r *Render) Figure(name string, figure chart.Figure, from ...*result.Table) {
	r.rendering.Figure(name, figure, from...)
}

// Paper writes the results as the study's paper numbers and lays them out, with an index of them.
func (r *Render) Paper(items []paper.Item) { r.rendering.Paper(items) }

// Guide tells the report whose paper this is, and how to word and lay out what it shows.
func (r *Render) Guide(g guide.Guide) { r.rendering.Guide = g }

// Form writes a workbook for people to fill in.
func (r *Render) Form(form sheet.Form) { r.rendering.Form(form) }

// Headline makes a cell a macro in tables/numbers.tex. The claims' estimates and
// intervals are there already.
func (r *Render) Headline(name string, table *result.Table, column string, keys ...any) {
	r.rendering.Headline(name, table, column, keys...)
}

// File writes a file that is no table, such as a transcript, under tables/<study>.
func (r *Render) File(name string, data []byte) {
	r.scope.Work.Write(r.scope.Paths.In(workspace.Tables, name), data)
}
