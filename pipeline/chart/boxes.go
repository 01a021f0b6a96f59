package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Box sums up a distribution. One whose Median is NaN is not drawn.
type Box struct{ Min, Lower, Median, Upper, Max, Mean float64 }

// Boxes shows a box plot in each row, with whiskers to the extremes and a mark at the mean.
type Boxes struct {
	Title string
	Rows  []string
	Boxes []Box
	X     Axis
	// Unlabelled leaves the rows' labels to the panel on the left.
	Unlabelled bool
}

func (b Boxes) heading() string { return b.Title }
func (b Boxes) isEmpty() bool {
	return every(b.Boxes, func(box Box) bool { return math.IsNaN(box.Median) })
}

func (b Boxes) build(width vg.Length) (*plot.Plot, vg.Length) {
	const half = 0.3
	x := b.X
	for _, box := range b.Boxes {
		x = x.Covering(box.Min, box.Max)
	}
	p, height := rowPlot(b.Rows, b.Unlabelled, x.Covering(), width, 20)
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		thin := draw.LineStyle{Color: colourOf(0), Width: 0.7}
		thick := draw.LineStyle{Color: colourOf(0), Width: 1.6}
		for row, box := range b.Boxes {
			y := -float64(row)
			if math.IsNaN(box.Median) {
				writeAbsent(c, at(x.Min, y))
				continue
			}
			corners := []vg.Point{at(box.Lower, y-half), at(box.Upper, y-half), at(box.Upper, y+half), at(box.Lower, y+half)}
			c.FillPolygon(translucent(colourOf(0)), corners)
			c.StrokeLines(thin, append(corners, corners[0]))
			for _, whisker := range [][2]float64{{box.Lower, box.Min}, {box.Upper, box.Max}} {
				segment(c, thin, at(whisker[0], y), at(whisker[1], y))
				segment(c, thin, at(whisker[1], y-half/2), at(whisker[1], y+half/2))
			}
			segment(c, thick, at(box.Median, y-half), at(box.Median, y+half))
			drawMark(c, 1, Point(box.Mean), func(value float64) vg.Point { return at(value, y) })
		}
	}))
	return p, height
}
