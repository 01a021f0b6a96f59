package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A grid is some panels under one legend.
type grid struct {
	legend   []string
	columns  int
	panels   []Panel
	headings []string // one for each panel
}

func (f Figure) grids() (grids []grid) {
	if f.page != nil {
		return f.page
	}
	parts, total := append([]Figure{f}, f.Below...), 0
	for _, part := range parts {
		total += len(part.Panels)
	}
	lettered := 0
	for _, part := range parts {
		g := grid{legend: part.Legend, columns: max(1, part.Columns), panels: part.Panels}
		for _, panel := range part.Panels {
			heading := panel.heading()
			if f.Bare && total > 1 {
				heading = "(" + letter(lettered) + ") " + heading
				lettered++
			}
			g.headings = append(g.headings, heading)
		}
		if len(g.panels) > 0 {
			grids = append(grids, g)
		}
	}
	return grids
}

// letter counts from 0 as A, B, …, Z, AA, AB.
func letter(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return letter(i/26-1) + letter(i%26)
}

// A layout collects a figure's parts from the top down. They are drawn later,
// because a canvas can be made only once their total height is known.
type layout struct {
	width, height vg.Length
	narrowest     vg.Length // of the panels' data areas
	parts         []func(c draw.Canvas)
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
	const readable = 120 // the least width of a data area in a narrow figure
	if f.Narrow {
		if l := f.layOutAt(columnWidth); l.narrowest >= readable {
			return l
		}
	}
	return f.layOutAt(pageWidth)
}

func (f Figure) layOutAt(width vg.Length) *layout {
	l := &layout{width: width, height: margin, narrowest: width}
	line := width - 2*margin
	if f.mark() != "" {
		style := bold(9)
		style.Color = alert
		l.height += l.write(f.mark(), style, margin, line)
	}
	if !f.Bare {
		l.height += l.write(f.Title, bold(10.5), margin, line) + 2
	}
	for _, g := range f.grids() {
		l.addLegend(g.keys())
		l.addPanels(g)
	}
	if !f.Bare {
		style := plain(7)
		style.Color = muted
		l.height += l.write(f.Note, style, margin, line)
	}
	l.height = vg.Length(math.Ceil(float64(l.height + margin - 4)))
	return l
}

// A measuredPanel has the size of its data area, and the room that its axes need around that.
type measuredPanel struct {
	plot                     *plot.Plot
	width, height            vg.Length
	left, right, below, over vg.Length
}

func measure(panel Panel, width vg.Length) measuredPanel {
	if heatmap, ok := panel.(Heatmap); ok && !heatmap.Stretched {
		width = min(width, heatmap.widest())
	}
	p, height := panel.build(width)
	room := draw.NewCanvas(vgsvg.New(1, 1), width+200, height+50)
	area := p.DataCanvas(room)
	return measuredPanel{p, width, height, area.Min.X, room.Max.X - area.Max.X, area.Min.Y, room.Max.Y - area.Max.Y}
}

// addPanels gives all data areas one width, and lines them up in columns.
func (l *layout) addPanels(g grid) {
	all := make([]measuredPanel, len(g.panels))
	insets := make([]vg.Length, g.columns) // room for each column's widest labels
	width := l.width / vg.Length(g.columns)
	for range 2 { // the width decides how labels wrap, and they decide the width
		clear(insets)
		for i, panel := range g.panels {
			all[i] = measure(panel, width)
			insets[i%g.columns] = max(insets[i%g.columns], all[i].left)
		}
		width = l.width - 2*margin - vg.Length(g.columns-1)*gap - 4
		for _, inset := range insets {
			width -= inset
		}
		width /= vg.Length(g.columns)
	}
	l.narrowest = min(l.narrowest, width)
	first := 0
	for row := range slices.Chunk(all, g.columns) {
		var lefts []vg.Length
		var headings, tallest vg.Length
		x := margin
		for j := range row {
			lefts = append(lefts, x+insets[j])
			x = lefts[j] + width + gap
			headings = max(headings, l.write(g.headings[first+j], bold(8.5), lefts[j], width))
		}
		l.height += headings + 1
		for j, s := range row {
			l.place(func(c draw.Canvas, top vg.Length) {
				c.Rectangle = vg.Rectangle{
					Min: vg.Point{X: lefts[j] - s.left, Y: top - s.height - s.below},
					Max: vg.Point{X: lefts[j] + min(width, s.width) + s.right, Y: top + s.over},
				}
				s.plot.Draw(c)
			})
			tallest = max(tallest, s.height+s.below)
		}
		l.height += tallest + 10
		first += len(row)
	}
}
