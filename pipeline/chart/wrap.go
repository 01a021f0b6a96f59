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
		glyph, err := face.Face.GlyphIndex(nil, r)
		switch {
		case unicode.IsSpace(r):
			drawable.WriteByte(' ')
		case err != nil || glyph == 0 || !unicode.IsGraphic(r):
			drawable.WriteString(words.CodePoint(r))
		default:
			drawable.WriteRune(r)
		}
	}
	var lines []string
	for rest := []rune(strings.TrimSpace(drawable.String())); len(rest) > 0; {
		end := lineEnd(rest, face, width)
		lines = append(lines, strings.TrimSpace(string(rest[:end])))
		rest = rest[end:]
	}
	return strings.Join(lines, "\n")
}

// lineEnd returns where to break a line: after the last space that fits, or else
// after punctuation, as in a model's name. It never breaks in the line's first third.
func lineEnd(line []rune, face font.Face, width vg.Length) int {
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
