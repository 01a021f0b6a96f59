package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAPNGDecodesToItsPixels(t *testing.T) {
	t.Parallel()
	picture, random := image.NewRGBA(image.Rect(0, 0, 7, 5)), rand.New(rand.NewPCG(1, 2))
	for i := range 7 * 5 {
		picture.SetRGBA(i%7, i/7, color.RGBA{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), 0xff})
	}
	data, err := encodePNG(picture)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil || !bytes.Equal(decoded.(*image.RGBA).Pix, picture.Pix) {
		t.Errorf("the pixels differ: %v", err)
	}
	if !bytes.Contains(data, []byte("pHYs\x00\x00\x2e\x23\x00\x00\x2e\x23\x01")) { // 11,811 dots a metre
		t.Error("the file does not say 300 dpi")
	}
}

func manyRows(n int) Dots {
	d := Dots{Title: "Tall", Series: make([][]Mark, 1)}
	for i := range n {
		d.Rows = append(d.Rows, fmt.Sprint("row ", i))
		d.Series[0] = append(d.Series[0], Point(float64(i)))
	}
	return d
}

func TestPagesKeepEveryRowOnceAndOnOneScale(t *testing.T) {
	t.Parallel()
	tall := manyRows(100)
	pages := Figure{Bare: true, Panels: []Panel{tall}, Below: []Figure{{Panels: []Panel{manyRows(2)}}}}.Pages()
	var rows, headings []string
	for _, page := range pages {
		if height := page.layOut().height; height > pageHeight {
			t.Errorf("a page is %v points tall", height)
		}
		for _, g := range page.grids() {
			headings = append(headings, g.headings...)
			if d := g.panels[0].(Dots); len(d.Rows) > 2 {
				rows = append(rows, d.Rows...)
				if d.axis() != tall.axis() {
					t.Errorf("a page has the axis %v", d.axis())
				}
			}
		}
	}
	if !slices.Equal(rows, tall.Rows) || !slices.Equal(headings, []string{"(A) Tall", "(A) Tall", "(A) Tall", "(B) Tall"}) {
		t.Errorf("the pages have the headings %q and the rows %q", headings, rows)
	}
}

func TestABareFigureKeepsOnlyTheSimulatedMark(t *testing.T) {
	t.Parallel()
	f := Figure{Title: "The title", Note: "The note", Simulated: true, Bare: true, Narrow: true, Panels: []Panel{manyRows(2)}}
	data, _ := f.Encode("svg")
	svg := string(data)
	if strings.Contains(svg, "The title") || strings.Contains(svg, "The note") || !strings.Contains(svg, "Simulated") || !strings.Contains(svg, `width="241pt"`) {
		t.Error(svg)
	}
}
