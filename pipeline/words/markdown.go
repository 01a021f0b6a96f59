package words

import (
	"regexp"
	"strings"
)

var (
	// Brackets are markup only where they make a link or define one, and intervals are full of them.
	markup     = regexp.MustCompile("[\\\\`*_<>|#&~$^@{}]|\\][(:]")
	listMarker = regexp.MustCompile(`^(?:[-+=:]|\w+[.)] )`)
)

// Markdown returns Markdown that is set as the given text, on one line, by GitHub, Pandoc and Quarto alike.
func Markdown(text string) string {
	text = strings.Join(strings.Fields(Printable(text)), " ")
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		return found[:len(found)-1] + `\` + found[len(found)-1:]
	})
}

// MarkdownParagraph is Markdown for text at the start of a line, where it might open a list.
func MarkdownParagraph(text string) string {
	return listMarker.ReplaceAllStringFunc(Markdown(text), func(found string) string {
		at := strings.IndexAny(found, "-+=:.)")
		return found[:at] + `\` + found[at:]
	})
}

// MarkdownRow returns a row of a table, from cells that are Markdown already.
func MarkdownRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// MarkdownQuote sets a text as a quotation, with its lines and paragraphs. Unlike a block
// of code it wraps on a page, and Quarto finds no shortcode or cell to run in it.
func MarkdownQuote(text string) string {
	var out strings.Builder
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		out.WriteString(strings.TrimSpace("> " + MarkdownParagraph(line)))
		if i+1 < len(lines) && strings.TrimSpace(line) != "" && strings.TrimSpace(lines[i+1]) != "" {
			out.WriteString(`\`)
		}
		out.WriteString("\n")
	}
	return straight.Replace(out.String())
}

// straight keeps Pandoc from curling quotes and joining dashes and dots.
var straight = strings.NewReplacer(`"`, `\"`, "'", `\'`, "--", `-\-`, "...", `.\.\.`)
