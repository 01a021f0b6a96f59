package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
)

func TestOnlyRoundingLooksAlike(t *testing.T) {
	picture := func(width int, grey uint8) []byte {
		canvas := image.NewGray(image.Rect(0, 0, width, 2))
		canvas.SetGray(1, 1, color.Gray{grey})
		var out bytes.Buffer
		if err := png.Encode(&out, canvas); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	drawn := picture(2, 100)
	if !LookAlike(drawn, picture(2, 99)) || LookAlike(drawn, picture(2, 102)) ||
		LookAlike(drawn, picture(3, 100)) || LookAlike(drawn, nil) {
		t.Error("one level of one pixel should pass, and nothing more")
	}
}
