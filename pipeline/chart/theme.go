package chart

import (
	"image/color"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	paper  = color.NRGBA{0xff, 0xff, 0xff, 0xff}
	stripe = color.NRGBA{0xf6, 0xf6, 0xf6, 0xff}
	ink    = color.NRGBA{0x22, 0x22, 0x22, 0xff}
	muted  = color.NRGBA{0x5a, 0x5a, 0x5a, 0xff}
	faint  = color.NRGBA{0xe2, 0xe2, 0xe2, 0xff}
	alert  = color.NRGBA{0xa0, 0x40, 0x00, 0xff}

	// Okabe and Ito's colours, which stay apart under colour blindness. Each
	// series also has its own shape, for print in grey.
	palette = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x00, 0x00, 0xff},
	}
	shapes = []draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{},
	}

	repeatShapes = [MostRepeats]draw.GlyphDrawer{draw.TriangleGlyph{}, draw.SquareGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}

	baselineBar   = draw.LineStyle{Color: ink, Width: 1.1}
	gridLine      = draw.LineStyle{Color: faint, Width: 0.5}
	axisLine      = draw.LineStyle{Color: muted, Width: 0.6}
	referenceLine = draw.LineStyle{Color: muted, Width: 0.7, Dashes: []vg.Length{3, 2}}
)

func colourOf(series int) color.NRGBA { return palette[series%len(palette)] }

func translucent(c color.NRGBA) color.NRGBA {
	c.A = 0x38
	return c
}

func glyphOf(series int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colourOf(series), Radius: 2, Shape: shapes[series%len(shapes)]}
}

func repeatGlyph(repeat int, colour color.NRGBA) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colour, Radius: 1.8, Shape: repeatShapes[repeat%MostRepeats]}
}

func strokeOf(series int) draw.LineStyle { return draw.LineStyle{Color: colourOf(series), Width: 1} }

func plain(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

func bold(size vg.Length) text.Style {
	style := plain(size)
	style.Font.Weight = xfont.WeightBold
	return style
}

func aligned(style text.Style, x text.XAlignment, y text.YAlignment) text.Style {
	style.XAlign, style.YAlign = x, y
	return style
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = plain(8).Font, ink
		axis.Tick.Label.Font, axis.Tick.Label.Color = plain(7.5).Font, ink
		axis.LineStyle, axis.Tick.LineStyle = axisLine, axisLine
		axis.Padding, axis.Label.Padding = 0, 3
		axis.Tick.Length = 3
	}
	return p
}

// A drawing is a plot.Plotter made from a function. It gets a function that
// places a point of the data on the canvas.
type drawing func(c draw.Canvas, at func(x, y float64) vg.Point)

func (d drawing) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	d(c, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} })
}

func segment(c draw.Canvas, style draw.LineStyle, from, to vg.Point) {
	c.StrokeLines(style, []vg.Point{from, to})
}
