package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Scatter shows pairs of values on one scale, with a dashed line where the two are equal.
type Scatter struct {
	Title          string
	X, Y           []float64
	Scale          Axis // of both; its label is not used
	XLabel, YLabel string
}

func (s Scatter) heading() string { return s.Title }
func (s Scatter) isEmpty() bool   { return len(s.X) == 0 }

func (s Scatter) build(width vg.Length) (*plot.Plot, vg.Length) {
	p, height := newPlot(), min(width, 240)
	scale := s.Scale.Covering(s.X...).Covering(s.Y...)
	x, y := scale, scale
	x.Label, y.Label = s.XLabel, s.YLabel
	x.apply(&p.X, width, 30)
	y.apply(&p.Y, height, 30)
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		segment(c, referenceLine, at(scale.Min, scale.Min), at(scale.Max, scale.Max))
		dot := draw.GlyphStyle{Color: colourOf(0), Radius: 1.8, Shape: draw.RingGlyph{}} // open, so that dots which overlap still show
		for i := range s.X {
			if !math.IsNaN(s.X[i] + s.Y[i]) {
				c.DrawGlyphNoClip(dot, at(s.X[i], s.Y[i]))
			}
		}
	}))
	return p, height
}
