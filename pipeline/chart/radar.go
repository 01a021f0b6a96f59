package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// spokeLabel is the width at which the label of a spoke wraps.
const spokeLabel = 52

// Radar shows differences on three or more spokes, around a dashed ring at zero.
type Radar struct {
	Title  string
	Spokes []string // labels, clockwise from the top
	Series [][]Mark // a mark for each spoke; intervals are not drawn
	Radius Axis
}

func (r Radar) heading() string { return r.Title }
func (r Radar) isEmpty() bool   { return noValues(r.Series) }

func (r Radar) build(width vg.Length) (*plot.Plot, vg.Length) {
	scale := r.Radius.Covering(0)
	for _, m := range slices.Concat(r.Series...) {
		scale = scale.Covering(m.Value)
	}
	radius := max(20, min(width/2-spokeLabel-6, 95))
	p := newPlot()
	p.HideAxes()
	p.Add(drawing(func(c draw.Canvas, _ func(x, y float64) vg.Point) {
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
				if math.IsNaN(m.Value) {
					continue
				}
				if next := marks[(i+1)%len(marks)]; !math.IsNaN(next.Value) {
					segment(c, strokeOf(series), place(float64(i), m.Value, 0), place(float64(i+1), next.Value, 0))
				}
				c.DrawGlyphNoClip(glyph, place(float64(i), m.Value, 0))
			}
		}
		r.labelRings(c, scale, place)
	}))
	return p, 2*radius + 36
}

// A polar places a value on a spoke, and then moves it further out by some length.
type polar func(spoke, value float64, beyond vg.Length) vg.Point

const rings = 3.6 // about

func (r Radar) drawGrid(c draw.Canvas, scale Axis, place polar) {
	for i, label := range r.Spokes {
		segment(c, gridLine, place(float64(i), scale.Min, 0), place(float64(i), scale.Max, 2))
		// Each label extends away from the centre.
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(r.Spokes)))
		style := aligned(plain(6.5), text.XCenter, text.YAlignment(cos/2-0.5))
		switch {
		case sin > 0.01:
			style.XAlign = text.XLeft
		case sin < -0.01:
			style.XAlign = text.XRight
		}
		c.FillText(style, place(float64(i), scale.Max, 5), wrap(label, style, spokeLabel))
	}
	for _, tick := range scale.ticks(rings) {
		var ring []vg.Point
		line := gridLine
		if tick.Value == 0 {
			line = referenceLine
		}
		for i := range len(r.Spokes) + 1 {
			ring = append(ring, place(float64(i), tick.Value, 0))
		}
		c.StrokeLines(line, ring)
	}
}

// labelRings writes each ring's value on it, between the last spoke and the first, where no mark lies.
func (r Radar) labelRings(c draw.Canvas, scale Axis, place polar) {
	style := aligned(plain(6), text.XCenter, text.YCenter)
	onRing := func(value float64) vg.Point { return place(-1, value, 0).Add(place(0, value, 0)).Scale(0.5) }
	ticks := scale.ticks(rings)
	zero := slices.IndexFunc(ticks, func(tick plot.Tick) bool { return tick.Value == 0 })
	crowded := len(ticks) > 1 && onRing(ticks[1].Value).Y-onRing(ticks[0].Value).Y < 7
	for i, tick := range ticks {
		if crowded && (i-zero)%2 != 0 {
			continue
		}
		on := onRing(tick.Value)
		half := vg.Point{X: style.Width(tick.Label)/2 + 0.5, Y: 2.8}
		c.SetColor(paper)
		c.Fill(vg.Rectangle{Min: on.Sub(half), Max: on.Add(half)}.Path())
		c.FillText(style, on.Add(vg.Point{Y: 0.5}), tick.Label)
	}
}
