package chart

import (
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"trolley/pipeline/words"
)

// A glyph is what wrap needs to know of a character in a font.
type glyph struct {
	exists bool
	width  vg.Length
}

// glyphs remembers them, since reading the font took most of a layout's time.
var glyphs sync.Map

func glyphIn(f font.Font, r rune) glyph {
	type character struct {
		font.Font
		rune
	}
	if known, ok := glyphs.Load(character{f, r}); ok {
		return known.(glyph)
	}
	face := font.DefaultCache.Lookup(f, f.Size)
	index, err := face.Face.GlyphIndex(nil, r)
	g := glyph{err == nil && index != 0 && unicode.IsGraphic(r), face.Width(string(r))}
	glyphs.Store(character{f, r}, g)
	return g
}

// wrap breaks a label into lines no wider than width. A character that the font
// lacks is spelled as its code point, where it would be drawn as nothing.
func wrap(label string, style text.Style, width vg.Length) string {
	var drawable strings.Builder
	for _, r := range label {
		switch {
		case unicode.IsSpace(r):
			drawable.WriteByte(' ')
		case !glyphIn(style.Font, r).exists:
			drawable.WriteString(words.CodePoint(r))
		default:
			drawable.WriteRune(r)
		}
	}
	var lines []string
	for rest := []rune(strings.TrimSpace(drawable.String())); len(rest) > 0; {
		end := lineEnd(rest, style.Font, width)
		lines = append(lines, strings.TrimSpace(string(rest[:end])))
		rest = rest[end:]
	}
	return strings.Join(lines, "\n")
}

// lineEnd returns where to break a line: after the last space that fits, or else
// after punctuation, as in a model's name. It never breaks in the line's first third.
func lineEnd(line []rune, in font.Font, width vg.Length) int {
	afterSpace, afterMark := 0, 0
	for i, r := range line {
		width -= glyphIn(in, r).width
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
