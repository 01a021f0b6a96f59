package chart

import (
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines shows series over ordered steps, such as rounds or trials.
type Lines struct {
	Title      string
	Steps      []string
	At         []float64 // optional: the steps' places on a numeric axis, in rising order
	StepLabel  string
	Series     [][]Mark // a mark for each step
	Y          Axis
	References []float64 // dashed lines
	// Bands shades the intervals, which reads better than bars over many steps.
	Bands bool
}

func (l Lines) heading() string { return l.Title }
func (l Lines) isEmpty() bool   { return noValues(l.Series) }

func (l Lines) build(width vg.Length) (*plot.Plot, vg.Length) {
	p := newPlot()
	height := max(80, min(170, 0.7*width))
	l.Y.Covering(append(Extent(l.Series...), l.References...)...).apply(&p.Y, height, 20)
	p.X.Min = -0.5
	p.X.Max = float64(len(l.Steps)) - 0.5
	p.X.Label.Text = wrap(l.StepLabel, p.X.Label.TextStyle, width)
	p.X.Tick.Marker = l.ticks(p, width)
	if l.At != nil {
		x := Axis{Label: l.StepLabel}.Covering(l.At...)
		if x.Max-x.Min <= 10 && lo.EveryBy(l.At, func(at float64) bool { return at == math.Trunc(at) }) {
			x.Step = 1
		}
		x.apply(&p.X, width, 24)
	}
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, tick := range p.Y.Tick.Marker.Ticks(0, 0) {
			segment(c, gridLine, at(p.X.Min, tick.Value), at(p.X.Max, tick.Value))
		}
		for _, y := range l.References {
			if !math.IsNaN(y) {
				segment(c, referenceLine, at(p.X.Min, y), at(p.X.Max, y))
			}
		}
		if l.isEmpty() {
			writeAbsent(c, at(l.place(0), (p.Y.Min+p.Y.Max)/2))
		}
		for series := range l.Series {
			l.drawSeries(c, series, at)
		}
	}))
	return p, height
}

// ticks labels as many steps as fit, counting back from the last. Long labels wrap.
func (l Lines) ticks(p *plot.Plot, width vg.Length) (ticks plot.ConstantTicks) {
	style := p.X.Tick.Label
	room := width / vg.Length(len(l.Steps))
	labels := make([]string, len(l.Steps))
	stride := 1
	for i, step := range l.Steps {
		labels[i] = wrap(step, style, max(room-4, 36))
		stride = max(stride, int(math.Ceil(float64((style.Width(labels[i])+4)/room)-1e-9)))
	}
	if stride == 3 || stride == 4 { // fives are easier to count
		stride = 5
	}
	for i := len(labels) - 1; i >= 0; i -= stride {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: labels[i]})
	}
	return ticks
}

// place returns where a step lies on the axis.
func (l Lines) place(step int) float64 {
	if l.At == nil {
		return float64(step)
	}
	return l.At[step]
}

// drawSeries leaves a gap in the line where a value is missing.
func (l Lines) drawSeries(c draw.Canvas, series int, at func(x, y float64) vg.Point) {
	marks := l.Series[series]
	dodge := 0.0 // a shift sideways, which keeps the series' bars apart
	if !l.Bands {
		dodge = 0.3 * (float64(series) - float64(len(l.Series)-1)/2) / float64(len(l.Series))
	}
	if l.At != nil {
		dodge *= (l.At[len(l.At)-1] - l.At[0]) / float64(max(6, len(l.At)))
	}
	var band []vg.Point // an outline, which grows to the right along both edges
	for i, m := range marks {
		x := l.place(i) + dodge
		if l.Bands && m.hasInterval() {
			band = slices.Insert(band, len(band)/2, at(x, m.Low), at(x, m.High))
		}
		if len(band) > 0 && (i == len(marks)-1 || !marks[i+1].hasInterval()) {
			c.FillPolygon(translucent(colourOf(series)), band)
			band = nil
		}
		if i > 0 && !math.IsNaN(m.Value) && !math.IsNaN(marks[i-1].Value) {
			segment(c, strokeOf(series), at(l.place(i-1)+dodge, marks[i-1].Value), at(x, m.Value))
		}
		if !l.Bands {
			drawMark(c, series, m, func(y float64) vg.Point { return at(x, y) })
		} else if !math.IsNaN(m.Value) {
			glyph := glyphOf(series)
			glyph.Radius = 1.3
			c.DrawGlyphNoClip(glyph, at(x, m.Value))
		}
	}
}
