package chart

import (
	"math"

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
	p, scale := newPlot(), r.Radius.Covering(0)
	for _, marks := range r.Series {
		for _, m := range marks {
			scale = scale.Covering(m.Value)
		}
	}
	p.HideAxes()
	p.Add(drawing(func(c draw.Canvas, _ func(x, y float64) vg.Point) {
		radius := min(c.Size().X/2-20, c.Size().Y/2-12)
		// The middle stays empty, so that the lowest values do not meet in a point.
		place := func(spoke, value float64, beyond vg.Length) vg.Point {
			sin, cos := math.Sincos(2 * math.Pi * spoke / float64(len(r.Spokes)))
			out := radius*vg.Length(0.2+0.78*(value-scale.Min)/(scale.Max-scale.Min)) + beyond
			return c.Center().Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(out))
		}
		r.drawGrid(c, scale, place)
		for series, marks := range r.Series {
			glyph := glyphOf(series)
			glyph.Radius = 1.7
			for i, m := range marks {
				if next := marks[(i+1)%len(marks)]; !math.IsNaN(m.Value + next.Value) {
					segment(c, strokeOf(series), place(float64(i), m.Value, 0), place(float64(i+1), next.Value, 0))
				}
				if !math.IsNaN(m.Value) {
					c.DrawGlyphNoClip(glyph, place(float64(i), m.Value, 0))
				}
			}
		}
	}))
	return p, min(width, 210)
}

func (r Radar) drawGrid(c draw.Canvas, scale Axis, place func(spoke, value float64, beyond vg.Length) vg.Point) {
	for i, label := range r.Spokes {
		segment(c, gridLine, place(float64(i), scale.Min, 0), place(float64(i), scale.Max, 2))
		c.FillText(aligned(plain(6.5), text.XCenter, text.YCenter), place(float64(i), scale.Max, 11).Add(vg.Point{Y: 0.6}), wrap(label, plain(6.5), widestLabel))
	}
	for _, tick := range scale.ticks(3.5) {
		line, ring := gridLine, []vg.Point{}
		if tick.Value == 0 {
			line = referenceLine
		}
		for i := range len(r.Spokes) + 1 {
			ring = append(ring, place(float64(i), tick.Value, 0))
		}
		c.StrokeLines(line, ring)
		style := aligned(plain(6), text.XCenter, text.YCenter)
		style.Color = muted
		at := ring[0].Add(ring[1]).Scale(0.5)
		half := vg.Point{X: style.Width(tick.Label)/2 + 0.5, Y: 3}
		c.SetColor(paper)
		c.Fill(vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}.Path())
		c.FillText(style, at.Add(vg.Point{Y: 0.6}), tick.Label)
	}
}
