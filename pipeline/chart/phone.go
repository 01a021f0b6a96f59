package chart

import (
	"gonum.org/v1/plot/vg"

	"trolley/pipeline/lists"
)

// EncodeForPhone returns the figure as an SVG file with one panel below the other. It is
// as narrow as its labels allow, so that a phone shows each row whole and at a readable size.
func (f Figure) EncodeForPhone() ([]byte, error) {
	const step = 40
	needed := vg.Length(100) // the least width of a data area
	f.page = lists.Map(f.grids(), func(g grid) grid {
		g.columns, g.panels = 1, lists.Map(g.panels, withRowLabels)
		for _, panel := range g.panels {
			if heatmap, ok := panel.(Heatmap); ok {
				needed = max(needed, 30*vg.Length(len(heatmap.Columns)))
			}
		}
		return g
	})
	l := f.layOutAt(columnWidth)
	for l.narrowest < needed && l.width < pageWidth {
		l = f.layOutAt(min(pageWidth, l.width+max(step, needed-l.narrowest)))
	}
	return l.svg()
}

// withRowLabels is for a panel that no longer has another on its left.
func withRowLabels(panel Panel) Panel {
	switch p := panel.(type) {
	case Dots:
		p.Unlabelled = false
		return p
	case Boxes:
		p.Unlabelled = false
		return p
	case Stacks:
		p.Unlabelled = false
		return p
	}
	return panel
}
