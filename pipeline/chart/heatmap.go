package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heatmap shows a matrix of values from 0 to Max, each written in its cell.
type Heatmap struct {
	Title          string
	Rows, Columns  []string
	Values         [][]float64 // for each row, one for each column; NaN is an empty cell
	Max            float64     // the darkest cell; 0 is the largest value
	Decimals       int
	XLabel, YLabel string
	// Totals says that the last row sums the others. It is left unshaded.
	Totals bool
	// Stretched lets a few cells fill the panel's width.
	Stretched bool
}

func (h Heatmap) heading() string { return h.Title }
func (h Heatmap) isEmpty() bool   { return lo.EveryBy(slices.Concat(h.Values...), math.IsNaN) }

// widest keeps a few cells from being stretched over the page.
func (h Heatmap) widest() vg.Length { return 64 * vg.Length(max(2, len(h.Columns))) }

func (h Heatmap) isTotal(row int) bool { return h.Totals && row == len(h.Rows)-1 }

func (h Heatmap) darkest() float64 {
	shaded := Axis{Max: 1e-9}
	for row, values := range h.Values {
		if !h.isTotal(row) {
			shaded = shaded.Covering(values...)
		}
	}
	return cmp.Or(h.Max, shaded.Max)
}

func (h Heatmap) build(width vg.Length) (*plot.Plot, vg.Length) {
	p, height := labelledRows(h.Rows, false, max(18, min(32, 120/vg.Length(max(1, len(h.Rows))))))
	var ticks plot.ConstantTicks
	p.X.Tick.Label.Font.Size = 7
	for i, column := range h.Columns {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: wrap(column, p.X.Tick.Label, width/vg.Length(len(h.Columns))-3)})
	}
	p.X.Min = -0.5
	p.X.Max = float64(len(h.Columns)) - 0.5
	p.X.Tick.Marker = ticks
	p.X.Width = 0
	p.X.Tick.Width = 0
	p.X.Label.Text = wrap(h.XLabel, p.X.Label.TextStyle, width)
	p.Y.Label.Text = wrap(h.YLabel, p.Y.Label.TextStyle, height)
	darkest := h.darkest()
	p.Add(drawing(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for row, values := range h.Values {
			for column, value := range values {
				x, y := float64(column), -float64(row)
				fill, label := stripe, "–"
				if !math.IsNaN(value) {
					fill = blend(stripe, colourOf(0), min(1, value/darkest))
					label = strconv.FormatFloat(value, 'f', h.Decimals, 64)
				}
				if h.isTotal(row) {
					fill = paper
				}
				fillCell(c, fill, at(x-0.5, y-0.5), at(x+0.5, y+0.5), label)
			}
			if h.isTotal(row) {
				segment(c, axisLine, at(p.X.Min, 0.5-float64(row)), at(p.X.Max, 0.5-float64(row)))
			}
		}
	}))
	return p, height
}

func blend(from, to color.NRGBA, share float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(int(a) + (int(b)-int(a))*int(255*share)/255) }
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

// fillCell paints a box with a thin gap around it, and writes the label in it if that fits.
func fillCell(c draw.Canvas, fill color.NRGBA, from, to vg.Point, label string) {
	inset := vg.Point{X: min(0.3, (to.X-from.X)/4), Y: 0.3}
	c.SetColor(fill)
	c.Fill(vg.Rectangle{Min: from.Add(inset), Max: to.Sub(inset)}.Path())
	style := aligned(plain(7), text.XCenter, text.YCenter)
	if brightness := 299*int(fill.R) + 587*int(fill.G) + 114*int(fill.B); brightness < 130_000 {
		style.Color = paper
	}
	if style.Width(label)+2 < to.X-from.X {
		c.FillText(style, from.Add(to).Scale(0.5).Add(vg.Point{Y: 0.5}), label)
	}
}
