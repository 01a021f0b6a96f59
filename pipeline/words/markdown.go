package words

import (
	"regexp"
	"strings"
	"unicode/utf8"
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

// MarkdownTable sets a header and its rows, from cells that are Markdown already. The first columns are
// aligned left, and the others right. Pandoc takes the columns' widths in Word from the dashes under the header.
func MarkdownTable(rows [][]string, leftAligned int) string {
	const padding, widestLine = 4, 24 // in characters; a longer cell wraps
	rule := "|"
	for column := range rows[0] {
		width := 0
		for _, row := range rows {
			width = max(width, min(utf8.RuneCountInString(row[column]), widestLine))
		}
		dashes := strings.Repeat("-", width+padding)
		rule += Either(column < leftAligned, ":"+dashes, dashes+":") + "|"
	}
	var out strings.Builder
	out.WriteString(MarkdownRow(rows[0]...) + rule + "\n")
	for _, row := range rows[1:] {
		out.WriteString(MarkdownRow(row...))
	}
	return out.String()
}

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
