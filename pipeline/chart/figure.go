// Package chart draws figures in one theme, at the width of a journal's page.
// A study says what to show; layout follows from the labels and the number of
// panels, so that nothing overlaps with one model or thirty.
package chart

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/samber/lo"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
)

// Formats are the file types that Encode writes.
var Formats = []string{"png", "svg", "pdf"}

const (
	pageWidth   = 7 * vg.Inch
	columnWidth = 241 // points, or 85 mm
	pageHeight  = 9 * vg.Inch
	margin      = vg.Length(10)
	gap         = vg.Length(14)
	dpi         = 300
)

// A Mark is a value with an interval. Either may be NaN, and is then not drawn.
type Mark struct{ Value, Low, High float64 }

// Point returns a mark without an interval.
func Point(value float64) Mark { return Mark{value, math.NaN(), math.NaN()} }

func (m Mark) hasInterval() bool { return !math.IsNaN(m.Low) && !math.IsNaN(m.High) }

// Extent returns all numbers of some series of marks, for Axis.Covering.
func Extent(series ...[]Mark) (values []float64) {
	for _, m := range slices.Concat(series...) {
		values = append(values, m.Value, m.Low, m.High)
	}
	return values
}

func noValues(series [][]Mark) bool {
	return lo.EveryBy(slices.Concat(series...), func(m Mark) bool { return math.IsNaN(m.Value) })
}

// A Panel is one plot of a figure, such as Dots or Lines.
type Panel interface {
	heading() string
	isEmpty() bool
	// build returns the plot, and the height of its data area, for about this width.
	build(width vg.Length) (*plot.Plot, vg.Length)
}

// A Figure is a grid of panels.
type Figure struct {
	Title     string
	Note      string   // says what the marks and intervals are
	Legend    []string // names the series, which have the same order in all panels
	Columns   int      // 0 is 1
	Panels    []Panel
	Simulated bool
	Pilot     bool

	// Below are further grids, of which only the legend, columns and panels count.
	Below []Figure
	// Narrow asks for the width of one column of a journal. Labels that need the whole page still get it.
	Narrow bool
	// Bare leaves the title and the note to a caption, and gives the panels letters.
	Bare bool

	page []grid // what Pages put on this page, in place of Panels and Below
}

// IsEmpty reports whether no panel has a value to show.
func (f Figure) IsEmpty() bool {
	return lo.EveryBy(f.grids(), func(g grid) bool { return lo.EveryBy(g.panels, Panel.isEmpty) })
}

// mark says why the figure shows no finding. It is "" for one that does.
func (f Figure) mark() string {
	switch {
	case f.Simulated:
		return lineage.SimulatedMark
	case f.Pilot:
		return lineage.PilotMark
	}
	return ""
}

// Caption returns the text that goes beside a bare figure.
func (f Figure) Caption() string {
	return words.Printable(words.Either(f.mark() == "", "", f.mark()+". ") + f.Title + ". " + f.Note)
}

// Encode returns the figure as a file. Equal figures give equal bytes.
func (f Figure) Encode(format string) ([]byte, error) {
	l := f.layOut()
	switch format {
	case "png":
		canvas := vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(dpi), vgimg.UseBackgroundColor(paper))
		l.draw(draw.New(canvas))
		return encodePNG(canvas.Image().(*image.RGBA))
	case "svg":
		return l.svg()
	case "pdf":
		canvas := newPDF(l.width, l.height, f.Title)
		l.draw(draw.NewCanvas(canvas, l.width, l.height))
		var out bytes.Buffer
		err := canvas.doc.Output(&out)
		return out.Bytes(), err
	}
	return nil, fmt.Errorf("unknown figure format %q", format)
}
