package chart

import (
	"github.com/samber/lo"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A key is one entry of a legend.
type key struct {
	name string
	draw func(c draw.Canvas, centre vg.Point)
}

// keys names the series, and then the repeats and the baseline of the first panel.
func (g grid) keys() (keys []key) {
	blocks := lo.EveryBy(g.panels, func(p Panel) bool {
		switch p.(type) {
		case Stacks, Boxes:
			return true
		}
		return false
	})
	for series, name := range g.legend {
		keys = append(keys, key{name, func(c draw.Canvas, centre vg.Point) {
			if blocks {
				fillCell(c, colourOf(series), centre.Sub(vg.Point{X: 7, Y: 4}), centre.Add(vg.Point{X: 7, Y: 4}), "")
				return
			}
			segment(c, strokeOf(series), centre.Sub(vg.Point{X: 7}), centre.Add(vg.Point{X: 7}))
			c.DrawGlyphNoClip(glyphOf(series), centre)
		}})
	}
	dots, _ := g.panels[0].(Dots)
	for i, repeat := range dots.Repeats {
		keys = append(keys, key{repeat.Name, func(c draw.Canvas, centre vg.Point) { c.DrawGlyphNoClip(repeatGlyph(i, ink), centre) }})
	}
	if dots.Baseline.Name != "" {
		keys = append(keys, key{dots.Baseline.Name, func(c draw.Canvas, centre vg.Point) {
			segment(c, baselineBar, centre.Sub(vg.Point{Y: 5}), centre.Add(vg.Point{Y: 5}))
		}})
	}
	return keys
}

func (l *layout) addLegend(keys []key) {
	const keyWidth, firstLine = 18, 5.5
	style := aligned(plain(8), text.XLeft, text.YTop)
	x, tallest := margin, vg.Length(0)
	for _, k := range keys {
		name := wrap(k.name, style, l.width-2*margin-keyWidth)
		if x > margin && x+keyWidth+style.Width(name) > l.width-margin {
			l.height += tallest
			x, tallest = margin, 0
		}
		left := x
		l.place(func(c draw.Canvas, top vg.Length) {
			k.draw(c, vg.Point{X: left + 7, Y: top - firstLine})
			c.FillText(style, vg.Point{X: left + keyWidth, Y: top}, name)
		})
		x += keyWidth + style.Width(name) + gap
		tallest = max(tallest, style.Height(name)+4)
	}
	if len(keys) > 0 {
		l.height += tallest + 4
	}
}
