// Package markdown keeps text as text in Markdown, for GitHub, Pandoc and Quarto alike.
package markdown

import (
	"regexp"
	"strings"

	"trolley/pipeline/words"
)

var (
	// Brackets are markup only where they make a link or define one, and intervals are full of them.
	markup     = regexp.MustCompile("[\\\\`*_<>|#&~$^@{}]|\\][(:]")
	listMarker = regexp.MustCompile(`^(?:[-+=:]|\w+[.)] )`)
)

// Plain returns Markdown that is set as the given text, on one line.
func Plain(text string) string {
	text = strings.Join(strings.Fields(words.Printable(text)), " ")
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		return found[:len(found)-1] + `\` + found[len(found)-1:]
	})
}

// Paragraph is Plain for text at the start of a line, where it might open a list.
func Paragraph(text string) string {
	return listMarker.ReplaceAllStringFunc(Plain(text), func(found string) string {
		at := strings.IndexAny(found, "-+=:.)")
		return found[:at] + `\` + found[at:]
	})
}

// Row returns a row of a table, from cells that are Markdown already.
func Row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// Quote sets a text as a quotation, with its lines and paragraphs. Unlike a block
// of code it wraps on a page, and Quarto finds no shortcode or cell to run in it.
func Quote(text string) string {
	var out strings.Builder
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		out.WriteString(strings.TrimSpace("> " + Paragraph(line)))
		if i+1 < len(lines) && strings.TrimSpace(line) != "" && strings.TrimSpace(lines[i+1]) != "" {
			out.WriteString(`\`)
		}
		out.WriteString("\n")
	}
	return straight.Replace(out.String())
}

// straight keeps Pandoc from curling quotes and joining dashes and dots.
var straight = strings.NewReplacer(`"`, `\"`, "'", `\'`, "--", `-\-`, "...", `.\.\.`)
