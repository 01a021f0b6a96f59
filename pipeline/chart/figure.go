// Package chart draws figures in one theme, at the width of a journal's page.
// A study says what to show; layout follows from the labels and the number of
// panels, so that nothing overlaps with one model or twelve.
package chart

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"trolley/pipeline/lineage"
)

// Formats are the file types that Encode writes.
var Formats = []string{"png", "svg", "pdf"}

const (
	pageWidth = 7 * vg.Inch
	margin    = vg.Length(10)
	gap       = vg.Length(14)
	dpi       = 300
)

// A Mark is a value with an interval. Either may be NaN, and is then not drawn.
type Mark struct{ Value, Low, High float64 }

// Point returns a mark without an interval.
func Point(value float64) Mark { return Mark{value, math.NaN(), math.NaN()} }

func (m Mark) hasInterval() bool { return !math.IsNaN(m.Low) && !math.IsNaN(m.High) }

// Extent returns all numbers of some series of marks, for Axis.Covering.
func Extent(series ...[]Mark) (values []float64) {
	for _, m := range slices.Concat(series...) {
		values = append(values, m.Value, m.Low, m.High)
	}
	return values
}

func noValues(series [][]Mark) bool {
	return every(slices.Concat(series...), func(m Mark) bool { return math.IsNaN(m.Value) })
}

func every[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

// A Panel is one plot of a figure, such as Dots or Lines.
type Panel interface {
	heading() string
	isEmpty() bool
	// build returns the plot, and the height of its data area, for about this width.
	build(width vg.Length) (*plot.Plot, vg.Length)
}

// A Figure is a grid of panels.
type Figure struct {
	Title     string
	Note      string   // says what the marks and intervals are
	Legend    []string // names the series, which have the same order in all panels
	Columns   int      // 0 is 1
	Panels    []Panel
	Simulated bool
}

// IsEmpty reports whether no panel has a value to show.
func (f Figure) IsEmpty() bool { return every(f.Panels, Panel.isEmpty) }

// Encode returns the figure as a file. Equal figures give equal bytes.
func (f Figure) Encode(format string) ([]byte, error) {
	l := f.layOut()
	var out bytes.Buffer
	switch format {
	case "png":
		canvas := vgimg.NewWith(vgimg.UseWH(pageWidth, l.height), vgimg.UseDPI(dpi), vgimg.UseBackgroundColor(paper))
		l.draw(draw.New(canvas))
		err := png.Encode(&out, canvas.Image())
		return withResolution(out.Bytes()), err
	case "svg":
		canvas := &svgCanvas{Canvas: vgsvg.New(pageWidth, l.height)}
		l.draw(draw.New(canvas))
		return canvas.encode()
	case "pdf":
		canvas := newPDF(pageWidth, l.height, f.Title)
		l.draw(draw.NewCanvas(canvas, pageWidth, l.height))
		err := canvas.doc.Output(&out)
		return out.Bytes(), err
	}
	return nil, fmt.Errorf("unknown figure format %q", format)
}

// A layout collects a figure's parts from the top down. They are drawn later,
// because a canvas can be made only once their total height is known.
type layout struct {
	height vg.Length
	parts  []func(c draw.Canvas)
}

// place adds a part below those so far. It does not add to the height.
func (l *layout) place(part func(c draw.Canvas, top vg.Length)) {
	depth := l.height
	l.parts = append(l.parts, func(c draw.Canvas) { part(c, c.Max.Y-depth) })
}

// write places wrapped text, and returns its height.
func (l *layout) write(label string, style text.Style, x, width vg.Length) vg.Length {
	label = wrap(label, style, width)
	if label == "" {
		return 0
	}
	style = aligned(style, text.XLeft, text.YTop)
	l.place(func(c draw.Canvas, top vg.Length) { c.FillText(style, vg.Point{X: x, Y: top}, label) })
	return style.Height(label) + 4
}

func (l *layout) draw(c draw.Canvas) {
	if _, isImage := c.Canvas.(*vgimg.Canvas); !isImage { // an image has its background already, and fills slowly
		c.SetColor(paper)
		c.Fill(c.Path())
	}
	for _, part := range l.parts {
		part(c)
	}
}

func (f Figure) layOut() *layout {
	const width = pageWidth - 2*margin
	l := &layout{height: margin}
	if f.Simulated {
		style := bold(9)
		style.Color = alert
		l.height += l.write(lineage.SimulatedMark, style, margin, width)
	}
	l.height += l.write(f.Title, bold(10.5), margin, width) + 2
	l.addLegend(f.Legend, every(f.Panels, isStacks))
	l.addPanels(f.Panels, max(1, f.Columns))
	style := plain(7)
	style.Color = muted
	l.height += l.write(f.Note, style, margin, width)
	l.height = vg.Length(math.Ceil(float64(l.height + margin - 4)))
	return l
}

func isStacks(p Panel) bool {
	_, ok := p.(Stacks)
	return ok
}

func (l *layout) addLegend(names []string, blocks bool) {
	const lineHeight, key = 13, 18
	style := aligned(plain(8), text.XLeft, text.YCenter)
	x := margin
	for series, name := range names {
		name = wrap(name, style, 10*pageWidth)
		if x > margin && x+key+style.Width(name) > pageWidth-margin {
			x = margin
			l.height += lineHeight
		}
		left := x
		l.place(func(c draw.Canvas, top vg.Length) {
			y := top - lineHeight/2 + 1
			if blocks {
				fillCell(c, colourOf(series), vg.Point{X: left, Y: y - 4}, vg.Point{X: left + key - 4, Y: y + 4}, "")
			} else {
				segment(c, strokeOf(series), vg.Point{X: left, Y: y}, vg.Point{X: left + key - 4, Y: y})
				c.DrawGlyphNoClip(glyphOf(series), vg.Point{X: left + key/2 - 2, Y: y})
			}
			c.FillText(style, vg.Point{X: left + key, Y: y + 0.7}, name)
		})
		x += key + style.Width(name) + gap
	}
	if len(names) > 0 {
		l.height += lineHeight + 4
	}
}

// A measuredPanel has the height of its data area, and the room that its axes need around that.
type measuredPanel struct {
	plot                     *plot.Plot
	height                   vg.Length
	left, right, below, over vg.Length
}

func measure(panel Panel, width vg.Length) measuredPanel {
	p, height := panel.build(width)
	room := draw.NewCanvas(vgsvg.New(1, 1), width+200, height+50)
	area := p.DataCanvas(room)
	return measuredPanel{p, height, area.Min.X, room.Max.X - area.Max.X, area.Min.Y, room.Max.Y - area.Max.Y}
}

// addPanels gives all data areas one width, and lines them up in columns.
func (l *layout) addPanels(panels []Panel, columns int) {
	all := make([]measuredPanel, len(panels))
	insets := make([]vg.Length, columns) // room for each column's widest labels
	width := pageWidth / vg.Length(columns)
	for range 2 { // the width decides how labels wrap, and they decide the width
		clear(insets)
		for i, panel := range panels {
			all[i] = measure(panel, width)
			insets[i%columns] = max(insets[i%columns], all[i].left)
		}
		width = pageWidth - 2*margin - vg.Length(columns-1)*gap - 4
		for _, inset := range insets {
			width -= inset
		}
		width /= vg.Length(columns)
	}
	for first := 0; first < len(panels); first += columns {
		row := all[first:min(first+columns, len(panels))]
		var lefts []vg.Length
		var headings, tallest vg.Length
		x := margin
		for j := range row {
			lefts = append(lefts, x+insets[j])
			x = lefts[j] + width + gap
			headings = max(headings, l.write(panels[first+j].heading(), bold(8.5), lefts[j], width))
		}
		l.height += headings + 1
		for j, s := range row {
			l.place(func(c draw.Canvas, top vg.Length) {
				c.Rectangle = vg.Rectangle{
					Min: vg.Point{X: lefts[j] - s.left, Y: top - s.height - s.below},
					Max: vg.Point{X: lefts[j] + width + s.right, Y: top + s.over},
				}
				s.plot.Draw(c)
			})
			tallest = max(tallest, s.height+s.below)
		}
		l.height += tallest + 10
	}
}
