package chart

import (
	"math"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Stacks shows in each row the parts of a whole, end to end, with their values.
// In a grid of Stacks alone, the legend shows blocks of colour.
type Stacks struct {
	Title  string
	Rows   []string
	Series [][]float64 // for each part, a value for each row
	X      Axis
	// Unlabelled leaves the rows' labels to the panel on the left.
	Unlabelled bool
}

func (s Stacks) heading() string { return s.Title }
func (s Stacks) isEmpty() bool   { return lo.EveryBy(slices.Concat(s.Series...), math.IsNaN) }

func (s Stacks) axis() Axis {
	ends := make([]float64, len(s.Rows))
	for _, values := range s.Series {
		for row, value := range values {
			if value > 0 {
				ends[row] += value
			}
		}
	}
	return s.X.Covering(append(ends, 0)...)
}

func (s Stacks) build(width vg.Length) (*plot.Plot, vg.Length) {
	p, height := rowPlot(s.Rows, s.Unlabelled, s.axis(), width, 17)
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for row := range s.Rows {
			start, y := 0.0, -float64(row)
			for series, values := range s.Series {
				if value := values[row]; value > 0 {
					fillCell(c, colourOf(series), at(start, y-0.38), at(start+value, y+0.38), strconv.FormatFloat(value, 'f', 0, 64))
					start += value
				}
			}
			if lo.EveryBy(s.Series, func(values []float64) bool { return math.IsNaN(values[row]) }) {
				writeAbsent(c, at(0, y))
			}
		}
	}))
	return p, height
}
