package chart

import (
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"trolley/pipeline/words"
)

// wrap breaks a label into lines no wider than width. A character that the font
// lacks is spelled as its code point, where it would be drawn as nothing.
func wrap(label string, style text.Style, width vg.Length) string {
	face := font.DefaultCache.Lookup(style.Font, style.Font.Size)
	var drawable strings.Builder
	for _, r := range label {
		if glyph, err := face.Face.GlyphIndex(nil, r); unicode.IsSpace(r) {
			drawable.WriteByte(' ')
		} else if err != nil || glyph == 0 || !unicode.IsGraphic(r) {
			drawable.WriteString(words.CodePoint(r))
		} else {
			drawable.WriteRune(r)
		}
	}
	var lines []string
	for rest := []rune(strings.TrimSpace(drawable.String())); len(rest) > 0; {
		end := fitting(rest, face, width)
		lines, rest = append(lines, strings.TrimSpace(string(rest[:end]))), rest[end:]
	}
	return strings.Join(lines, "\n")
}

// fitting returns how much of line to keep: up to a space if there is one, and
// failing that up to punctuation, as in a model's name.
func fitting(line []rune, face font.Face, width vg.Length) int {
	afterSpace, afterMark := 0, 0
	for i, r := range line {
		width -= face.Width(string(r))
		if width < 0 && r != ' ' && i > 0 {
			for _, end := range []int{afterSpace, afterMark} {
				if end > i/3 {
					return end
				}
			}
			return i
		}
		if r == ' ' {
			afterSpace = i + 1
		} else if strings.ContainsRune("-/:_]", r) {
			afterMark = i + 1
		}
	}
	return len(line)
}
