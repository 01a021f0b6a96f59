package chart

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const widestLabel = 150

// Dots shows values with their intervals in labelled rows, as in a forest plot.
type Dots struct {
	Title      string
	Rows       []string
	Series     [][]Mark      // a mark for each row
	Clouds     [][][]float64 // optional: for each series and row, the values behind its mark
	X          Axis
	References []float64 // dashed lines
	// Unlabelled leaves the rows' labels to the panel on the left.
	Unlabelled bool

	// Repeats are drawn small and open beneath the marks. There are shapes for MostRepeats.
	Repeats []Repeat
	// Baseline, if it has a name, is drawn as a bar across each row.
	Baseline Baseline
}

// MostRepeats is how many repeats can be told apart.
const MostRepeats = 4

// A Repeat is one of the parts behind the marks, such as a seed.
type Repeat struct {
	Name   string
	Values [][]float64 // for each series, one for each row
}

// A Baseline is what each row's marks are to be compared with.
type Baseline struct {
	Name   string
	Values []float64
}

func (d Dots) heading() string { return d.Title }
func (d Dots) isEmpty() bool   { return noValues(d.Series) }

// axis returns X, widened to hold all that is drawn.
func (d Dots) axis() Axis {
	values := slices.Concat(Extent(d.Series...), d.References, d.Baseline.Values)
	for _, clouds := range d.Clouds {
		values = append(values, slices.Concat(clouds...)...)
	}
	for _, repeat := range d.Repeats {
		values = append(values, slices.Concat(repeat.Values...)...)
	}
	return d.X.Covering(values...)
}

func (d Dots) build(width vg.Length) (*plot.Plot, vg.Length) {
	x := d.axis()
	pitch := vg.Length(7.5) // between the series of a row
	if len(d.Clouds)+len(d.Repeats) > 0 {
		pitch = 13
	}
	p, height := rowPlot(d.Rows, d.Unlabelled, x, width, 8+pitch*vg.Length(len(d.Series)))
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, reference := range d.References {
			segment(c, referenceLine, at(reference, p.Y.Min), at(reference, p.Y.Max))
		}
		for row := range d.Rows {
			centre := at(x.Min, -float64(row))
			if lo.EveryBy(d.Series, func(marks []Mark) bool { return math.IsNaN(marks[row].Value) }) {
				writeAbsent(c, centre)
			}
			if d.Baseline.Name != "" && !math.IsNaN(d.Baseline.Values[row]) {
				value, y := d.Baseline.Values[row], -float64(row)
				segment(c, baselineBar, at(value, y-0.42), at(value, y+0.42))
			}
			for series, marks := range d.Series {
				y := centre.Y + pitch*(vg.Length(len(d.Series)-1)/2-vg.Length(series))
				place := func(value float64) vg.Point { return vg.Point{X: at(value, 0).X, Y: y} }
				if d.Clouds != nil {
					drawCloud(c, series, d.Clouds[series][row], place)
				}
				for i, repeat := range d.Repeats {
					if value := repeat.Values[series][row]; !math.IsNaN(value) {
						c.DrawGlyphNoClip(repeatGlyph(i, colourOf(series)), place(value).Sub(vg.Point{Y: 6}))
					}
				}
				drawMark(c, series, marks[row], place)
			}
		}
	}))
	return p, height
}

func writeAbsent(c draw.Canvas, at vg.Point) {
	const label = " no estimate "
	style := aligned(plain(7), text.XLeft, text.YCenter)
	style.Color = muted
	c.SetColor(paper)
	c.Fill(vg.Rectangle{Min: at.Sub(vg.Point{Y: 5}), Max: at.Add(vg.Point{X: style.Width(label), Y: 4})}.Path())
	c.FillText(style, at, label)
}

// drawCloud spreads values over a band by the golden ratio, which needs no seed.
func drawCloud(c draw.Canvas, series int, values []float64, at func(value float64) vg.Point) {
	dot := draw.GlyphStyle{Color: blend(paper, colourOf(series), 0.4), Radius: 1, Shape: draw.CircleGlyph{}}
	for i, value := range values {
		if _, offset := math.Modf(float64(i) * math.Phi); !math.IsNaN(value) {
			c.DrawGlyphNoClip(dot, at(value).Add(vg.Point{Y: vg.Length(9 * (offset - 0.5))}))
		}
	}
}

// drawMark ends an interval with caps that reach beyond the marker, so that a short one still shows.
func drawMark(c draw.Canvas, series int, m Mark, at func(value float64) vg.Point) {
	if m.hasInterval() {
		segment(c, strokeOf(series), at(m.Low), at(m.High))
		across := vg.Point{Y: 3.2}
		if isUpright := at(0).Y != at(1).Y; isUpright {
			across = vg.Point{X: 3.2}
		}
		for _, end := range []vg.Point{at(m.Low), at(m.High)} {
			segment(c, draw.LineStyle{Color: colourOf(series), Width: 0.6}, end.Sub(across), end.Add(across))
		}
	}
	if !math.IsNaN(m.Value) {
		c.DrawGlyphNoClip(glyphOf(series), at(m.Value))
	}
}

// labelledRows returns a plot in which row i lies at y = −i, and its height.
func labelledRows(rows []string, unlabelled bool, rowHeight vg.Length) (*plot.Plot, vg.Length) {
	p := newPlot()
	var ticks plot.ConstantTicks
	for i, row := range rows {
		label := wrap(row, p.Y.Tick.Label, widestLabel)
		rowHeight = max(rowHeight, p.Y.Tick.Label.Height(label)+5)
		if !unlabelled {
			ticks = append(ticks, plot.Tick{Value: -float64(i), Label: label})
		}
	}
	p.Y.Min, p.Y.Max = 0.5-float64(len(rows)), 0.5
	p.Y.Tick.Marker = ticks
	p.Y.Width, p.Y.Tick.Width = 0, 0
	return p, rowHeight * vg.Length(len(rows))
}

// rowPlot adds a numeric axis, stripes and a grid to labelledRows.
func rowPlot(rows []string, unlabelled bool, x Axis, width, rowHeight vg.Length) (*plot.Plot, vg.Length) {
	p, height := labelledRows(rows, unlabelled, rowHeight)
	x.apply(&p.X, width, 36)
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for row := 0; row < len(rows); row += 2 {
			c.SetColor(stripe)
			c.Fill(vg.Rectangle{Min: at(p.X.Min, -float64(row)-0.5), Max: at(p.X.Max, -float64(row)+0.5)}.Path())
		}
		for _, tick := range p.X.Tick.Marker.Ticks(0, 0) {
			segment(c, gridLine, at(tick.Value, p.Y.Min), at(tick.Value, p.Y.Max))
		}
	}))
	return p, height
}
