package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Violins shows a distribution in each row, smoothed from counts, with a mark on it.
type Violins struct {
	Title     string
	Rows      []string
	Values    []float64   // what was counted
	Counts    [][]float64 // for each row, one for each value
	Marks     []Mark      // for each row
	X         Axis        // the outline ends at its limits
	Bandwidth float64     // of the Gaussian kernel
}

func (v Violins) heading() string { return v.Title }
func (v Violins) isEmpty() bool   { return noValues([][]Mark{v.Marks}) }

func (v Violins) build(width vg.Length) (*plot.Plot, vg.Length) {
	const steps, halfHeight = 120, 0.44
	x := v.X.Covering(v.Values...)
	p, height := rowPlot(v.Rows, false, x.Covering(Extent(v.Marks)...), width, max(30, min(80, 220/vg.Length(len(v.Rows)))))
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		position := func(step int) float64 { return x.Min + (x.Max-x.Min)*float64(step)/steps }
		for row, counts := range v.Counts {
			y := -float64(row)
			density := make([]float64, steps+1)
			for step := range density {
				for i, count := range counts {
					z := (position(step) - v.Values[i]) / v.Bandwidth
					density[step] += count * math.Exp(-z*z/2)
				}
			}
			peak := slices.Max(density)
			if math.IsNaN(peak) || peak <= 0 {
				writeAbsent(c, at(x.Min, y))
				continue
			}
			edge := make([]vg.Point, 2*len(density))
			for step, d := range density {
				edge[step] = at(position(step), y+halfHeight*d/peak)
				edge[len(edge)-1-step] = at(position(step), y-halfHeight*d/peak)
			}
			c.FillPolygon(translucent(colourOf(0)), edge)
			c.StrokeLines(draw.LineStyle{Color: colourOf(0), Width: 0.6}, append(edge, edge[0]))
			drawMark(c, 1, v.Marks[row], func(value float64) vg.Point { return at(value, y) })
		}
	}))
	return p, height
}
