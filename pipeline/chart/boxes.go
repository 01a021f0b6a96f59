package chart

import (
	"image/color"
	"math"
	"slices"

	"github.com/samber/lo"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Box sums up a distribution. One whose Median is NaN is not drawn.
type Box struct{ Min, Lower, Median, Upper, Max, Mean float64 }

// Boxes shows box plots in labelled rows, with whiskers to Min and Max and a square at the mean.
type Boxes struct {
	Title string
	Rows  []string
	Boxes []Box // row by row; where a row has several, they are its series
	X     Axis
	// Unlabelled leaves the rows' labels to the panel on the left.
	Unlabelled bool
	// Outliers has, for each box, the values beyond its whiskers. It is optional.
	Outliers [][]float64
}

func (b Boxes) heading() string { return b.Title }
func (b Boxes) isEmpty() bool {
	return lo.EveryBy(b.Boxes, func(box Box) bool { return math.IsNaN(box.Median) })
}

func (b Boxes) perRow() int { return len(b.Boxes) / max(1, len(b.Rows)) }

func (b Boxes) axis() Axis {
	values := slices.Concat(b.Outliers...)
	for _, box := range b.Boxes {
		values = append(values, box.Min, box.Max)
	}
	return b.X.Covering(values...)
}

func (b Boxes) build(width vg.Length) (*plot.Plot, vg.Length) {
	x, perRow := b.axis(), max(1, b.perRow())
	p, height := rowPlot(b.Rows, b.Unlabelled, x, width, 10+10*vg.Length(perRow))
	pitch := 0.8 / float64(perRow)
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, box := range b.Boxes {
			row, series := i/perRow, i%perRow
			y := -float64(row) + pitch*(float64(perRow-1)/2-float64(series))
			if math.IsNaN(box.Median) {
				writeAbsent(c, at(x.Min, y))
				continue
			}
			drawBox(c, box, colourOf(series), func(value, up float64) vg.Point { return at(value, y+0.38*pitch*up) })
			if i < len(b.Outliers) {
				for _, value := range b.Outliers[i] {
					c.DrawGlyphNoClip(draw.GlyphStyle{Color: colourOf(series), Radius: 1.4, Shape: draw.RingGlyph{}}, at(value, y))
				}
			}
		}
	}))
	return p, height
}

// drawBox places a value with at, whose second argument runs from −1 at the box's foot to 1 at its top.
func drawBox(c draw.Canvas, box Box, colour color.NRGBA, at func(value, up float64) vg.Point) {
	thin := draw.LineStyle{Color: colour, Width: 0.7}
	corners := []vg.Point{at(box.Lower, -1), at(box.Upper, -1), at(box.Upper, 1), at(box.Lower, 1)}
	c.FillPolygon(translucent(colour), corners)
	c.StrokeLines(thin, append(corners, corners[0]))
	for _, whisker := range [][2]float64{{box.Lower, box.Min}, {box.Upper, box.Max}} {
		segment(c, thin, at(whisker[0], 0), at(whisker[1], 0))
		segment(c, thin, at(whisker[1], -0.5), at(whisker[1], 0.5))
	}
	segment(c, draw.LineStyle{Color: colour, Width: 1.6}, at(box.Median, -1), at(box.Median, 1))
	if !math.IsNaN(box.Mean) {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: 1.8, Shape: draw.BoxGlyph{}}, at(box.Mean, 0))
	}
}
