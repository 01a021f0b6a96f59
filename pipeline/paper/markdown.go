package paper

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
)

func markdownTitle(number, caption string, simulated bool) string {
	if simulated {
		number += ". " + lineage.SimulatedMark
	}
	return fmt.Sprintf("**%s.** %s.\n", number, words.Markdown(caption))
}

func (t table) markdown() []byte {
	var out strings.Builder
	var notes footnotes
	out.WriteString(markdownTitle(t.number, t.caption, t.simulated))
	for _, b := range t.blocks {
		names := slices.Concat(b.stub, lists.Map(b.columns, joined))
		rows := [][]string{lists.Map(names, words.Markdown)}
		marks := notes.marks(b)
		for i, row := range b.rows {
			if b.opensSection(i) {
				cells := make([]string, len(names))
				cells[0] = "*" + words.Markdown(row.heading) + "*"
				rows = append(rows, cells)
			}
			cells := lists.Map(b.shownLabels(i), words.Markdown)
			for j, mark := range marks[i] {
				cells = append(cells, row.cells[j].markdown(mark))
			}
			rows = append(rows, cells)
		}
		out.WriteString("\n" + words.MarkdownTable(rows, len(b.stub)))
	}
	fmt.Fprintf(&out, "\n*Note.* %s\n", words.Markdown(t.note))
	for i, note := range notes {
		fmt.Fprintf(&out, "\n(%s) %s\n", sheet.NoteMark(i), words.Markdown(note))
	}
	return []byte(out.String())
}

// joined makes one label of several, leaving out the empty ones.
func joined(labels []string) string {
	return strings.Join(lists.Filter(labels, func(label string) bool { return label != "" }), ": ")
}

func (c Cell) markdown(mark string) string {
	text := words.Markdown(c.text)
	switch {
	case c.bold:
		text = "**" + text + "**"
	case c.italic:
		text = "*" + text + "*"
	}
	text += words.Markdown(c.stars)
	if mark != "" {
		text += " (" + mark + ")"
	}
	return text
}
