package chart

import (
	"image/color"
	"math"
	"strconv"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"trolley/pipeline/words"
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
	return draw.GlyphStyle{Color: colourOf(series), Radius: 2.4, Shape: shapes[series%len(shapes)]}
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

// wrap breaks a label into lines no wider than width. A character that the font
// lacks is spelled as its code point, where it would be drawn as nothing.
func wrap(label string, style text.Style, width vg.Length) string {
	face := font.DefaultCache.Lookup(style.Font, style.Font.Size)
	var drawable strings.Builder
	for _, r := range label {
		if glyph, err := face.Face.GlyphIndex(nil, r); unicode.IsSpace(r) {
			drawable.WriteByte(' ')
		} else if err != nil || glyph == 0 || !unicode.IsGraphic(r) {
			drawable.WriteString(words.CodePoint(r))
		} else {
			drawable.WriteRune(r)
		}
	}
	var lines []string
	for rest := []rune(strings.TrimSpace(drawable.String())); len(rest) > 0; {
		end := fitting(rest, face, width)
		lines, rest = append(lines, strings.TrimSpace(string(rest[:end]))), rest[end:]
	}
	return strings.Join(lines, "\n")
}

// fitting returns how much of line to keep: up to a space if there is one, and
// failing that up to punctuation, as in a model's name.
func fitting(line []rune, face font.Face, width vg.Length) int {
	afterSpace, afterMark := 0, 0
	for i, r := range line {
		if width -= face.Width(string(r)); width < 0 && r != ' ' && i > 0 {
			for _, end := range []int{afterSpace, afterMark} {
				if end > i/3 {
					return end
				}
			}
			return i
		}
		if r == ' ' {
			afterSpace = i + 1
		} else if strings.ContainsRune("-/:_]", r) {
			afterMark = i + 1
		}
	}
	return len(line)
}

// An Axis is a numeric axis. It covers Min to Max if they differ, and grows to
// hold the data.
type Axis struct {
	Label    string
	Min, Max float64
	Step     float64 // between ticks; 0 picks a round one
}

// Covering returns the axis widened to hold values, ignoring NaN. Panels that
// are given one widened axis share their scale.
func (a Axis) Covering(values ...float64) Axis {
	set := a.Min != a.Max
	for _, x := range values {
		if math.IsNaN(x) {
			continue
		}
		if !set {
			a.Min, a.Max, set = x, x, true
		}
		a.Min, a.Max = min(a.Min, x), max(a.Max, x)
	}
	if a.Min == a.Max {
		a.Min, a.Max = a.Min-1, a.Max+1
	}
	return a
}

// ticks returns about so many round values within the axis.
func (a Axis) ticks(about float64) (ticks []plot.Tick) {
	step := a.Step
	if rough := (a.Max - a.Min) / about; step == 0 || step < rough/3 {
		step = math.Pow10(int(math.Floor(math.Log10(rough))))
		for _, factor := range []float64{2, 2.5, 2} {
			if step < 0.8*rough {
				step *= factor
			}
		}
	}
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	for i := int(math.Ceil(a.Min/step - 1e-9)); float64(i)*step <= a.Max+1e-9*step; i++ {
		label := strconv.FormatFloat(float64(i)*step, 'f', decimals, 64)
		ticks = append(ticks, plot.Tick{Value: float64(i) * step, Label: strings.Replace(label, "-", "−", 1)})
	}
	if len(ticks) < 2 && a.Step == 0 && about < 10 { // one tick gives no scale
		return a.ticks(about + 1)
	}
	return ticks
}

// apply sets up one of a plot's axes, with a margin so that no mark is cut.
func (a Axis) apply(to *plot.Axis, length, betweenTicks vg.Length) {
	margin := (a.Max - a.Min) * 0.04
	to.Min, to.Max = a.Min-margin, a.Max+margin
	to.Tick.Marker = plot.ConstantTicks(a.ticks(max(3, min(7, float64(length/betweenTicks)))))
	to.Label.Text = wrap(a.Label, to.Label.TextStyle, length)
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = plain(8).Font, ink, 3
		axis.Tick.Label.Font, axis.Tick.Label.Color = plain(7.5).Font, ink
		axis.LineStyle, axis.Tick.LineStyle, axis.Tick.Length, axis.Padding = axisLine, axisLine, 3, 0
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
