package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Radar shows differences on three or more spokes, around a dashed ring at zero.
type Radar struct {
	Title  string
	Spokes []string // short labels, clockwise from the top
	Series [][]Mark // a mark for each spoke; intervals are not drawn
	Radius Axis
}

func (r Radar) heading() string { return r.Title }
func (r Radar) isEmpty() bool   { return noValues(r.Series) }

func (r Radar) build(width vg.Length) (*plot.Plot, vg.Length) {
	const ruler = 16
	scale := r.Radius.Covering(0)
	for _, m := range slices.Concat(r.Series...) {
		scale = scale.Covering(m.Value)
	}
	p := newPlot()
	p.HideAxes()
	p.Add(drawing(func(c draw.Canvas, _ func(x, y float64) vg.Point) {
		radius := min(c.Size().X/2-17, (c.Size().Y-ruler)/2-14)
		// The middle stays empty, so that the lowest values do not meet in a point.
		place := func(spoke, value float64, beyond vg.Length) vg.Point {
			sin, cos := math.Sincos(2 * math.Pi * spoke / float64(len(r.Spokes)))
			out := radius*vg.Length(0.2+0.78*(value-scale.Min)/(scale.Max-scale.Min)) + beyond
			return c.Center().Add(vg.Point{Y: ruler / 2}).Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(out))
		}
		r.drawGrid(c, scale, place)
		for series, marks := range r.Series {
			glyph := glyphOf(series)
			glyph.Radius = 1.7
			for i, m := range marks {
				if math.IsNaN(m.Value) {
					continue
				}
				if next := marks[(i+1)%len(marks)]; !math.IsNaN(next.Value) {
					segment(c, strokeOf(series), place(float64(i), m.Value, 0), place(float64(i+1), next.Value, 0))
				}
				c.DrawGlyphNoClip(glyph, place(float64(i), m.Value, 0))
			}
		}
	}))
	return p, min(width, 210) + ruler
}

func (r Radar) drawGrid(c draw.Canvas, scale Axis, place func(spoke, value float64, beyond vg.Length) vg.Point) {
	for i, label := range r.Spokes {
		segment(c, gridLine, place(float64(i), scale.Min, 0), place(float64(i), scale.Max, 2))
		tip := place(float64(i), scale.Max, 11).Add(vg.Point{Y: 0.6})
		c.FillText(aligned(plain(6.5), text.XCenter, text.YCenter), tip, wrap(label, plain(6.5), widestLabel))
	}
	onRuler := func(value float64) vg.Length { return place(float64(len(r.Spokes))/4, value, 0).X }
	for _, tick := range scale.ticks(2.8) {
		var ring []vg.Point
		line := gridLine
		if tick.Value == 0 {
			line = referenceLine
		}
		for i := range len(r.Spokes) + 1 {
			ring = append(ring, place(float64(i), tick.Value, 0))
		}
		c.StrokeLines(line, ring)

		// The rings' values go on a ruler below, where no series crosses them.
		on := vg.Point{X: onRuler(tick.Value), Y: c.Min.Y + 12}
		segment(c, axisLine, on, on.Sub(vg.Point{Y: 2}))
		c.FillText(aligned(plain(6), text.XCenter, text.YTop), on.Sub(vg.Point{Y: 3}), tick.Label)
	}
	segment(c, axisLine, vg.Point{X: onRuler(scale.Min), Y: c.Min.Y + 12}, vg.Point{X: onRuler(scale.Max), Y: c.Min.Y + 12})
	c.FillText(aligned(plain(6), text.XRight, text.YCenter), vg.Point{X: c.Center().X, Y: c.Min.Y + 10}, "Rings")
}
