package chart

import (
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
)

// Pages divides a figure into as many as it takes for each to fit on a page. It
// breaks between rows of panels, and within one only if that alone is too tall.
func (f Figure) Pages() []Figure {
	on := func(grids ...grid) Figure {
		page := f
		page.page = grids
		return page
	}
	fits := func(grids ...grid) bool { return on(grids...).layOut().height <= pageHeight }
	if fits(f.grids()...) {
		return []Figure{f}
	}
	var pages []Figure
	var page []grid
	for _, g := range f.grids() {
		for i, row := range g.rows(fits) {
			longer := append(slices.Clone(page), row)
			if i > 0 { // it goes on under the same legend
				longer = append(slices.Clone(page[:len(page)-1]), page[len(page)-1].followedBy(row))
			}
			if len(page) > 0 && !fits(longer...) {
				pages = append(pages, on(page...))
				longer = []grid{row}
			}
			page = longer
		}
	}
	return append(pages, on(page...))
}

func (g grid) followedBy(next grid) grid {
	g.panels = slices.Concat(g.panels, next.panels)
	g.headings = slices.Concat(g.headings, next.headings)
	return g
}

// rows returns a grid for each row of panels, or for each piece of a row that does not fit.
func (g grid) rows(fits func(...grid) bool) (rows []grid) {
	for first := 0; first < len(g.panels); first += g.columns {
		row, end := g, min(first+g.columns, len(g.panels))
		row.panels, row.headings = g.panels[first:end], g.headings[first:end]
		pieces := []grid{row}
		for n := 2; n <= row.mostLabels() && !lo.EveryBy(pieces, func(piece grid) bool { return fits(piece) }); n++ {
			pieces = row.divided(n)
		}
		rows = append(rows, pieces...)
	}
	return rows
}

// A divisible panel has labelled rows, and can show some of them on the scale of all.
type divisible interface {
	labels() []string
	part(from, to int) Panel
}

func (g grid) mostLabels() (most int) {
	for _, panel := range g.panels {
		if d, ok := panel.(divisible); ok {
			most = max(most, len(d.labels()))
		}
	}
	return most
}

// divided cuts each panel of a row into n. One that cannot be cut is repeated.
func (g grid) divided(n int) []grid {
	pieces := slices.Repeat([]grid{g}, n)
	for i := range pieces {
		pieces[i].panels = slices.Clone(g.panels)
		for j, panel := range g.panels {
			if d, ok := panel.(divisible); ok && len(d.labels()) >= n {
				pieces[i].panels[j] = d.part(i*len(d.labels())/n, (i+1)*len(d.labels())/n)
			}
		}
	}
	return pieces
}

// cutEach cuts each series to some rows.
func cutEach[T any](series [][]T, from, to int) [][]T {
	return lists.Map(series, func(values []T) []T { return values[from:to] })
}

func (d Dots) labels() []string    { return d.Rows }
func (b Boxes) labels() []string   { return b.Rows }
func (s Stacks) labels() []string  { return s.Rows }
func (v Violins) labels() []string { return v.Rows }
func (h Heatmap) labels() []string { return h.Rows }

func (d Dots) part(from, to int) Panel {
	d.X = d.axis()
	d.Rows = d.Rows[from:to]
	d.Series = cutEach(d.Series, from, to)
	d.Clouds = cutEach(d.Clouds, from, to)
	d.Repeats = slices.Clone(d.Repeats)
	for i, repeat := range d.Repeats {
		d.Repeats[i].Values = cutEach(repeat.Values, from, to)
	}
	if d.Baseline.Name != "" {
		d.Baseline.Values = d.Baseline.Values[from:to]
	}
	return d
}

func (b Boxes) part(from, to int) Panel {
	first, end := from*b.perRow(), to*b.perRow()
	b.X = b.axis()
	b.Rows = b.Rows[from:to]
	b.Boxes = b.Boxes[first:end]
	if b.Outliers != nil {
		b.Outliers = b.Outliers[first:end]
	}
	return b
}

func (s Stacks) part(from, to int) Panel {
	s.X = s.axis()
	s.Rows = s.Rows[from:to]
	s.Series = cutEach(s.Series, from, to)
	return s
}

func (v Violins) part(from, to int) Panel {
	v.Rows = v.Rows[from:to]
	v.Counts = v.Counts[from:to]
	v.Marks = v.Marks[from:to]
	return v
}

func (h Heatmap) part(from, to int) Panel {
	h.Max = h.darkest()
	h.Totals = h.isTotal(to - 1)
	h.Rows = h.Rows[from:to]
	h.Values = h.Values[from:to]
	return h
}
