package paper

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trolley/internal/tex"
	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
)

var (
	// Brackets are markup only where they make a link or define one, and intervals are full of them.
	markup     = regexp.MustCompile("[\\\\`*_<>|#&~$^@{}]|\\][(:]")
	listMarker = regexp.MustCompile(`^(?:[-+=:]|\w+[.)] )`)
)

// plain returns Markdown that is set as the given text, on one line.
func plain(text string) string {
	text = strings.Join(strings.Fields(words.Printable(text)), " ")
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		return found[:len(found)-1] + `\` + found[len(found)-1:]
	})
}

// paragraph is plain for text at the start of a line, where it might open a list.
func paragraph(text string) string {
	return listMarker.ReplaceAllStringFunc(plain(text), func(found string) string {
		at := strings.IndexAny(found, "-+=:.)")
		return found[:at] + `\` + found[at:]
	})
}

func markdownTitle(number, caption string, simulated bool) string {
	if simulated {
		number += ". " + lineage.SimulatedMark
	}
	return fmt.Sprintf("**%s.** %s.\n", number, plain(caption))
}

func markdownRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (t table) markdown() []byte {
	var out strings.Builder
	var notes footnotes
	out.WriteString(markdownTitle(t.number, t.caption, t.simulated))
	for _, b := range t.blocks {
		names := slices.Clone(b.stub)
		for _, labels := range b.columns {
			names = append(names, joined(labels))
		}
		out.WriteString("\n" + markdownRow(Labels(names, plain)...))
		out.WriteString("|" + strings.Repeat(":--|", len(b.stub)) + strings.Repeat("--:|", len(b.columns)) + "\n")
		marks := notes.marks(b)
		for i, row := range b.rows {
			if b.opensSection(i) {
				cells := make([]string, len(names))
				cells[0] = "*" + plain(row.heading) + "*"
				out.WriteString(markdownRow(cells...))
			}
			cells := Labels(b.shownLabels(i), plain)
			for j, mark := range marks[i] {
				cells = append(cells, row.cells[j].markdown(mark))
			}
			out.WriteString(markdownRow(cells...))
		}
	}
	fmt.Fprintf(&out, "\n*Note.* %s\n", plain(t.note))
	for i, note := range notes {
		fmt.Fprintf(&out, "\n(%s) %s\n", tex.NoteMark(i), plain(note))
	}
	return []byte(out.String())
}

// joined makes one label of several, leaving out the empty ones.
func joined(labels []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "" }), ": ")
}

func (c Cell) markdown(mark string) string {
	text := plain(c.text)
	switch {
	case c.bold:
		text = "**" + text + "**"
	case c.italic:
		text = "*" + text + "*"
	}
	text += plain(c.stars)
	if mark != "" {
		text += " (" + mark + ")"
	}
	return text
}
