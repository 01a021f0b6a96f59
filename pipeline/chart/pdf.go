package chart

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A pdfCanvas is a vg.Canvas. It stands in for gonum's vgpdf, which garbles text
// outside ASCII, fails on bold faces and darkens translucent colours.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height float64
	fonts  map[string]bool
	styles []pdfStyle // the last is current
}

type pdfStyle struct {
	colour color.NRGBA
	width  vg.Length
	dashes string
}

func newPDF(width, height vg.Length, title string) *pdfCanvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	epoch := time.Unix(0, 0).UTC() // left alone, these would be the clock's
	doc.SetCreationDate(epoch)
	doc.SetModificationDate(epoch)
	doc.SetCatalogSort(true)
	doc.SetTitle(title, true)
	doc.SetAutoPageBreak(false, 0)
	doc.AddPage()
	return &pdfCanvas{doc, height.Points(), map[string]bool{}, []pdfStyle{{ink, 1, "[] 0"}}}
}

// raw writes PDF operators, whose origin is at the bottom left, like vg's.
func (c *pdfCanvas) raw(format string, args ...any) { c.doc.RawWriteStr(fmt.Sprintf(format, args...)) }

func (c *pdfCanvas) style() *pdfStyle { return &c.styles[len(c.styles)-1] }

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.style().width = width }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.style().dashes = fmt.Sprintf("%.2f %.2f", pattern, offset)
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	if colour == nil {
		colour = color.Black
	}
	c.style().colour = color.NRGBAModel.Convert(colour).(color.NRGBA)
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.raw("%.5f %.5f %.5f %.5f 0 0 cm", cos, sin, -sin, cos)
}

func (c *pdfCanvas) Translate(by vg.Point) { c.raw("1 0 0 1 %.3f %.3f cm", by.X, by.Y) }
func (c *pdfCanvas) Scale(x, y float64)    { c.raw("%.5f 0 0 %.5f 0 0 cm", x, y) }

func (c *pdfCanvas) Push() {
	c.styles = append(c.styles, *c.style())
	c.raw("q")
}

func (c *pdfCanvas) Pop() {
	c.styles = c.styles[:len(c.styles)-1]
	c.raw("Q")
}

// paint runs an operation in the current colour, and leaves no state behind.
func (c *pdfCanvas) paint(operation func()) {
	colour := c.style().colour
	c.raw("q %.4f %.4f %.4f rg %.4[1]f %.4[2]f %.4[3]f RG", float64(colour.R)/255, float64(colour.G)/255, float64(colour.B)/255)
	if colour.A < 255 {
		c.doc.SetAlpha(float64(colour.A)/255, "Normal")
	}
	operation()
	c.raw("Q")
}

func (c *pdfCanvas) Stroke(path vg.Path) {
	if style := c.style(); style.width > 0 {
		c.paint(func() { c.raw("%.3f w %s d 1 j %sS", style.width, style.dashes, outline(path)) })
	}
}

func (c *pdfCanvas) Fill(path vg.Path) { c.paint(func() { c.raw("%sf", outline(path)) }) }

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	name := strings.ToLower(face.Name())
	if !c.fonts[name] {
		var file bytes.Buffer
		if _, err := face.Face.WriteSourceTo(nil, &file); err != nil {
			c.doc.SetError(err)
		}
		c.doc.AddUTF8FontFromBytes(name, "", file.Bytes())
		c.fonts[name] = true
	}
	c.paint(func() {
		c.doc.SetFont(name, "", face.Font.Size.Points())
		c.doc.Text(at.X.Points(), c.height-at.Y.Points(), text)
	})
}

func (c *pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetError(errors.New("figures hold no raster images"))
}

func outline(path vg.Path) string {
	var out strings.Builder
	put := func(operator string, points ...vg.Point) {
		for _, p := range points {
			fmt.Fprintf(&out, "%.3f %.3f ", p.X, p.Y)
		}
		out.WriteString(operator + " ")
	}
	for i, part := range path {
		switch part.Type { // no panel draws curves other than arcs
		case vg.MoveComp:
			put("m", part.Pos)
		case vg.LineComp:
			put("l", part.Pos)
		case vg.CloseComp:
			put("h")
		case vg.ArcComp:
			arc(part, i == 0, put)
		}
	}
	return out.String()
}

// arc draws Bézier curves of at most a quarter turn each.
func arc(part vg.PathComp, opensPath bool, put func(operator string, points ...vg.Point)) {
	// on returns the circle's point at an angle, moved by so many radii along the tangent.
	on := func(angle, alongTangent float64) vg.Point {
		sin, cos := math.Sincos(angle)
		return part.Pos.Add(vg.Point{X: vg.Length(cos - alongTangent*sin), Y: vg.Length(sin + alongTangent*cos)}.Scale(part.Radius))
	}
	if opensPath {
		put("m", on(part.Start, 0))
	} else {
		put("l", on(part.Start, 0))
	}
	pieces := math.Ceil(math.Abs(part.Angle) / (math.Pi / 2))
	turn := part.Angle / pieces
	handle := 4.0 / 3 * math.Tan(turn/4)
	for i := range int(pieces) {
		from := part.Start + float64(i)*turn
		put("c", on(from, handle), on(from+turn, -handle), on(from+turn, 0))
	}
}
