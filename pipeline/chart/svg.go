package chart

import (
	"bytes"
	"fmt"
	"regexp"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// An svgCanvas keeps the layout whatever fonts the viewer has. It offers fonts
// with the same widths as ours, and tells the viewer each text's length.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

func (l *layout) svg() ([]byte, error) {
	canvas := &svgCanvas{Canvas: vgsvg.New(l.width, l.height)}
	l.draw(draw.New(canvas))
	return canvas.encode()
}

// Quotes in a label are escaped, so this matches only attributes.
var fontStyle = regexp.MustCompile(`style="font-family:[^;]*;`)

func (c *svgCanvas) encode() ([]byte, error) {
	var out bytes.Buffer
	_, err := c.WriteTo(&out)
	return fontStyle.ReplaceAllFunc(out.Bytes(), func([]byte) []byte {
		width := c.widths[0]
		c.widths = c.widths[1:]
		return fmt.Appendf(nil, `textLength="%.2f" lengthAdjust="spacingAndGlyphs" style="font-family:'Liberation Sans',Arial,Helvetica,sans-serif;`, width)
	}), err
}
