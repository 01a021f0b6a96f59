package chart

import (
	"bytes"
	"image/color"
	"image/png"
)

// LookAlike reports whether two PNG files are one picture as two processors draw
// it. They round the edges of curves differently, which moves a few pixels by
// one level in 255. Nothing that can be seen passes.
func LookAlike(a, b []byte) bool {
	first, errA := png.Decode(bytes.NewReader(a))
	second, errB := png.Decode(bytes.NewReader(b))
	if errA != nil || errB != nil || first.Bounds() != second.Bounds() {
		return false
	}
	bounds := first.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if p, q := first.At(x, y), second.At(x, y); p != q && !withinOneLevel(p, q) {
				return false
			}
		}
	}
	return true
}

func withinOneLevel(a, b color.Color) bool {
	p, q := color.NRGBAModel.Convert(a).(color.NRGBA), color.NRGBAModel.Convert(b).(color.NRGBA)
	near := func(x, y uint8) bool { return max(x, y)-min(x, y) <= 1 }
	return near(p.R, q.R) && near(p.G, q.G) && near(p.B, q.B) && near(p.A, q.A)
}
